package shell

import (
	"cmp"
	"slices"
	"strings"

	"flightdeck/ui"
)

// Commands is the registry that both windows share.
type Commands struct {
	all      []*ui.Command
	rebound  map[string][]string // the person's keys, by command id
	byKeys   map[string][]*ui.Command
	prompted map[string]bool
	order    map[string]int // the places that Window.Order has given commands in their menus
	pending  string         // the first half of a two-step key
}

// Add registers a command, until remove is called.
func (c *Commands) Add(command ui.Command) (remove func()) {
	c.all, c.byKeys = append(c.all, &command), nil
	return func() {
		c.all, c.byKeys = slices.DeleteFunc(c.all, func(other *ui.Command) bool { return other == &command }), nil
	}
}

// All lists the commands in the order in which they were added.
func (c *Commands) All() []ui.Command {
	all := make([]ui.Command, len(c.all))
	for i, command := range c.all {
		all[i] = *command
	}
	return all
}

func (c *Commands) find(id string) *ui.Command {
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
		wake()
		command.Run()
	}
	return command != nil
}

// Enabled reports whether a command exists and has anything to act on now.
func (c *Commands) Enabled(id string) bool {
	command := c.find(id)
	return command != nil && (command.Enabled == nil || command.Enabled())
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
	_, action := splitTitle(command.Title)
	if key := c.Key(id); key != "" {
		return action + " (" + key + ")"
	}
	return action
}

// splitTitle separates a title such as "Debug: Stop" into the menu and the action.
func splitTitle(title string) (menu, action string) {
	if menu, action, ok := strings.Cut(title, ": "); ok {
		return menu, action
	}
	return "View", title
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

func (c *Commands) applicable(keys string) *ui.Command {
	for _, command := range c.index()[keys] {
		if command.When == nil || command.When() {
			return command
		}
	}
	return nil
}

// index lists each key's commands by precedence. The person's bindings come first, and then the commands with a
// condition. Among equals, the one that was added last comes first.
func (c *Commands) index() map[string][]*ui.Command {
	if c.byKeys != nil {
		return c.byKeys
	}
	rank := func(command *ui.Command) (n int) {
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
	slices.SortStableFunc(ordered, func(a, b *ui.Command) int { return cmp.Compare(rank(a), rank(b)) })
	c.byKeys = map[string][]*ui.Command{}
	for _, command := range ordered {
		for _, keys := range c.Keys(command.ID) {
			keys, _ = normalKeys(keys)
			c.byKeys[keys] = append(c.byKeys[keys], command)
		}
	}
	return c.byKeys
}
