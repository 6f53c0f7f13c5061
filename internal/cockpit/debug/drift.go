package debug

import (
	"slices"
	"sync"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
)

// drift translates between the lines that a running program was built from and
// the lines of buffers that have been edited since.
type drift struct {
	host      *host.Host
	documents *documents.Documents

	mu    sync.Mutex
	files map[string]*driftedFile // nil while no program runs
}

type driftedFile struct {
	built text.Snapshot
	// forward and back are valid for this version of the buffer.
	version       int
	forward, back text.Change
}

func (d *drift) reset(running bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files = nil
	if running {
		d.files = map[string]*driftedFile{}
	}
}

func (d *drift) note(change documents.Change) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files != nil && d.files[change.File] == nil {
		d.files[change.File] = &driftedFile{built: change.Before}
	}
}

// changes gives the edits from the built text to the buffer and back. It reports false for a file that has not been edited.
func (d *drift) changes(file string) (forward, back text.Change, edited bool) {
	d.mu.Lock()
	f := d.files[file]
	d.mu.Unlock()
	if f == nil {
		return forward, back, false
	}
	now, err := d.documents.Read(file)
	if err != nil {
		return forward, back, false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if now.Version != f.version || now.Version == 0 {
		f.version, f.forward, f.back = now.Version, changeBetween(f.built, now.Text), changeBetween(now.Text, f.built)
	}
	return f.forward, f.back, true
}

func changeBetween(before, after text.Snapshot) text.Change {
	return text.Change{Before: before, After: after, Edits: text.Diff(before, after.String())}
}

func (d *drift) toBuilt(file string, line int) int {
	if _, back, edited := d.changes(file); edited {
		line, _ = back.MapLine(line)
	}
	return line
}

// frames converts an adapter's frames to the cockpit's paths and the buffers' lines.
func (d *drift) frames(built []dap.Frame) []dap.Frame {
	frames := slices.Clone(built)
	for i := range frames {
		f := &frames[i]
		if f.File == "" {
			continue
		}
		f.File = d.host.Abs(f.File)
		if forward, _, edited := d.changes(f.File); edited {
			line, _ := forward.MapLine(f.Line)
			if f.EndLine > 0 {
				f.EndLine += line - f.Line
			}
			f.Line = line
		}
	}
	return frames
}
