package shell_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

func TestMain(m *testing.M) { rig.Main(m) }

func openEmpty(t *testing.T, addViews func(*pfd.Window)) (*cockpit.Cockpit, *viewtest.Screen) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	return c, viewtest.PFD(t, c, addViews)
}

func TestADeclaredCommandGetsItsKeyPaletteEntryAndButton(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	var enabled host.Publisher[bool]
	var greeted []string
	host.Declare(c.Commands, host.Command[string]{
		ID: "test.greet", Title: "Test: Greet", Keys: []string{"Ctrl+Alt+9"}, Enabled: enabled.Get, Immediate: true,
		Run: func(_ context.Context, _ host.Call, name string) (host.Result, error) {
			greeted = append(greeted, name)
			return host.Result{}, errors.New("nobody answers")
		},
	})
	host.EnabledDependsOn(c.Commands, &enabled.Topic)
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		w.AddToolbarItem(w.CommandButton("Hello", "test.greet"))
		w.Prompt("test.greet", func() { w.Ask("Whom?", "", func(name string) { w.Invoke("test.greet", name) }) })
	})

	s.Press("Ctrl+Shift+P")
	s.Type("Test: Greet")
	if s.Label("Test: Greet").Tone != ui.Faint || s.Button("test.greet").Enabled() ||
		!s.Front().CommandItem("test.greet").Disabled {
		t.Error("the palette, the button or the menu does not show that the command is disabled")
	}
	s.Press("Escape")
	enabled.Set(true)
	s.Await("the button to be switched on", s.Button("test.greet").Enabled)

	s.Press("Ctrl+Alt+9")
	s.Answer("key")
	s.Click("Hello")
	s.Answer("button")
	s.Press("Ctrl+Shift+P")
	s.Answer("Test: Greet")
	s.Answer("palette")
	if !slices.Equal(greeted, []string{"key", "button", "palette"}) {
		t.Errorf("the command ran with %q", greeted)
	}
	s.AwaitText("Nobody answers")
}

func TestTheSettingsRebindAKeyOfTheModel(t *testing.T) {
	dir := rig.Dir(t, map[string]string{".cascade-ide/settings.toml": "[keys]\n'view.theme' = 'F7'"})
	s := viewtest.PFD(t, viewtest.Cockpit(t, dir), func(*pfd.Window) {})
	s.Press("F7")
	s.Await("the light theme", ui.Light)
}

func TestTheThemeAndTheZoomAreKeptForTheNextRun(t *testing.T) {
	c, s := openEmpty(t, func(*pfd.Window) {})
	s.Run("view.theme")
	s.Press("Ctrl+=", "Ctrl+=", "Ctrl+=", "Ctrl+-")
	c.Close()
	next := viewtest.Reopen(t, c.Root).Preferences
	if !next.Light.Get() || next.FontSize.Get() != preferences.DefaultFontSize+2 {
		t.Errorf("light is %v, and the font's size %v", next.Light.Get(), next.FontSize.Get())
	}
}

func TestAPanelOpensByItsCommandAndADockShowsTabsOnceItHasTwo(t *testing.T) {
	_, s := openEmpty(t, func(w *pfd.Window) {
		add := func(dock *shell.Dock, title string) {
			dock.Add(shell.Panel{
				Tab:     ui.Tab{Title: title, Content: ui.NewLabel("inside "+title, ui.Ink)},
				Command: ui.Command{ID: "test." + title, Title: "Test: " + title},
			})
		}
		add(w.Left, "Files")
		add(w.Left, "Branches")
		add(w.Right, "Map")
	})
	if !s.Shows("Files | Branches | inside Files") || !s.Shows("inside Map") || s.Label("Map") != nil {
		t.Fatalf("the screen shows %s", s)
	}
	s.Press("Ctrl+B")
	s.AwaitNoText("Files")
	s.Run("test.Branches")
	s.AwaitText("Files | Branches | inside Branches")
}

// note is a tab that is not text.
type note string

func (n note) Key() any                              { return n }
func (n note) Title() string                         { return string(n) }
func (n note) Content(*shell.Pane) fyne.CanvasObject { return ui.NewLabel("note "+string(n), ui.Ink) }
func (n note) Focus(*shell.Pane)                     {}
func (n note) Beside(*shell.Pane) shell.Tab          { return n }

// TestTabsSeeded works the tabs at random, and checks after each step that the panes and the screen agree.
func TestTabsSeeded(t *testing.T) {
	var area *shell.EditorArea
	_, s := openEmpty(t, func(w *pfd.Window) {
		area = w.Editors
		area.SetPlaceholder(ui.NewLabel("no tabs", ui.Ink), func() {})
	})
	commands := strings.Fields("file.close file.close view.nextTab view.previousTab view.lastTab view.split " +
		"view.moveTab view.firstEditor view.secondEditor")
	random, rounds, splits := rand.New(rand.NewPCG(1, 2)), 300, 0
	if rig.Long() {
		rounds = 10_000
	}
	for round := range rounds {
		step := commands[random.IntN(len(commands))]
		if random.IntN(4) == 0 {
			step = string(rune('a' + random.IntN(3)))
			area.OpenTab(note(step))
		} else {
			s.Run(step)
		}
		left, right := area.Panes()[0], area.Panes()[1]
		sound := s.Shows("no tabs") == (left.Current() == nil) && (area.Active().Current() != nil || left.Current() == nil)
		for _, pane := range area.Panes() {
			if current := pane.Current(); current != nil {
				sound = sound && s.Shows("note "+current.Title()) && pane.Recent()[0] == current &&
					len(pane.Recent()) == len(pane.Tabs())
			}
		}
		if right.Current() != nil {
			splits++
		}
		if !sound || left.Current() == nil && right.Current() != nil {
			t.Fatalf("after %s in round %d, the panes hold %v and %v, and the screen shows %s", step, round,
				left.Tabs(), right.Tabs(), s)
		}
	}
	if splits == 0 {
		t.Error("the editor area was never split")
	}
}

func TestTheMFDIsBuiltAnewWhenItIsTornOff(t *testing.T) {
	builds, prompted := 0, 0
	s := viewtest.MFD(t, viewtest.Cockpit(t, rig.Dir(t, nil)), func(w *mfd.Window) {
		builds++
		w.AddPage(ui.Tab{Title: "Notes", Content: ui.NewLabel(fmt.Sprint("build ", builds), ui.Ink)}, nil)
		if builds == 1 {
			w.Prompt("view.theme", func() { prompted++ })
		}
	})
	s.Run("view.theme")
	before := len(s.Commands.All())
	s.Run("window.tearOff")
	s.Run("view.notes")
	s.AwaitText("build 2")
	s.Run("view.theme")
	s.Await("the command to work as declared again", ui.Light)
	if len(s.Commands.All()) != before || prompted != 1 {
		t.Errorf("there were %d commands and are %d; the old view was asked %d times", before,
			len(s.Commands.All()), prompted)
	}
}
