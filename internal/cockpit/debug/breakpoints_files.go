package debug

import (
	"context"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
)

const (
	// anchorReach is how many lines away a breakpoint's code is looked for, after its file has changed outside the editor.
	anchorReach = 300
	// anchorLength limits how much of a line is stored, which keeps a minified line out of the stored file.
	anchorLength = 200
	// breakpointsSaveDelay gathers the moves of a burst of typing into one write.
	breakpointsSaveDelay = 300 * time.Millisecond
)

type storedBreakpoints struct {
	Breakpoints []Breakpoint          `json:"breakpoints"`
	Exceptions  []dap.ExceptionFilter `json:"exceptions"`
}

func (b *Breakpoints) start() {
	h, files := b.debugger.host, b.debugger.documents
	b.load()
	b.SubscribeInline(func([]Breakpoint) { b.debugger.points.Increment() })
	b.Exceptions.SubscribeInline(func([]dap.ExceptionFilter) { b.debugger.points.Increment() })
	files.Changed.SubscribeInline(b.follow)
	files.Renamed.SubscribeInline(b.rename)
	files.Shown.SubscribeInline(func(shown documents.Showing) { b.anchor(shown.File) }) // that file is open, so no disk is read
	host.OnEvent(h, files.Closed, b.anchor)
	saved := b.stored()
	h.Go(func(ctx context.Context) error {
		b.keep(ctx, saved)
		return nil
	})
}

func (b *Breakpoints) rename(rename documents.Rename) {
	b.revise(func(point *Breakpoint) {
		if point.File == rename.From {
			point.File = rename.To
		}
	})
}

func (b *Breakpoints) load() {
	stored, err := b.file.Load()
	b.debugger.host.Alerts.Report("breakpoints", err)
	if stored == nil {
		stored = &storedBreakpoints{Exceptions: []dap.ExceptionFilter{{ID: ExceptionsUserUnhandled}}}
	}
	points := host.Without(stored.Breakpoints, func(o Breakpoint) bool { return o.Function == "" && (o.File == "" || o.Line < 1) })
	for _, point := range points {
		b.reserve(point.ID)
	}
	taken := map[string]bool{"": true}
	for i := range points {
		point := &points[i]
		if taken[point.ID] {
			point.ID = b.newID(*point)
		}
		taken[point.ID] = true
		if point.File != "" {
			point.File = b.debugger.host.Abs(point.File)
		}
	}
	b.list.Set(tidy(points))
	b.exceptions.Set(stored.Exceptions)
}

func (b *Breakpoints) stored() *storedBreakpoints {
	stored := &storedBreakpoints{append([]Breakpoint{}, b.Get()...), append([]dap.ExceptionFilter{}, b.Exceptions.Get()...)}
	for i, point := range stored.Breakpoints {
		stored.Breakpoints[i].File = b.debugger.host.Rel(point.File)
	}
	return stored
}

// keep writes the file after each change, and a last time when ctx ends.
func (b *Breakpoints) keep(ctx context.Context, saved *storedBreakpoints) {
	save := func() {
		if now := b.stored(); !slices.Equal(now.Breakpoints, saved.Breakpoints) || !slices.Equal(now.Exceptions, saved.Exceptions) {
			saved = now
			b.debugger.host.Alerts.Report("breakpoints", b.file.Save(now))
		}
	}
	defer save()
	b.debugger.points.Follow(ctx, func(int) {
		save()
		host.Sleep(ctx, breakpointsSaveDelay)
	})
}

// follow keeps points with their code through an edit. A point whose line is deleted moves to the line that takes its place.
func (b *Breakpoints) follow(change documents.Change) {
	b.revise(func(point *Breakpoint) {
		if point.File == change.File {
			point.Line, _ = change.MapLine(point.Line)
			point.Code = codeAt(change.After, point.Line)
		}
	})
}

// anchor moves the points of a file, or of all files, to the lines that now hold their code.
func (b *Breakpoints) anchor(file string) {
	texts := map[string]text.Snapshot{}
	for _, point := range b.Get() {
		if _, read := texts[point.File]; !read && point.File != "" && (file == "" || file == point.File) {
			if document, err := b.debugger.documents.Read(point.File); err == nil {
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
