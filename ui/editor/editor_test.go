package editor_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

// fixture is an editor in a window that is drawn in memory.
type fixture struct {
	*editor.Editor
	t           *testing.T
	window      fyne.Window
	commands    *shell.Commands
	decorations *editor.Decorations
}

func newFixture(t *testing.T, content string) *fixture {
	app := test.NewTempApp(t)
	app.Settings().SetTheme(ui.Theme(false))
	s := &fixture{Editor: editor.New(), t: t, commands: &shell.Commands{}, decorations: &editor.Decorations{}}
	s.window = test.NewTempWindow(t, s.Editor)
	s.window.SetPadded(false)
	s.window.Resize(fyne.NewSize(500, 300))
	s.SetView(editor.NewView("a.cs", text.NewBuffer(text.New(content), nil), s.decorations))
	for _, command := range editor.Commands(func() *editor.Editor { return s.Editor }, nil) {
		s.commands.Add(command)
	}
	return s
}

func (s *fixture) press(keys string) {
	for key := range strings.FieldsSeq(keys) {
		if !s.commands.Press(key) {
			s.t.Fatalf("%s is not bound", key)
		}
	}
}

// at is a point just inside the character at an offset.
func (s *fixture) at(offset int) fyne.Position {
	corner, height, visible := s.Locate(offset)
	if !visible || corner.X >= s.Size().Width {
		s.t.Fatalf("offset %d is out of view", offset)
	}
	return corner.AddXY(1, height/2)
}

func (s *fixture) mouse(modifier fyne.KeyModifier, from fyne.Position, through ...fyne.Position) {
	event := &desktop.MouseEvent{
		PointEvent: fyne.PointEvent{Position: from}, Button: desktop.MouseButtonPrimary, Modifier: modifier,
	}
	s.MouseDown(event)
	for _, to := range through {
		s.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: to}})
	}
	s.MouseUp(event)
}

func (s *fixture) expectText(want string) {
	s.t.Helper()
	if got := s.View().Revision().Text.String(); got != want {
		s.t.Fatalf("the text is %q, want %q", got, want)
	}
}

func (s *fixture) expectSelected(want string) {
	s.t.Helper()
	if got, _ := s.View().State().Copy(); got != want {
		s.t.Fatalf("%q is selected, want %q", got, want)
	}
}

