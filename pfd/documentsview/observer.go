package documentsview

// Observer is told what happens in the text editors, as the completion list needs to be.
type Observer interface {
	// CaretMoved is called after the caret of the active editor has moved. typing is true if an edit moved it.
	CaretMoved(typing bool)
	// BeforeTyping and AfterTyping are called around each character that is typed.
	BeforeTyping(r rune)
	AfterTyping(r rune)
	// Undone is called after an undo or a redo.
	Undone()
	// TextChanged is called when a pane's file has been edited, or the pane shows another file.
	TextChanged(pane *Pane)
	Scrolled(pane *Pane)
	// Pointed is called with the offset of the character under the pointer, with -1, or with editor.Outside.
	Pointed(pane *Pane, offset int)
	// Interrupted is called when the person has left the place where they were typing.
	Interrupted()
}

// Observe adds an observer of both editors.
func (a *Editors) Observe(observer Observer) { a.observers = append(a.observers, observer) }

func (a *Editors) notify(call func(Observer)) {
	for _, observer := range a.observers {
		call(observer)
	}
}

func (a *Editors) interrupt() { a.notify(Observer.Interrupted) }
