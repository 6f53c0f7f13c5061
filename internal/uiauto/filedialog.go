package uiauto

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// dialogWait allows for a dialog that is still opening, or reading a slow folder.
	dialogWait = 5 * time.Second
	// pathCheckTime gives a dialog time to check the path, when we cannot see its progress. The dialog ignores Enter
	// until it has done so.
	pathCheckTime = 700 * time.Millisecond
)

// These are the automation ids of the name field and of the accept button in the file dialogs of Windows.
var (
	nameFieldIDs   = []string{"1148", "1001"}
	acceptButtonID = "1"
)

var acceptNames = []string{"open", "save", "ok", "select", "choose", "select folder"}

// DialogOutcome says how a file dialog was completed.
type DialogOutcome struct {
	EditMethod, ButtonMethod string
	// Asks means that another window has opened in response, such as one that asks before overwriting a file.
	Asks bool
}

// CompleteFileDialog enters a path in the file dialog that is open. It then presses the button with the name accept, or
// the usual button if accept is empty.
func (p *Program) CompleteFileDialog(ctx context.Context, path, accept string) (outcome DialogOutcome, err error) {
	dialog, err := p.fileDialog(ctx)
	if err != nil {
		return outcome, err
	}
	button, err := acceptButton(dialog, accept)
	if err != nil {
		return outcome, err
	}
	before, err := p.desktop.Windows()
	if err != nil {
		return outcome, err
	}
	outcome.EditMethod, err = p.enterPath(ctx, dialog, path)
	if err != nil {
		return outcome, err
	}
	outcome.ButtonMethod = "keyboard(Enter)"
	if button == nil {
		err = Sleep(ctx, pathCheckTime)
		if err == nil {
			_, err = p.Type(ctx, []Stroke{{Key: "ENTER"}})
		}
	} else {
		outcome.ButtonMethod = "invoke(name=" + button.Name + ")"
		// The button is disabled until the dialog has checked the path.
		_, err = Poll(ctx, effectWait, func() (bool, error) {
			button, err = p.refresh(ctx, button)
			return err == nil && button.Enabled, err
		})
		if err == nil {
			_, err = p.Invoke(ctx, button)
		}
	}
	if err != nil {
		return outcome, err
	}
	answered, err := Poll(ctx, dialogWait, func() (bool, error) {
		windows, err := p.desktop.Windows()
		if _, open := windowByID(windows, dialog.place.window.ID); !open {
			return true, err
		}
		for _, w := range windows {
			if _, old := windowByID(before, w.ID); !old && !w.popup() {
				outcome.Asks = true
			}
		}
		return outcome.Asks, err
	})
	if err == nil && !answered {
		err = Fail(CodeNoEffect, "the dialog did not accept %s, and is still open: the path may not exist, or be a folder", path)
	}
	return outcome, err
}

func (p *Program) fileDialog(ctx context.Context) (dialog *Element, err error) {
	found, err := Poll(ctx, dialogWait, func() (bool, error) {
		tree, err := p.read(ctx, onScreen)
		dialog = nil
		for _, window := range tree.Windows {
			isDialog := tree.Lacking != "" && window.place.window.Kind == Dialog || first(all(window), func(e *Element) bool {
				return e.ClassName == "file chooser" || isNameField(e)
			}) != nil
			if isDialog && (dialog == nil || window.place.rank < dialog.place.rank) {
				dialog = window
			}
		}
		return dialog != nil, err
	})
	if err == nil && !found {
		err = Fail(CodeNotFound, "the program has no file dialog open: click what opens it first. "+
			"A dialog that another process shows for it is out of reach")
	}
	return dialog, err
}

func isNameField(e *Element) bool {
	// The last of these ids is Qt's.
	return e.is("Edit") && (slices.Contains(nameFieldIDs, e.AutomationID) || e.AutomationID == "fileNameEdit")
}

// acceptButton finds the button that accepts the dialog. It returns nil if Enter must be pressed instead.
func acceptButton(dialog *Element, name string) (*Element, error) {
	var buttons []*Element
	var names []string
	for e := range all(dialog) {
		if e.is("Button", "SplitButton") && e.Showing && e.Name != "" {
			buttons, names = append(buttons, e), append(names, e.Name)
		}
	}
	slices.Reverse(buttons) // the accept button comes near the end, after any folder with the same name
	usual := name == "" || slices.Contains(acceptNames, plain(name))
	for _, suits := range []func(*Element) bool{
		func(e *Element) bool { return usual && e.AutomationID == acceptButtonID },
		func(e *Element) bool { return plain(e.Name) == plain(name) },
		func(e *Element) bool {
			return usual && !e.Has(PatternToggle) && slices.Contains(acceptNames, plain(e.Name))
		},
	} {
		if button := first(slices.Values(buttons), suits); button != nil {
			return button, nil
		}
	}
	if usual || len(buttons) == 0 {
		return nil, nil
	}
	return nil, Fail(CodeNotFound, "the dialog has no button %q: choose from %s", name, strings.Join(names, ", "))
}

func (p *Program) enterPath(ctx context.Context, dialog *Element, path string) (method string, err error) {
	if err := cmp.Or(p.closeMenus(ctx), p.activate(ctx, dialog.place.window)); err != nil {
		return "", err
	}
	field := first(all(dialog), isNameField)
	if field == nil {
		field, err = p.focusedField(ctx, dialog)
		if err != nil {
			return "", err
		}
	}
	if field == nil { // a dialog for opening files shows its field only on request
		request := Stroke{Modifiers: Control, Rune: 'l'}
		if runtime.GOOS == "windows" {
			request = Stroke{Modifiers: Alt, Rune: 'n'}
		}
		_, err = p.Type(ctx, []Stroke{request})
		settleErr := p.settle(ctx)
		if err != nil || settleErr != nil {
			return "", cmp.Or(err, ctx.Err())
		}
		field, err = p.focusedField(ctx, dialog)
		if err != nil {
			return "", err
		}
	}
	if field != nil { // typing would set off the dialog's completion
		p.inputs.Add(1)
		err = field.node.SetText(ctx, path)
		if !Is(err, CodeUnsupported) {
			return "set_value", err
		}
	}
	_, err = p.Type(ctx, slices.Concat([]Stroke{{Key: "HOME"}, {Key: "END", Modifiers: Shift}}, literal(path),
		[]Stroke{{Key: "DELETE"}}))
	return "keyboard", cmp.Or(err, p.settle(ctx))
}

func (p *Program) focusedField(ctx context.Context, dialog *Element) (*Element, error) {
	_, err := expand(ctx, onScreen, dialog)
	return first(all(dialog), func(e *Element) bool { return e.is("Edit") && e.Focused }), err
}
