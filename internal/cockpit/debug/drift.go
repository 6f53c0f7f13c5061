package debug

import (
	"context"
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

// Rebase notes that the program now runs these texts of its files, and sends its adapter the points' new lines.
func (s *Session) Rebase(ctx context.Context, texts map[string]string) error {
	moves := s.drift.rebase(texts)
	s.change(func(state State) State {
		var path []Place
		for _, place := range state.Path {
			_, edited := texts[place.File]
			move, known := moves[place.File]
			if known {
				place, known = place.after(move)
			}
			if known || !edited {
				path = append(path, place)
			}
		}
		state.Path = path
		return state
	})
	for file := range texts {
		if _, open := s.debugger.documents.Lookup(file); !open { // the points of an open file follow its buffer
			s.debugger.Breakpoints.anchor(file)
		}
	}
	if client, err := s.Client(); err == nil {
		client.Reread()
	}
	s.debugger.points.Increment()
	return s.SendPoints(ctx)
}

// after gives the place after a change of the built text, and reports false if the change has touched its line.
func (p Place) after(change text.Change) (Place, bool) {
	built := p.Line - p.shift
	line, _ := change.MapLine(built)
	if built > change.Before.Lines() || line > change.After.Lines() || codeAt(change.Before, built) != codeAt(change.After, line) {
		return p, false
	}
	if p.EndLine > 0 {
		p.EndLine += line - p.Line
	}
	p.Line, p.shift = line, 0
	return p, true
}

// rebase takes texts as the built ones. It gives the change of each file whose old text is known.
func (d *drift) rebase(texts map[string]string) map[string]text.Change {
	d.mu.Lock()
	defer d.mu.Unlock()
	moves := map[string]text.Change{}
	for file, content := range texts {
		built := text.New(content)
		if old := d.files[file]; old != nil {
			moves[file] = text.ChangeBetween(old.built, built)
		}
		if d.files != nil {
			d.files[file] = &driftedFile{built: built}
		}
	}
	return moves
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
		f.version, f.forward, f.back = now.Version, text.ChangeBetween(f.built, now.Text), text.ChangeBetween(now.Text, f.built)
	}
	return f.forward, f.back, true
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
