package host

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// Access is what a command may do. It gives an MCP tool's annotations, by which a client decides whether to ask the person
// first. Only a command that reads may run while agents are read-only or another agent owns the session.
type Access int

// The kinds of access.
const (
	// Changes may do anything. It is right for a command that builds, runs or evaluates code, or sends input or a request.
	Changes Access = iota
	// Destroys replaces or removes something in the cockpit or the workspace, and runs no code.
	Destroys
	// Adjusts only adds something or changes what is shown. It runs no code, and nothing is lost by it.
	Adjusts
	// Reads changes nothing, and is open to every agent.
	Reads
)

// Command is the one declaration of an action, whose arguments are the fields of In. The palette,
// the menu, the toolbar, the keys and the MCP tool all derive from it.
type Command[In any] struct {
	// ID names the command in the windows and under [keys] in the settings, as in "debug.stop".
	// A command without one has no key, menu item or palette entry, and a view runs it by its tool's name.
	ID string
	// Title has the form "Menu: Action", as in "Debug: Stop".
	Title string
	// Keys are the default keys, such as "Shift+F5".
	Keys []string
	// Presets give the windows an entry for each of some fixed arguments.
	Presets []Preset[In]

	// Tool is the command's name as an MCP tool. A command without one is for the person alone.
	// A field of In without omitempty is a required argument, and its jsonschema tag describes it.
	Tool        string
	Description string
	Family      Family
	// Enums lists the allowed values of string arguments, by name.
	Enums map[string][]string

	Access     Access
	Idempotent bool
	// Harmless, if set, picks out the arguments with which the command only reads.
	Harmless func(In) bool
	// Enabled, if set, says whether the command has anything to act on now. The windows dim it while
	// it has not. A key or a tool call still runs it, and gets the command's own answer.
	Enabled func() bool

	// Immediate promises that Run works in memory only and never blocks. The windows then call it
	// on the UI thread, so that it has taken effect before the next key is read.
	Immediate bool

	// Run may block. The windows call it in the background, unless the command is Immediate.
	Run func(ctx context.Context, call Call, in In) (Result, error)
}

// Preset is a command with its arguments filled in, under an ID and a title of its own.
type Preset[In any] struct {
	ID, Title string
	Arguments In
}

// Option is one value of a command's arguments, as the windows offer it to the person.
type Option struct {
	Label, Detail string
	Arguments     any
}

// NoArguments is the In of a command that takes none.
type NoArguments struct{}

// Action makes the Run of a command that takes no arguments and has no result.
func Action(act func(context.Context) error) func(context.Context, Call, NoArguments) (Result, error) {
	return func(ctx context.Context, _ Call, _ NoArguments) (Result, error) { return Result{}, act(ctx) }
}

// DeclareImmediate declares an Immediate command for the person that takes no arguments and cannot fail.
func DeclareImmediate(registry *Commands, id, title string, act func(), keys ...string) {
	Declare(registry, Command[NoArguments]{
		ID: id, Title: title, Keys: keys, Access: Changes, Immediate: true,
		Run: Action(func(context.Context) error {
			act()
			return nil
		}),
	})
}

// DeclareAction declares a command for the person that takes no arguments and may block.
func DeclareAction(registry *Commands, id, title string, act func(context.Context) error, keys ...string) {
	Declare(registry, Command[NoArguments]{ID: id, Title: title, Keys: keys, Access: Changes, Run: Action(act)})
}

// Declared is a Command in the registry. Its Run and Harmless take a value of type Arguments, or nil for the zero value.
type Declared struct {
	Command[any]
	Arguments reflect.Type
}

// Commands is a registry of commands.
type Commands struct {
	// Revision counts the times that a command's Enabled may have changed.
	Revision *Topic[int]

	revision Counter
	mu       sync.Mutex
	all      []Declared
}

// NewCommands makes an empty registry.
func NewCommands() *Commands {
	c := &Commands{}
	c.Revision = &c.revision.Topic
	return c
}

// Declare adds a command to a registry. It panics if the command's ID or tool name is taken.
func Declare[In any](registry *Commands, c Command[In]) {
	registry.add(erase(c))
	for _, preset := range c.Presets {
		registry.add(erase(Command[NoArguments]{
			ID: preset.ID, Title: preset.Title, Access: c.Access, Enabled: c.Enabled, Immediate: c.Immediate,
			Run: func(ctx context.Context, call Call, _ NoArguments) (Result, error) {
				return c.Run(ctx, call, preset.Arguments)
			},
		}))
	}
}

// erase hides the type of a command's arguments, so that one list can hold all commands.
func erase[In any](c Command[In]) Declared {
	typed := func(arguments any) (in In) {
		if arguments == nil {
			return in
		}
		return arguments.(In)
	}
	declared := Declared{Arguments: reflect.TypeFor[In](), Command: Command[any]{
		ID: c.ID, Title: c.Title, Keys: c.Keys, Tool: c.Tool, Description: c.Description, Enums: c.Enums,
		Family: c.Family, Access: c.Access, Idempotent: c.Idempotent, Enabled: c.Enabled, Immediate: c.Immediate,
		Harmless: func(arguments any) bool {
			return c.Access == Reads || c.Harmless != nil && c.Harmless(typed(arguments))
		},
		Run: func(ctx context.Context, call Call, arguments any) (Result, error) {
			return c.Run(ctx, call, typed(arguments))
		},
	}}
	if declared.Enabled == nil {
		declared.Enabled = func() bool { return true }
	}
	return declared
}

func (c *Commands) add(declared Declared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, other := range c.all {
		if declared.ID != "" && other.ID == declared.ID || declared.Tool != "" && other.Tool == declared.Tool {
			panic(fmt.Sprintf("the command %q (tool %q) is declared twice", declared.ID, declared.Tool))
		}
	}
	c.all = append(slices.Clip(c.all), declared)
}

// All lists the commands in the order in which they were declared.
func (c *Commands) All() []Declared {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all
}

// Named finds a command by its ID or by its tool's name. It panics if there is none, since the name comes from our code.
func (c *Commands) Named(name string) Declared {
	for _, command := range c.All() {
		if command.ID == name || command.Tool == name {
			return command
		}
	}
	panic(fmt.Sprintf("no feature declares the command %q", name))
}

// Run runs a named command for the person. arguments is a value of the command's In, or nil.
func (c *Commands) Run(ctx context.Context, name string, arguments any) error {
	_, err := c.Named(name).Run(ctx, Call{}, arguments)
	return err
}

// EnabledDependsOn makes the registry's Revision count each change of a topic.
func EnabledDependsOn[T any](registry *Commands, topic *Topic[T]) {
	topic.SubscribeInline(func(T) { registry.revision.Increment() })
}
