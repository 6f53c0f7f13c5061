package ui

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
