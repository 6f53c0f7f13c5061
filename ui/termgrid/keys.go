package termgrid

import (
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/terminal"
)

// commandsBeforeShell keep their keys, although a shell has a use for them too. A full-screen program gets those keys.
var commandsBeforeShell = map[string]string{
	"Ctrl+P": "go.file", "Ctrl+J": "view.togglePanel", "Ctrl+F": "terminal.find", "Ctrl+V": "terminal.paste",
}

// TakeKey sends a key to the program, unless it should run the command that it is bound to.
func (g *Grid) TakeKey(name, command string) bool {
	if !g.KeepsKeyboard() {
		return false
	}
	parts := strings.Split(name, "+")
	held := func(modifier string) bool { return slices.Contains(parts[:len(parts)-1], modifier) }
	key := terminal.Key{Name: parts[len(parts)-1], Ctrl: held("Ctrl"), Shift: held("Shift"), Alt: held("Alt")}
	if runtime.GOOS == "darwin" { // there "Ctrl" names Command and "Super" names Control, and Option types characters
		if key.Ctrl || key.Alt && len(key.Name) == 1 {
			return false
		}
		key.Ctrl = held("Super")
	} else if held("Super") {
		return false
	}
	keys := g.frame.Encode(key)
	if keys == "" || command != "" && g.commandWins(name, key, command) {
		return false
	}
	g.enter(keys)
	return true
}

func (g *Grid) commandWins(name string, key terminal.Key, command string) bool {
	if commandsBeforeShell[name] == command {
		return !g.frame.FullScreen
	}
	isFunctionKey := len(key.Name) > 1 && key.Name[0] == 'F'
	isLetter := len(key.Name) == 1 && key.Name[0] >= 'A' && key.Name[0] <= 'Z'
	return strings.HasPrefix(command, "terminal.") || isFunctionKey || key.Ctrl && (key.Shift || key.Alt || !isLetter)
}

// enter sends what the person has typed, and goes back to the end of the output.
func (g *Grid) enter(keys string) {
	g.Send(keys)
	if g.view.scrolled || !g.view.selection.Empty() {
		g.view.scrolled, g.view.selection = false, terminal.Range{}
		g.Refresh()
	}
}

// Paste sends a text to the program as pasted.
func (g *Grid) Paste(text string) {
	if text != "" {
		g.enter(g.frame.Paste(text))
	}
}

// TypedRune implements fyne.Focusable.
func (g *Grid) TypedRune(r rune) { g.enter(string(r)) }

// TypedKey implements fyne.Focusable. The keys have come through TakeKey.
func (*Grid) TypedKey(*fyne.KeyEvent) {}

// FocusGained implements fyne.Focusable.
func (g *Grid) FocusGained() { g.setFocused(true, "\x1b[I") }

// FocusLost implements fyne.Focusable.
func (g *Grid) FocusLost() { g.setFocused(false, "\x1b[O") }

func (g *Grid) setFocused(focused bool, report string) {
	g.focused = focused
	g.Focused(focused)
	if g.frame.Focus {
		g.Send(report)
	}
	g.Refresh()
}
