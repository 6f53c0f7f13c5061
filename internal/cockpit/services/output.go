package services

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
)

// chatterBytes is more than a debugger says about itself at once.
const chatterBytes = 200

// logWriter prints a task's output to the log of a run that has no session.
type logWriter struct {
	s *Services
	r *serviceRun
}

func (w logWriter) Write(data []byte) (int, error) {
	w.s.print(w.r, host.OutputLine{Category: host.CategoryBuild, Text: string(data)})
	return len(data), nil
}

// print logs a piece of a run's output, and looks for its ready pattern there.
func (s *Services) print(r *serviceRun, piece host.OutputLine) {
	r.printing.Lock()
	splitter := r.lines[piece.Category]
	if splitter == nil {
		splitter = &system.Splitter{}
		r.lines[piece.Category] = splitter
	}
	whole := splitter.Add(piece.Text)
	if len(whole) > chatterBytes || !adapters.Chatter(strings.TrimSpace(string(whole))) {
		s.log(r.name, piece.Category, whole)
	}
	captured, matched := "", false
	if r.pattern != nil && (piece.Category == host.CategoryStdout || piece.Category == host.CategoryStderr) {
		lines := whole.Lines()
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
		s.becomeReady(r, system.Announced(captured))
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

func (s *Services) log(service, category string, text system.Printed) {
	if text != "" {
		s.Logs.Add(service, category, text)
		s.printed.Emit(Output{service, category, text})
	}
}

// note adds a line of Flightdeck's own to a run's log.
func (s *Services) note(r *serviceRun, format string, args ...any) {
	s.log(r.name, host.CategoryRun, system.Printed(fmt.Sprintf(format, args...)+"\n"))
}
