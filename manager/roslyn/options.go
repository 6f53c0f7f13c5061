package roslyn

import (
	"context"
	"time"
)

// defaultPatience is far longer than a garbage collection takes on a busy machine.
const defaultPatience = 15 * time.Second

// Options say what a [Client] analyses, and which callbacks it reports to.
type Options struct {
	// Root is the workspace's folder.
	Root string
	// Projects gives the absolute paths of the projects, and is called whenever a server starts. The projects that they
	// reference are loaded too.
	Projects func(context.Context) ([]string, error)
	// Variant is called whenever a server starts.
	Variant func() Variant
	// Permit returns an error if the workspace's code may not run yet.
	Permit func() error
	// Cache is a folder for this workspace's design-time builds and type listings.
	Cache string
	// Buffers lists the open files.
	Buffers func() []Buffer
	// OnStatus is called at each change of status, and OnCompiled at the end of each
	// background compilation. They are called one at a time, and must not block.
	OnStatus   func(Status)
	OnCompiled func()
	// Patience is how long a server may stay silent before it is replaced.
	Patience time.Duration
}

func (o Options) withDefaults() Options {
	if o.Permit == nil {
		o.Permit = func() error { return nil }
	}
	if o.Variant == nil {
		o.Variant = func() Variant { return Variant{} }
	}
	if o.Buffers == nil {
		o.Buffers = func() []Buffer { return nil }
	}
	if o.OnStatus == nil {
		o.OnStatus = func(Status) {}
	}
	if o.OnCompiled == nil {
		o.OnCompiled = func() {}
	}
	if o.Patience == 0 {
		o.Patience = defaultPatience
	}
	return o
}
