package ui

// Command is one named action, as the menu, the palette, buttons and keys see it. A view declares one
// only for what exists in that view alone, such as moving a selection. The model declares all others.
type Command struct {
	ID    string // such as "debug.start"; settings rebind keys by it
	Title string // "Menu: Action", such as "Debug: Start or Continue"
	// Keys are its default keys, such as "F5", "Ctrl+Shift+P" or "Ctrl+K Ctrl+C".
	Keys []string
	// When, if set, says whether the keys apply now, such as while the editor has the keyboard. While it holds, the
	// command wins over one that has the same key and no condition.
	When func() bool
	// Enabled, if set, says whether the command has anything to act on now. While it returns false, the command's buttons
	// and menu items are disabled and the palette dims it. Its keys still run it.
	Enabled func() bool
	// Hidden keeps a command, such as a cursor movement, out of the menu and palette.
	Hidden bool
	Run    func()
}
