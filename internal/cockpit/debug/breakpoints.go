package debug

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
)

// The exception filters of the .NET adapters. An unhandled exception always stops.
const (
	ExceptionsAll           = "all"
	ExceptionsUserUnhandled = "user-unhandled"
)

// Breakpoint is a place to stop, to log or to trace at: a File and Line, or a Function.
type Breakpoint struct {
	ID           string `json:"id"`
	File         string `json:"file,omitempty"`
	Line         int    `json:"line,omitempty"`
	Function     string `json:"function,omitempty"`
	Condition    string `json:"condition,omitempty"`
	HitCondition string `json:"hit_condition,omitempty"`
	// LogMessage makes the breakpoint a logpoint, which prints a message and lets the program continue.
	LogMessage string `json:"log_message,omitempty"`
	// Trace makes the breakpoint a tracepoint, which records this expression and lets the program continue. A line has at
	// most one breakpoint, and any number of tracepoints.
	Trace    string `json:"trace,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	// Code is the text of its line. The line is found again by that text if the file changes while it is closed.
	Code string `json:"code,omitempty"`
}

// At reports whether b is the breakpoint of a line, and not a tracepoint there.
func (b Breakpoint) At(file string, line int) bool {
	return b.File == file && b.Line == line && b.Trace == ""
}

func (b Breakpoint) samePlace(o Breakpoint) bool {
	return b.File == o.File && b.Line == o.Line && b.Function == o.Function && b.Trace == o.Trace
}

// Breakpoints are the person's and the agent's breakpoints and tracepoints, by
// file and line. They move with edits, and are kept between runs of Flightdeck.
type Breakpoints struct {
	*host.Topic[[]Breakpoint]
	// Exceptions are the kinds of exception to stop at.
	Exceptions *host.Topic[[]dap.ExceptionFilter]

	list       host.Publisher[[]Breakpoint]
	exceptions host.Publisher[[]dap.ExceptionFilter]

	debugger *Debugger
	file     store.Record[*storedBreakpoints]
	// numbers holds the last number that was given out with each prefix, so that an ID is never reused for another point.
	// It is used only within an update of the Topic.
	numbers map[string]int
}

func newBreakpoints(d *Debugger) *Breakpoints {
	b := &Breakpoints{debugger: d, numbers: map[string]int{}}
	b.Topic, b.Exceptions = &b.list.Topic, &b.exceptions.Topic
	b.file = store.Record[*storedBreakpoints]{Path: d.host.PersonalFile("breakpoints.json"), Version: 1}
	return b
}

// Put adds a breakpoint, and replaces any that has the same ID or place. It does not wait for the adapters, which
// Debugger.Sync does.
func (b *Breakpoints) Put(point Breakpoint) (Breakpoint, error) {
	if err := b.check(&point); err != nil {
		return point, err
	}
	b.list.Update(func(old []Breakpoint) []Breakpoint {
		if i := slices.IndexFunc(old, point.samePlace); i >= 0 && point.ID == "" {
			point.ID = old[i].ID
		} else if point.ID == "" {
			point.ID = b.newID(point)
		}
		return tidy(append([]Breakpoint{point}, host.Without(old, func(o Breakpoint) bool { return o.ID == point.ID })...))
	})
	return point, nil
}

func (b *Breakpoints) check(point *Breakpoint) error {
	for _, field := range []*string{&point.Function, &point.Condition, &point.HitCondition, &point.Trace} {
		*field = strings.TrimSpace(*field)
	}
	if _, err := dap.ParseHitCondition(point.HitCondition); err != nil || point.Function != "" {
		return err
	} else if point.File == "" {
		return host.Fail(host.CodeInvalidArgument, "a breakpoint needs a file and a line, or the name of a function")
	}
	document, err := b.debugger.documents.Read(point.File)
	if err != nil {
		return err
	}
	if lines := document.Text.Lines(); point.Line < 1 || point.Line > lines {
		return host.Fail(host.CodeInvalidArgument, "%s has no line %d: choose one from 1 to %d",
			b.debugger.host.Rel(document.File), point.Line, lines)
	}
	point.File, point.Code = document.File, codeAt(document.Text, point.Line)
	return nil
}

func (b *Breakpoints) newID(point Breakpoint) string {
	prefix := "bp"
	if point.Trace != "" {
		prefix = "tp"
	}
	b.numbers[prefix]++
	return fmt.Sprintf("%s-%d", prefix, b.numbers[prefix])
}

func (b *Breakpoints) reserve(id string) {
	prefix, digits, _ := strings.Cut(id, "-")
	number, _ := strconv.Atoi(digits)
	b.numbers[prefix] = max(b.numbers[prefix], number)
}

// tidy sorts points in place. If several are at one place, it keeps the first.
func tidy(points []Breakpoint) []Breakpoint {
	slices.SortStableFunc(points, func(x, y Breakpoint) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Function, y.Function),
			cmp.Compare(x.Trace, y.Trace))
	})
	return slices.CompactFunc(points, Breakpoint.samePlace)
}

// ChangeExceptions applies change to the kinds of exception to stop at, and publishes the result.
func (b *Breakpoints) ChangeExceptions(change func([]dap.ExceptionFilter) []dap.ExceptionFilter) {
	b.exceptions.Update(change)
}

// Remove takes away the points that match, and returns them.
func (b *Breakpoints) Remove(match func(Breakpoint) bool) (removed []Breakpoint) {
	b.list.Update(func(old []Breakpoint) []Breakpoint {
		removed = host.Without(old, func(o Breakpoint) bool { return !match(o) })
		return host.Without(old, match)
	})
	return removed
}

// Find gives the breakpoint of a line, or else a new one for it that is not set yet.
func (b *Breakpoints) Find(file string, line int) (point Breakpoint, set bool) {
	file, points := b.debugger.host.Abs(file), b.Get()
	if i := slices.IndexFunc(points, func(o Breakpoint) bool { return o.At(file, line) }); i >= 0 {
		return points[i], true
	}
	return Breakpoint{File: file, Line: line}, false
}

// Toggle sets a line's breakpoint, or removes it.
func (b *Breakpoints) Toggle(file string, line int) {
	point, set := b.Find(file, line)
	if set {
		b.Remove(func(o Breakpoint) bool { return o.ID == point.ID })
		return
	}
	_, err := b.Put(point)
	b.debugger.host.Alerts.Notify(err)
}

// Enable switches the points that match on or off.
func (b *Breakpoints) Enable(on bool, match func(Breakpoint) bool) {
	b.revise(func(point *Breakpoint) {
		if match(*point) {
			point.Disabled = !on
		}
	})
}

// revise applies change to each point, and publishes the result if any point has changed.
func (b *Breakpoints) revise(change func(*Breakpoint)) {
	revised := func(old []Breakpoint) []Breakpoint {
		points := slices.Clone(old)
		for i := range points {
			change(&points[i])
		}
		return tidy(points)
	}
	if old := b.Get(); !slices.Equal(old, revised(old)) {
		b.list.Update(revised)
	}
}
