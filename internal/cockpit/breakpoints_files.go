package cockpit

import (
	"context"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/text"
)

const (
	// anchorReach is how far a line's code is looked for after a change that nobody saw.
	anchorReach = 300
	// anchorLength keeps a minified line out of the stored file.
	anchorLength = 200
	// breakpointsSaveDelay gathers the moves of a burst of typing into one write.
	breakpointsSaveDelay = 300 * time.Millisecond
)

type storedBreakpoints struct {
	Breakpoints []Breakpoint          `json:"breakpoints"`
	Exceptions  []dap.ExceptionFilter `json:"exceptions"`
}

func (b *Breakpoints) start() {
	c := b.d.c
	b.load()
	b.Subscribe(func([]Breakpoint) { b.d.pointsChanged() })
	b.Exceptions.Subscribe(func([]dap.ExceptionFilter) { b.d.pointsChanged() })
	c.Documents.Changed.Subscribe(b.follow)
	c.Documents.Closed.Subscribe(b.anchor)
	c.Documents.Shown.Subscribe(func(shown Showing) { b.anchor(shown.File) })
	c.Documents.Renamed.Subscribe(func(rename Rename) {
		b.revise(func(point *Breakpoint) {
			if point.File == rename.From {
				point.File = rename.To
			}
		})
	})
	saved := b.stored()
	c.Go(func(ctx context.Context) error {
		b.keep(ctx, saved)
		return nil
	})
}

func (b *Breakpoints) load() {
	stored, err := b.file.Load()
	b.d.c.Alerts.Report("breakpoints", err)
	if stored == nil {
		stored = &storedBreakpoints{Exceptions: []dap.ExceptionFilter{{ID: ExceptionsUserUnhandled}}}
	}
	points := without(stored.Breakpoints, func(o Breakpoint) bool { return o.Function == "" && (o.File == "" || o.Line < 1) })
	for _, point := range points {
		b.reserve(point.ID)
	}
	taken := map[string]bool{"": true}
	for i := range points {
		point := &points[i]
		if taken[point.ID] {
			point.ID = b.newID(*point)
		}
		if taken[point.ID] = true; point.File != "" {
			point.File = b.d.c.Abs(point.File)
		}
	}
	b.Set(tidy(points))
	b.Exceptions.Set(stored.Exceptions)
}

func (b *Breakpoints) stored() *storedBreakpoints {
	stored := &storedBreakpoints{append([]Breakpoint{}, b.Get()...), append([]dap.ExceptionFilter{}, b.Exceptions.Get()...)}
	for i, point := range stored.Breakpoints {
		stored.Breakpoints[i].File = b.d.c.Rel(point.File)
	}
	return stored
}

// keep writes the file after each change, and a last time when ctx ends.
func (b *Breakpoints) keep(ctx context.Context, saved *storedBreakpoints) {
	save := func() {
		if now := b.stored(); !slices.Equal(now.Breakpoints, saved.Breakpoints) || !slices.Equal(now.Exceptions, saved.Exceptions) {
			saved = now
			b.d.c.Alerts.Report("breakpoints", b.file.Save(now))
		}
	}
	defer save()
	b.d.points.Follow(ctx, func(int) {
		save()
		select {
		case <-time.After(breakpointsSaveDelay):
		case <-ctx.Done():
		}
	})
}

// follow keeps points with their code through an edit. One whose line is deleted
// stays on the line that takes its place.
func (b *Breakpoints) follow(change Change) {
	b.revise(func(point *Breakpoint) {
		if point.File == change.File {
			point.Line, _ = change.MapLine(point.Line)
			point.Code = codeAt(change.After, point.Line)
		}
	})
}

// anchor brings the points of a file, or of all files, back to their code.
func (b *Breakpoints) anchor(file string) {
	texts := map[string]text.Snapshot{}
	for _, point := range b.Get() {
		if _, read := texts[point.File]; !read && point.File != "" && (file == "" || file == point.File) {
			if document, err := b.d.c.Documents.Read(point.File); err == nil {
				texts[point.File] = document.Text
			}
		}
	}
	b.revise(func(point *Breakpoint) {
		if source, ok := texts[point.File]; ok {
			point.Line = nearestLine(source, point.Line, point.Code)
			point.Code = codeAt(source, point.Line)
		}
	})
}

func nearestLine(source text.Snapshot, line int, code string) int {
	for distance := 0; distance <= anchorReach && code != ""; distance++ {
		for _, candidate := range []int{line + distance, line - distance} {
			if candidate >= 1 && candidate <= source.Lines() && codeAt(source, candidate) == code {
				return candidate
			}
		}
	}
	return min(line, source.Lines())
}

func codeAt(source text.Snapshot, line int) string {
	start := source.IndentEnd(line)
	return strings.ToValidUTF8(strings.TrimSpace(source.Slice(start, min(start+anchorLength, source.LineEnd(line)))), "")
}
