//go:build !linux

package native

import "context"

// Host provides what programs need in order to be operated. On this platform they need nothing.
type Host struct{}

// Prepare gives the variables that a program with windows is to start with.
func (*Host) Prepare(_ context.Context, given map[string]string, _ bool) map[string]string {
	return given
}

// Close has nothing to end.
func (*Host) Close() {}
