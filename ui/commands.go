package ui

import (
	"cmp"
	"slices"
	"strings"
)

// Command is one named action. The menu, the palette and keys all run it.
type Command struct {
	ID    string // such as "debug.start"; settings rebind keys by it
	Title string // "Menu: Action", such as "Debug: Start or Continue"
	// Keys are its default keys, such as "F5", "Ctrl+Shift+P" or "Ctrl+K Ctrl+C".
	Keys []string
	// When, if set, says whether the keys apply now, as when the editor has the
	// focus. Such a command goes before one without; otherwise the key passes on.
	When func() bool
	// Hidden keeps a command, such as a cursor movement, out of the menu and palette.
	Hidden bool
	Run    func()
}

// Commands is the registry that both windows share.
type Commands struct {
	all     []*Command
	rebound map[string][]string // the user's keys, by command id
	byKeys  map[string][]*Command
	pending string // the first half of a two-step key
}

func (c *Commands) add(command Command) (remove func()) {
	c.all, c.byKeys = append(c.all, &command), nil
	return func() {
		c.all, c.byKeys = slices.DeleteFunc(c.all, func(other *Command) bool { return other == &command }), nil
	}
}

// All lists the commands in the order in which they were added.
func (c *Commands) All() []Command {
	all := make([]Command, len(c.all))
	for i, command := range c.all {
		all[i] = *command
	}
	return all
}

func (c *Commands) find(id string) *Command {
	for _, command := range c.all {
		if command.ID == id {
			return command
		}
	}
	return nil
}

// Run runs a command by its id, and reports whether there is one.
func (c *Commands) Run(id string) bool {
	command := c.find(id)
	if command != nil {
		stir()
		command.Run()
	}
	return command != nil
}

// Keys gives a command's keys as they are bound now.
func (c *Commands) Keys(id string) []string {
	if keys, ok := c.rebound[id]; ok {
		return keys
	}
	if command := c.find(id); command != nil {
		return command.Keys
	}
	return nil
}

// Key gives a command's first key, or "" if it has none.
func (c *Commands) Key(id string) string {
	if keys := c.Keys(id); len(keys) > 0 {
		return keys[0]
	}
	return ""
}

// Hint describes a command for a tip, as in "Step Over (F10)".
func (c *Commands) Hint(id string) string {
	command := c.find(id)
	if command == nil {
		return ""
	}
	_, action := command.split()
	if key := c.Key(id); key != "" {
		return action + " (" + key + ")"
	}
	return action
}

func (c Command) split() (menu, action string) {
	if menu, action, ok := strings.Cut(c.Title, ": "); ok {
		return menu, action
	}
	return "View", c.Title
}

// Press runs the command that a key such as "Ctrl+S" is bound to, and reports
// whether the key was used.
func (c *Commands) Press(key string) bool {
	key, _ = normalKeys(key)
	second := c.pending != ""
	if second {
		key, c.pending = c.pending+" "+key, ""
	}
	if command := c.applicable(key); command != nil {
		command.Run()
		return true
	}
	for keys := range c.index() {
		if strings.HasPrefix(keys, key+" ") && c.applicable(keys) != nil {
			c.pending = key
			return true
		}
	}
	return second
}

func (c *Commands) applicable(keys string) *Command {
	for _, command := range c.index()[keys] {
		if command.When == nil || command.When() {
			return command
		}
	}
	return nil
}

// index lists each key's commands by precedence: the user's bindings, then
// those with a condition, and among equals the one added last.
func (c *Commands) index() map[string][]*Command {
	if c.byKeys != nil {
		return c.byKeys
	}
	rank := func(command *Command) (n int) {
		if _, ok := c.rebound[command.ID]; !ok {
			n += 2
		}
		if command.When == nil {
			n++
		}
		return n
	}
	ordered := slices.Clone(c.all)
	slices.Reverse(ordered)
	slices.SortStableFunc(ordered, func(a, b *Command) int { return cmp.Compare(rank(a), rank(b)) })
	c.byKeys = map[string][]*Command{}
	for _, command := range ordered {
		for _, keys := range c.Keys(command.ID) {
			keys, _ = normalKeys(keys)
			c.byKeys[keys] = append(c.byKeys[keys], command)
		}
	}
	return c.byKeys
}
