//go:build unix

package store

// Spelled gives a path under root as the disk spells it, which here is as it is written.
func Spelled(_, path string) string { return path }
