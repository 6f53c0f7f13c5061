package system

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

// Printed holds whole lines as they were printed, with their line ends. Most of a flood of output is never read,
// so the text is split into lines only on demand.
type Printed string

// Lines gives the lines without their line ends and colour codes.
func (p Printed) Lines() []string {
	if p == "" {
		return nil
	}
	lines := strings.Split(text.StripTerminalCodes(string(p[:len(p)-1])), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines
}

// Splitter finds the whole lines in output that comes in pieces of any size.
type Splitter struct{ rest string }

// Add gives the lines that a piece completes.
func (s *Splitter) Add(piece string) Printed {
	piece = s.rest + piece
	end := strings.LastIndexByte(piece, '\n') + 1
	s.rest = piece[end:]
	if len(s.rest) > longestLine {
		s.rest = ""
		return Printed(piece + "\n")
	}
	return Printed(piece[:end])
}

// Open gives the last line, which has no line end yet.
func (s *Splitter) Open() string {
	line, _, _ := strings.Cut(text.StripTerminalCodes(s.rest), "\x1b") // an escape sequence that is not complete yet
	return oneLine(line)
}

func oneLine(line string) string { return strings.ReplaceAll(strings.Trim(line, "\r"), "\r", " ") }

// Line is a line of a service's log.
type Line struct {
	// Number counts the lines of all services, in the order in which they came.
	Number                  int
	Service, Category, Text string
}

// Logs keeps the last lines of each service separately, so that a service that floods its log does not push out the
// others' lines. The zero Logs is ready to use.
type Logs struct {
	mu    sync.Mutex
	rings map[string]*ring
	count int
}

// ring is one service's log.
type ring struct {
	pieces               []logPiece
	lines, size, dropped int
}

type logPiece struct {
	printed      Printed
	category     string
	first, lines int // the number of its first line, and how many it has
}

// Add appends to a service's log.
func (l *Logs) Add(service, category string, printed Printed) {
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
	added := logPiece{printed, category, l.count + 1, strings.Count(string(printed), "\n")}
	r.pieces, r.lines, r.size, l.count = append(r.pieces, added), r.lines+added.lines, r.size+len(printed), l.count+added.lines
	for len(r.pieces) > 1 && (r.lines-r.pieces[0].lines >= logLines || r.size > logBytes) {
		oldest := r.pieces[0]
		r.pieces[0] = logPiece{}
		r.pieces, r.lines, r.size, r.dropped = r.pieces[1:], r.lines-oldest.lines, r.size-len(oldest.printed), r.dropped+
			oldest.lines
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
	delete(l.rings, service)
	if service == "" {
		clear(l.rings)
	}
}

// Query selects lines.
type Query struct {
	Service string // "" for all, merged
	Text    string // what a line must contain, in any letter case
	After   int    // only lines with a higher number count
	// Limit is how many of each service's last lines are given at most.
	Limit int
}

// Find gives the lines that match, oldest first, and how many lines of those services have been dropped.
func (l *Logs) Find(q Query) (found []Line, dropped int) {
	logs := map[string][]logPiece{}
	l.mu.Lock()
	for service, r := range l.rings {
		if q.Service == "" || q.Service == service {
			logs[service], dropped = slices.Clone(r.pieces), dropped+r.dropped
		}
	}
	l.mu.Unlock()
	wanted := strings.ToLower(q.Text)
	for service, pieces := range logs {
		start := len(found)
		for _, piece := range slices.Backward(pieces) {
			if len(found)-start >= q.Limit || piece.first+piece.lines <= q.After {
				break
			}
			for i, line := range slices.Backward(piece.printed.Lines()) {
				if piece.first+i > q.After && len(found)-start < q.Limit &&
					(wanted == "" || strings.Contains(strings.ToLower(line), wanted)) {
					found = append(found, Line{piece.first + i, service, piece.category, line})
				}
			}
		}
		slices.Reverse(found[start:])
	}
	slices.SortFunc(found, func(a, b Line) int { return a.Number - b.Number })
	return found, dropped
}
