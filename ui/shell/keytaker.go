package shell

// keyTaker is a widget, such as a terminal, that has a use for keys that are also bound to commands.
type keyTaker interface {
	// TakeKey reports whether the widget has used a key. command is the id of the command that the key would run, or "".
	TakeKey(key, command string) bool
}

// offerKey lets the widget that has the keyboard take a key before the commands do, unless the key ends a two-step key.
func (w *Window) offerKey(key string) bool {
	taker, takes := w.Canvas().Focused().(keyTaker)
	if !takes || w.Commands.pending != "" {
		return false
	}
	key, _ = normalKeys(key)
	id := ""
	if command := w.Commands.applicable(key); command != nil {
		id = command.ID
	}
	return taker.TakeKey(key, id)
}
