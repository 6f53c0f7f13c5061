package host

import (
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"flightdeck/internal/text"
)

// The categories of output. The first three are DAP's.
const (
	CategoryStdout  = "stdout"
	CategoryStderr  = "stderr"
	CategoryConsole = "console"
	CategoryBuild   = "build"
	// CategoryRun is what Flightdeck itself says about a run.
	CategoryRun = "run"
)

const (
	// DefaultOutputBytes bounds a whole log.
	DefaultOutputBytes = 10_000_000
	// DefaultLineBytes is where a line is broken, so that output with no line ends stays bounded too.
	DefaultLineBytes = 100_000
	// lineOverhead is what keeping a line costs beyond its text; empty lines must count as well.
	lineOverhead = 48
	// floodBytes is the size from which a piece may be part of a flood of output.
	floodBytes = 1024
)

// OutputLine is a line of output, without its line end.
type OutputLine struct {
	Category string
	Text     string
	Open     bool // its line end has not come yet
}

// Output is the bounded log of builds and programs. The oldest lines give way.
type Output struct {
	// Revision counts changes; the lines themselves are read on demand, since
	// a program can print far faster than anyone looks.
	Revision *Topic[int]
	// Revealed asks the windows to show the panel.
	Revealed *Event[struct{}]
	// Printed carries each piece as it comes, with its colour codes.
	Printed *Event[OutputLine]

	revision Counter
	revealed Emitter[struct{}]
	printed  Emitter[OutputLine]

	mu                sync.Mutex
	lines             []OutputLine
	size, dropped     int
	maxBytes, maxLine int
	// unread holds the latest pieces of a flood. They are split into lines only when someone reads the log.
	unread     []OutputLine
	unreadSize int
}

// NewOutput makes an empty log with the default limits.
func NewOutput() *Output {
	o := &Output{maxBytes: DefaultOutputBytes, maxLine: DefaultLineBytes}
	o.Revision, o.Revealed, o.Printed = &o.revision.Topic, &o.revealed.Event, &o.printed.Event
	return o
}

// Reveal asks the windows to show the log.
func (o *Output) Reveal() { o.revealed.Emit(struct{}{}) }

// SetLimits bounds the whole log and each line, in bytes.
func (o *Output) SetLimits(total, line int) {
	o.change(func() { o.maxBytes, o.maxLine = total, max(min(line, total), utf8.UTFMax) })
}

// Append adds text, which need not be whole lines.
func (o *Output) Append(category, piece string) {
	defer o.printed.Emit(OutputLine{Category: category, Text: piece})
	o.change(func() {
		o.unread, o.unreadSize = append(o.unread, OutputLine{Category: category, Text: piece}), o.unreadSize+len(piece)
		for o.unreadSize-len(o.unread[0].Text) > o.maxBytes {
			oldest := o.unread[0].Text
			if last := len(o.lines) - 1; last >= 0 && o.lines[last].Open { // an open line is counted with the piece that ends it
				o.lines = o.lines[:last]
			}
			o.unread[0] = OutputLine{}
			o.unread, o.unreadSize = o.unread[1:], o.unreadSize-len(oldest)
			o.lines, o.size, o.dropped = nil, 0, o.dropped+len(o.lines)+strings.Count(oldest, "\n")
		}
		if len(o.unread) == 1 && len(piece) < floodBytes || len(o.unread) > o.maxBytes/floodBytes {
			o.splitUnread()
		}
	})
}

// splitUnread makes lines of the unread pieces, and keeps the log within its limit.
func (o *Output) splitUnread() {
	for _, piece := range o.unread {
		for line := range strings.Lines(text.StripTerminalCodes(piece.Text)) {
			o.add(piece.Category, line)
		}
	}
	o.unread, o.unreadSize = nil, 0
	for o.size > o.maxBytes && len(o.lines) > 1 {
		o.size -= len(o.lines[0].Text) + lineOverhead
		o.lines[0] = OutputLine{}
		o.lines = o.lines[1:]
		o.dropped++
	}
}

func (o *Output) add(category, text string) {
	if last := len(o.lines) - 1; last >= 0 && o.lines[last].Open && o.lines[last].Category == category {
		text = o.lines[last].Text + text
		o.size -= len(o.lines[last].Text) + lineOverhead
		o.lines = o.lines[:last]
	}
	text, closed := strings.CutSuffix(text, "\n")
	if closed {
		text = strings.TrimRight(text, "\r")
	}
	for len(text) > o.maxLine {
		cut := o.maxLine
		for cut > o.maxLine-utf8.UTFMax+1 && !utf8.RuneStart(text[cut]) {
			cut--
		}
		o.push(OutputLine{category, text[:cut], false})
		text = text[cut:]
	}
	o.push(OutputLine{category, text, !closed})
}

func (o *Output) push(line OutputLine) {
	o.lines = append(o.lines, line)
	o.size += len(line.Text) + lineOverhead
}

func (o *Output) change(apply func()) {
	o.mu.Lock()
	apply()
	o.mu.Unlock()
	o.revision.Increment()
}

// Writer appends whatever is written to it under a category.
func (o *Output) Writer(category string) io.Writer { return outputWriter{o, category} }

type outputWriter struct {
	output   *Output
	category string
}

func (w outputWriter) Write(data []byte) (int, error) {
	w.output.Append(w.category, string(data))
	return len(data), nil
}

// Clear empties the log.
func (o *Output) Clear() {
	o.change(func() { o.lines, o.size, o.dropped, o.unread, o.unreadSize = nil, 0, 0, nil, 0 })
}

// Len is how many lines are kept, and how many older ones gave way.
func (o *Output) Len() (kept, dropped int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.splitUnread()
	return len(o.lines), o.dropped
}

// Line returns a kept line, or an empty one if there is none at that index.
func (o *Output) Line(index int) OutputLine {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.splitUnread()
	if index < 0 || index >= len(o.lines) {
		return OutputLine{}
	}
	return o.lines[index]
}

// Lines copies the kept lines of these categories, or of all if none is named.
func (o *Output) Lines(categories ...string) []OutputLine {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.splitUnread()
	return Without(o.lines, func(l OutputLine) bool { return len(categories) > 0 && !slices.Contains(categories, l.Category) })
}

// Text is Lines as one text.
func (o *Output) Text(categories ...string) string {
	var text strings.Builder
	for _, line := range o.Lines(categories...) {
		text.WriteString(line.Text)
		if !line.Open {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
