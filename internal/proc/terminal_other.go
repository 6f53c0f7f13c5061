//go:build !linux

package proc

// Appetite says that the child may take a key at any time, as only Linux tells whether a process reads its terminal.
func (*Terminal) Appetite() (reading, singleKeys bool) { return false, true }

// Folder is empty, as only Linux tells a child's working folder.
func (*Terminal) Folder() string { return "" }
