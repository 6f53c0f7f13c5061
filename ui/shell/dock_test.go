package shell_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

func TestAPanelsToolsStayInsideItsDock(t *testing.T) {
	page := ui.NewLabel("page", ui.Ink)
	_, s := openEmpty(t, func(w *pfd.Window) {
		w.Bottom.Add(shell.Panel{
			Tab:     ui.Tab{Title: strings.Repeat("long ", 10), Content: page, Tools: ui.Sized(400, 0, ui.NewLabel("tool", ui.Ink))},
			Command: ui.Command{ID: "view.long", Title: "View: Long"},
		})
	})
	s.Run("view.long")
	for _, width := range []float32{1800, 800} {
		s.Front().FyneWindow().Resize(fyne.NewSize(width, 800))
		tab, tool, corner := s.PositionOf(strings.Repeat("long ", 10)), s.PositionOf("tool"), s.PositionOf("page")
		if tool.X+400 > corner.X+page.Size().Width || (tool.Y == tab.Y) != (width == 1800) {
			t.Errorf("at a width of %v, the tab is at %v, the tool at %v, and the page is %v wide", width, tab, tool, page.Size().Width)
		}
	}
}
