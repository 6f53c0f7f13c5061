//go:build windows || darwin

package monitors

// Finder asks GLFW.
type Finder struct{}

// NewFinder makes a Finder.
func NewFinder() *Finder { return &Finder{} }

// Layout returns the monitors as they are now. It runs on the UI thread.
func (*Finder) Layout() Layout { return fromGLFW() }

// Close does nothing here.
func (*Finder) Close() {}