// drawn is the box around the pixels that have a colour.
func (s *fixture) drawn(tone ui.Tone) (box image.Rectangle) {
	picture := s.window.Canvas().Capture()
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if picture.At(x, y) == ui.Color(tone) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestTheCaretIsDrawnWhereAClickPutsIt(t *testing.T) {
	clusters := []string{"a", "\t", "日", "e\u0301", "😀", "\xff", "z"}
	for name, lead := range map[string]string{"short": "", "long": strings.Repeat("語", 1<<18)} {
		t.Run(name, func(t *testing.T) {
			s, offset := newFixture(t, lead+strings.Join(clusters, "")), len(lead)
			s.press("End")
			for _, cluster := range clusters {
				at := s.at(offset)
				s.mouse(0, at)
				if caret := s.View().State().Primary().Caret; caret != offset ||
					!image.Pt(int(at.X)-1, int(at.Y)).In(s.drawn(ui.Cyan)) {
					t.Fatalf("a click on %q at %v put the caret at %d, drawn in %v", cluster, at, caret, s.drawn(ui.Cyan))
				}
				offset += len(cluster)
			}
		})
	}
}

func TestMouseSelection(t *testing.T) {
	s := newFixture(t, "one two\nthree four\nfive")
	s.mouse(0, s.at(1), s.at(10))
	s.expectSelected("ne two\nth")
	s.mouse(fyne.KeyModifierShift, s.at(3))
	s.expectSelected("ne")
	s.mouse(0, s.at(5))
	s.mouse(0, s.at(5), s.at(9))
	s.expectSelected("two\nthree")
	s.mouse(fyne.KeyModifierAlt|fyne.KeyModifierShift, s.at(1), s.at(22))
	s.expectSelected("ne\nhr\niv")
	s.mouse(0, s.at(0))
	s.mouse(fyne.KeyModifierAlt, s.at(8))
	test.Type(s, "-")
	s.expectText("-one two\n-three four\nfive")
}

func TestUndoTakesBackAWordAtATime(t *testing.T) {
	s := newFixture(t, "")
	test.Type(s, "one two")
	s.press("Backspace Backspace Home")
	test.Type(s, "x")
	for _, want := range []string{"one t", "one two", "one", ""} {
		s.press("Ctrl+Z")
		s.expectText(want)
	}
	s.press("Ctrl+Y Ctrl+Y")
	test.Type(s, "!")
	s.expectText("one two!")
}

func TestMovingKeepsItsColumnAndPassesFolds(t *testing.T) {
	s := newFixture(t, "void A()\n{\n    b();\n}\n\n12345678\n"+strings.Repeat("\n", 100))
	s.press("End Ctrl+Shift+[ Down Down")
	if got := s.View().Caret(); got != (text.Position{Line: 6, Column: 9}) {
		t.Fatalf("the caret is at %v", got)
	}
	s.press("PageDown PageDown")
	if first, last := s.Lines(); s.View().Caret().Line != 34 || first > 34 || last < 34 {
		t.Fatalf("the caret is at %v, and lines %d to %d show", s.View().Caret(), first, last)
	}
	s.Jump(text.Caret(strings.Index(s.View().Revision().Text.String(), "b()")))
	s.press("Up")
	if got := s.View().Caret().Line; got != 2 {
		t.Fatalf("a jump into the fold did not open it: line %d", got)
	}
}

func TestDecorationsFollowTheirCode(t *testing.T) {
	s := newFixture(t, "a\nb\n")
	var clicked int
	s.decorations.OnGutter = func(click editor.GutterClick) { clicked = click.Line }
	s.decorations.Set("breakpoints", map[string][]editor.Decoration{
		"a.cs": {{Line: 2, Mark: editor.MarkDot, Color: ui.Red}},
	})
	s.press("Enter")
	dot := s.drawn(ui.Red)
	s.mouse(0, fyne.NewPos(float32(dot.Min.X), float32(dot.Min.Y)))
	if clicked != 3 {
		t.Fatalf("the mark is drawn in %v, on line %d", dot, clicked)
	}
	s.decorations.Set("breakpoints", nil)
	if dot := s.drawn(ui.Red); !dot.Empty() {
		t.Fatalf("the mark is still in %v", dot)
	}
}

func TestAMarkWithAnActionIsAButtonUnlessABreakpointIsThere(t *testing.T) {
	s := newFixture(t, "a\nb\nc\n")
	var clicked []string
	s.decorations.OnAction = func(click editor.GutterClick) { clicked = append(clicked, click.Action) }
	s.decorations.OnGutter = func(click editor.GutterClick) { clicked = append(clicked, fmt.Sprint("line ", click.Line)) }
	s.decorations.Set("tests", map[string][]editor.Decoration{"a.cs": {
		{Line: 1, Mark: editor.MarkCheck, Color: ui.Green, Action: "first"},
		{Line: 2, Mark: editor.MarkCross, Color: ui.Magenta, Action: "second"},
		{Line: 3, Mark: editor.MarkDash, Color: ui.Amber, Action: "third"},
	}})
	s.decorations.Set("breakpoints", map[string][]editor.Decoration{"a.cs": {{Line: 3, Mark: editor.MarkDot, Color: ui.Red}}})
	for _, tone := range []ui.Tone{ui.Green, ui.Magenta, ui.Red} {
		mark := s.drawn(tone)
		s.mouse(0, fyne.NewPos(float32(mark.Min.X), float32(mark.Min.Y)))
	}
	if got := strings.Join(clicked, ", "); got != "first, second, line 3" || !s.drawn(ui.Amber).Empty() {
		t.Fatalf("the clicks have reached %s, or the covered mark is drawn", got)
	}
}

func TestOnlyTheRowsInViewExist(t *testing.T) {
	var content strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&content, "int a%d;\n", i)
	}
	s := newFixture(t, content.String())
	before := len(test.WidgetRenderer(s).Objects())
	s.press("Ctrl+End PageUp PageUp")
	if after := len(test.WidgetRenderer(s).Objects()); before > 20 || after != before ||
		s.drawn(ui.Cyan).Union(s.drawn(ui.Faint)).Empty() {
		t.Fatalf("%d objects at the top, and %d at the end", before, after)
	}
}
