package documentsview

import (
	"context"
	"time"

	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// markDelay lets a burst of keys end before the file is compared with the last commit.
const markDelay = 400 * time.Millisecond

// markSoon marks the lines that differ from the last commit.
func (p *Pane) markSoon() {
	view := p.View()
	if view == nil || view.Revision().Text.Len() > LargeFile {
		return
	}
	file, revision := view.File(), view.Revision()
	ui.LoadAfter(p.area.Surface, &p.marking, markDelay, func(ctx context.Context) ([]text.Hunk, error) {
		return p.area.docs.ChangesSinceCommit(ctx, file, revision.Text), nil
	}, func(hunks []text.Hunk, _ error) {
		marks := make([]editor.Decoration, len(hunks))
		for i, hunk := range hunks {
			mark := editor.Decoration{
				Line: hunk.New, EndLine: hunk.New + hunk.NewCount - 1, Mark: editor.MarkBar, Color: ui.CodeKeyword,
				Tip: "Changed since the last commit", Lane: editor.LaneChanges,
			}
			if hunk.OldCount == 0 {
				mark.Color, mark.Tip = ui.CodeType, "Added since the last commit"
			} else if hunk.NewCount == 0 {
				mark.Mark, mark.Color, mark.Tip = editor.MarkWedge, ui.CodeString,
					"Lines above were deleted since the last commit"
			}
			marks[i] = mark
		}
		view.Decorate("git", revision, marks)
	})
}
