package shell

// StepAside closes a dock that Beside has placed, to make room, and returns the function that opens it again. That
// function does nothing if the dock was closed already.
func (d *Dock) StepAside() (comeBack func()) {
	if d.split == nil || !d.split.PanelShown() {
		return func() {}
	}
	d.split.ShowPanel(false)
	return func() { d.split.ShowPanel(true) }
}
