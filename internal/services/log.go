package services

import (
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/text"
)

const (
	// A service keeps its last logLines lines, or fewer if they take more than logBytes.
	logLines = 10_000
	logBytes = 2 << 20
	// longestLine is where output with no line end is broken.
	longestLine = 64 << 10
)

// Splitter makes plain lines of output that comes in pieces of any size.
type Splitter struct{ rest string }

// Add gives the lines that a piece completes.
func (s *Splitter) Add(piece string) []string {
	piece = s.rest + piece
	end := strings.LastIndexByte(piece, '\n') + 1
	if s.rest = piece[end:]; len(s.rest) > longestLine {
		piece, s.rest = piece+"\n", ""
		end = len(piece)
	}
	if end == 0 {
		return nil
	}
	lines := strings.Split(text.StripTerminalCodes(piece[:end-1]), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines
}

// Open is the line whose end has not come yet.
func (s *Splitter) Open() string {
	line, _, _ := strings.Cut(text.StripTerminalCodes(s.rest), "\x1b") // the rest of that code is still to come
	return oneLine(line)
}

func oneLine(line string) string { return strings.ReplaceAll(strings.Trim(line, "\r"), "\r", " ") }

// Line is a line of a service's log.
type Line struct {
	// Number counts the lines of all services, in the order in which they came.
	Number                  int
	Service, Category, Text string
}

// Logs keeps the last lines of each service apart, so that one that floods its
// log costs the others nothing. The zero Logs is ready to use.
type Logs struct {
	mu    sync.Mutex
	rings map[string]*ring
	count int
}

type ring struct {
	lines             []Line
	first, kept, size int
	dropped           int
}

func (r *ring) at(i int) *Line { return &r.lines[(r.first+i)%len(r.lines)] }

func (r *ring) add(line Line) {
	for r.kept == logLines || r.kept > 0 && r.size+len(line.Text) > logBytes {
		r.size -= len(r.at(0).Text)
		*r.at(0) = Line{}
		r.first, r.kept, r.dropped = (r.first+1)%len(r.lines), r.kept-1, r.dropped+1
	}
	if r.kept == len(r.lines) {
		grown := make([]Line, min(2*r.kept+16, logLines))
		copy(grown[copy(grown, r.lines[r.first:]):], r.lines[:r.first])
		r.lines, r.first = grown, 0
	}
	*r.at(r.kept) = line
	r.kept, r.size = r.kept+1, r.size+len(line.Text)
}

// Add appends lines to a service's log.
func (l *Logs) Add(service, category string, lines []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rings == nil {
		l.rings = map[string]*ring{}
	}
	r := l.rings[service]
	if r == nil {
		r = &ring{}
		l.rings[service] = r
	}
	for _, text := range lines {
		l.count++
		r.add(Line{l.count, service, category, text})
	}
}

// Count is the number of the last line.
func (l *Logs) Count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

// Clear empties a service's log, or with "" all of them.
func (l *Logs) Clear(service string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.rings, service); service == "" {
		clear(l.rings)
	}
}

// Query selects lines.
type Query struct {
	Service string // "" for all, merged
	Text    string // that they hold, in any letter case
	After   int    // a line's number
	// Limit is how many lines each service gives at most: its last.
	Limit int
}

// Find gives the lines that match, oldest first, and how many lines of those services have given way.
func (l *Logs) Find(q Query) (found []Line, dropped int) {
	wanted := strings.ToLower(q.Text)
	l.mu.Lock()
	for service, r := range l.rings {
		if q.Service != "" && q.Service != service {
			continue
		}
		dropped += r.dropped
		start := len(found)
		for i := r.kept - 1; i >= 0 && r.at(i).Number > q.After && len(found)-start < q.Limit; i-- {
			if line := r.at(i); wanted == "" || strings.Contains(strings.ToLower(line.Text), wanted) {
				found = append(found, *line)
			}
		}
		slices.Reverse(found[start:])
	}
	l.mu.Unlock()
	slices.SortFunc(found, func(a, b Line) int { return a.Number - b.Number })
	return found, dropped
}
