//go:build !linux

package proc

// Appetite reports nothing, as only Linux tells whether a process reads its terminal.
func (*Terminal) Appetite() (reading, singleKeys bool) { return false, false }

// Folder is empty, as only Linux tells a child's working folder.
func (*Terminal) Folder() string { return "" }
