package cockpit

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"flightdeck/internal/services"
	"flightdeck/internal/services/adapters"
)

const (
	// After less than gatherBytes, the reader of a pipe rests for gatherPause. A flood
	// is then read in a few large pieces, and not line by line.
	gatherBytes = 16 << 10
	gatherPause = 3 * time.Millisecond
)

type gathering struct{ io.Writer }

func (g gathering) Write(data []byte) (int, error) {
	written, err := g.Writer.Write(data)
	if written < gatherBytes {
		time.Sleep(gatherPause)
	}
	return written, err
}

// logWriter prints a task's output to the log of a run that has no session.
type logWriter struct {
	s *Services
	r *serviceRun
}

func (w logWriter) Write(data []byte) (int, error) {
	w.s.print(w.r, OutputLine{Category: CategoryBuild, Text: string(data)})
	return len(data), nil
}

// print logs a piece of a run's output, and looks for its ready pattern there.
func (s *Services) print(r *serviceRun, piece OutputLine) {
	r.printing.Lock()
	splitter := r.lines[piece.Category]
	if splitter == nil {
		splitter = &services.Splitter{}
		r.lines[piece.Category] = splitter
	}
	lines := slices.DeleteFunc(splitter.Add(piece.Text), adapters.Chatter)
	s.log(r.name, piece.Category, lines)
	captured, matched := "", false
	if r.pattern != nil && (piece.Category == CategoryStdout || piece.Category == CategoryStderr) {
		for i := 0; i < len(lines) && !matched; i++ {
			captured, matched = r.pattern(lines[i])
		}
		if open := splitter.Open(); !matched && open != "" {
			_, matched = r.pattern(open) // what that captures may be cut short
		}
	}
	if matched {
		r.pattern = nil
	}
	r.printing.Unlock()
	if matched {
		s.becomeReady(r, services.Announced(captured))
	}
}

// flush logs the lines that never got their end.
func (s *Services) flush(r *serviceRun) {
	r.printing.Lock()
	defer r.printing.Unlock()
	for _, category := range slices.Sorted(maps.Keys(r.lines)) {
		if splitter := r.lines[category]; splitter.Open() != "" {
			s.log(r.name, category, splitter.Add("\n"))
		}
	}
}

func (s *Services) log(service, category string, lines []string) {
	if len(lines) > 0 {
		s.Logs.Add(service, category, lines)
		s.Printed.Emit(ServiceOutput{service, category, lines})
	}
}

// say adds a line of Flightdeck's own to a run's log.
func (s *Services) say(r *serviceRun, format string, args ...any) {
	s.log(r.name, CategoryRun, new(services.Splitter).Add(fmt.Sprintf(format, args...)+"\n"))
}

func (s *Services) doing(r *serviceRun, what string) {
	s.change(func() {
		if !r.stopping {
			r.doing = what
		}
	})
}
