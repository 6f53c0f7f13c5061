package testsview

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

var (
	iconPassed  = ui.NewIcon("test-passed", "M9.5 15.6 5.2 11.3 3.5 13l6 6L20.7 7.8 19 6.1Z")
	iconFailed  = ui.NewIcon("test-failed", "M6.7 5 12 10.3 17.3 5 19 6.7 13.7 12 19 17.3 17.3 19 12 13.7 6.7 19 5 17.3 10.3 12 5 6.7Z")
	iconSkipped = ui.NewIcon("test-skipped", "M6 11h12v2.4H6Z")
	iconNotRun  = ui.NewIcon("test-not-run", "M12 8.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7Z")
	iconRunning = ui.NewIcon("test-running", "M3 10h4v4H3ZM10 10h4v4h-4ZM17 10h4v4h-4Z")
	iconRunAll  = ui.NewIcon("test-all", "M3 4 13 12 3 20ZM12 4 22 12 12 20v-3.5l5.6-4.5L12 7.5Z")
	iconRerun   = ui.NewIcon("test-rerun", "M3 3 15 11 3 19ZM14.4 14l2.6 2.6 2.6-2.6 1.4 1.4-2.6 2.6 2.6 2.6-1.4 1.4-2.6-2.6-2.6 2.6-1.4-1.4 2.6-2.6-2.6-2.6Z")
	iconChanged = ui.NewIcon("test-affected", "M13.5 2 5 13.5h5.5L9.5 22 19 9.5h-6Z")
	iconCancel  = ui.NewIcon("test-cancel", "M6 6h12v12H6Z")
)

// look is how the state of some tests shows in the panel and in the gutter.
type look struct {
	icon fyne.Resource
	mark editor.Mark
	tone ui.Tone
}

// lookOf shows a pass only if no test is left that has not run, and dims it if any result is outdated.
func lookOf(tally tests.Tally) look {
	var l look
	switch {
	case tally.Running > 0:
		return look{iconRunning, editor.MarkPlay, ui.Cyan}
	case tally.Failed > 0:
		l = look{iconFailed, editor.MarkCross, ui.Red}
	case tally.NotRun > 0:
		return look{iconNotRun, editor.MarkPlay, ui.Muted}
	case tally.Passed > 0:
		l = look{iconPassed, editor.MarkCheck, ui.Green}
	default:
		l = look{iconSkipped, editor.MarkDash, ui.Amber}
	}
	if tally.Outdated > 0 && (tally.Failed == 0 || tally.OutdatedFailures == tally.Failed) {
		l.tone = ui.Faint
	}
	return l
}

func durationText(duration time.Duration) string {
	switch {
	case duration == 0:
		return ""
	case duration < time.Millisecond:
		return "<1 ms"
	case duration < time.Second:
		return fmt.Sprintf("%d ms", duration.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", duration.Seconds())
}
