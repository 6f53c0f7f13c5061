package recording

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxFrames ends a circle of callers in a damaged recording. It is more than fit on a thread's stack.
const maxFrames = 1 << 20

// Moment is the start of a statement, or the throw of an exception. It belongs to one Recording, while its ID also
// names it in a later reading of the same run.
type Moment int32

// ID gives a moment's lasting name.
func (r *Recording) ID(m Moment) string {
	at := r.events[m].at
	return fmt.Sprintf("%d.%d", r.tape.chunks[at/chunkSize].number, at%chunkSize/wordSize)
}

// Find gives the moment that has an ID.
func (r *Recording) Find(id string) (Moment, error) {
	var number uint64
	var word uint32
	_, _ = fmt.Sscanf(id, "%d.%d", &number, &word)
	index, found := slices.BinarySearchFunc(r.tape.chunks, number, func(c chunk, number uint64) int { return cmp.Compare(c.number, number) })
	if found && r.extents[index][0] != none {
		for e := r.extents[index][0]; e <= r.extents[index][1]; e++ {
			if r.events[e].at == uint32(index)*chunkSize+word*wordSize && r.isMoment(e) && r.ID(Moment(e)) == id {
				return Moment(e), nil
			}
		}
	}
	return none, fmt.Errorf("the recording has no moment %q: it is from another run, or the ring has dropped it", id)
}

func (r *Recording) isMoment(e int32) bool {
	kind := r.record(e).kind()
	if kind == recordThrow {
		return len(r.stackFrom(e, r.events[e].call, 1)) > 0
	}
	return kind == recordStep
}

// Last gives the last statement that ran.
func (r *Recording) Last() Moment {
	return r.scan(int32(len(r.events)), -1, func(int32) bool { return true })
}

// First gives the earliest statement that is kept.
func (r *Recording) First() Moment { return r.scan(none, 1, func(int32) bool { return true }) }

// scan gives the nearest wanted step after an event in one direction, or none.
func (r *Recording) scan(from, direction int32, wanted func(e int32) bool) Moment {
	for e := from + direction; e >= 0 && int(e) < len(r.events); e += direction {
		if wanted(e) && r.record(e).kind() == recordStep {
			return Moment(e)
		}
	}
	return none
}

// Thread gives the system's id of the thread that ran a moment.
func (r *Recording) Thread(m Moment) int { return r.tape.chunks[r.events[m].at/chunkSize].thread }

// Threads lists the threads that ran the workspace's code.
func (r *Recording) Threads() []int { return slices.Sorted(maps.Keys(r.running)) }

// Exception gives what was thrown at a moment, and false if the moment is a statement.
func (r *Recording) Exception(m Moment) (Value, bool) {
	if r.record(int32(m)).kind() != recordThrow {
		return Value{}, false
	}
	return Value{x: r.valueOf(int32(m)), home: &home{name: exceptionName, call: none, variable: int(m)}}, true
}

const exceptionName = "$exception"

// Frame is a call at one moment.
type Frame struct {
	Function                         string
	File                             string
	Line, Column, EndLine, EndColumn int
	// Awaits means that the frame is not on the stack, but waits for the one before it.
	Awaits bool

	past      past
	call      int32
	step      int32
	statement int
	thrown    *Value
}

func (r *Recording) frameAt(step int32, p past) Frame {
	m := r.methodOf(step)
	s := m.Statements[r.record(step).operand()]
	return Frame{
		Function: m.Title, File: m.files[s.File].Path, Line: s.Span[0], Column: s.Span[1], EndLine: s.Span[2], EndColumn: s.Span[3],
		past: p, call: r.events[step].call, step: step, statement: r.record(step).operand(),
	}
}

// Top gives the innermost frame of a moment.
func (r *Recording) Top(m Moment) Frame { return r.Stack(m, r.Thread(m), 1)[0] }

// Stack gives a thread's frames at a moment, innermost first. With 0 levels it gives all.
func (r *Recording) Stack(m Moment, thread, levels int) []Frame {
	if thread == r.Thread(m) {
		return r.stackFrom(int32(m), r.events[m].call, levels)
	}
	e := int32(m)
	for e >= 0 && r.Thread(Moment(e)) != thread {
		e--
	}
	if e < 0 {
		return nil
	}
	c := r.events[e].call
	if r.record(e).kind() == recordExit {
		c = r.physicalCaller(c, e)
	}
	return r.stackFrom(int32(m), c, levels)
}

// FrameAtEnd gives the frame of a stopped program that a debugger shows at a line, with its values as they are now. skip
// counts the thread's frames of the same method which lie above it.
func (r *Recording) FrameAtEnd(thread int, file string, line, skip int) (Frame, error) {
	c, has := r.running[thread]
	place, err := r.Place(file, line, false)
	end := past{r, int32(len(r.events))}
	for left := maxFrames; err == nil && has && c != none && left > 0; c, left = r.callerOf(c, end.t), left-1 {
		at := slices.IndexFunc(place.statements, func(number int32) bool {
			return number >= r.calls[c].method.first && int(number-r.calls[c].method.first) < len(r.calls[c].method.Statements)
		})
		if at < 0 {
			continue
		} else if skip--; skip >= 0 {
			continue
		}
		frame := Frame{past: end, call: c, statement: int(place.statements[at] - r.calls[c].method.first)}
		if last, _ := around(r.throws, end.t); last != none && r.Thread(Moment(last)) == thread {
			thrown, _ := r.Exception(Moment(last))
			frame.thrown = &thrown
		}
		return frame, nil
	}
	return Frame{}, errors.New("this frame is not in the recording: choose one in the workspace's own code")
}

func (r *Recording) stackFrom(e, c int32, levels int) (frames []Frame) {
	p := past{r, e}
	thrown, throws := r.Exception(Moment(e))
	if throws {
		p = r.after(e)
	}
	for awaits, left := false, maxFrames; c != none && left > 0 && (levels == 0 || len(frames) < levels); left-- {
		if step, _ := around(r.steps(c), e+1); step != none {
			frame := r.frameAt(step, p)
			if frame.Awaits = awaits; throws && len(frames) == 0 && r.Thread(Moment(step)) == r.Thread(Moment(e)) {
				frame.thrown = &thrown
			}
			frames = append(frames, frame)
		}
		if last := r.lastOf(r.entered.of(c), e+1); r.calls[c].method.Async && (last == nil || last.resumed) {
			awaits = true
		}
		if c = r.callerOf(c, e); c != none && r.calls[c].ended != none && r.calls[c].ended < e {
			break
		}
	}
	return frames
}

// physicalCaller gives the call that was below another on the stack at an event.
func (r *Recording) physicalCaller(c, e int32) int32 {
	if last := r.lastOf(r.entered.of(c), e+1); last != nil {
		return last.caller
	}
	return r.calls[c].parent
}

// callerOf gives the call that a person takes for the caller. That of an async method is the one that started it.
func (r *Recording) callerOf(c, e int32) int32 {
	if r.calls[c].method.Async {
		return r.calls[c].parent
	}
	return r.physicalCaller(c, e)
}

// Start gives the moment at which the frame's statement began.
func (f Frame) Start() Moment { return Moment(f.step) }

// Path gives the last statements that the frame's call has run, up to its present one.
func (f Frame) Path() (path []Frame) {
	const longest = 200
	steps := f.past.steps(f.call)
	end, _ := slices.BinarySearch(steps, f.step+1)
	for _, step := range steps[max(0, end-longest):end] {
		path = append(path, f.past.frameAt(step, f.past))
	}
	return path
}

// Variables lists what is in scope in the frame.
func (f Frame) Variables() []Variable { return f.withConstants(f.recorded()) }

// recorded lists the variables that have a history, with what lambdas have captured under its own name.
func (f Frame) recorded() (variables []Variable) {
	declare := func(name string, v Value) {
		at := slices.IndexFunc(variables, func(known Variable) bool { return known.Name == name })
		if at < 0 {
			at, variables = len(variables), append(variables, Variable{})
		}
		variables[at] = Variable{Name: name, Expression: name, Value: v}
	}
	if f.thrown != nil {
		declare(exceptionName, *f.thrown)
	}
	var closures []Value
	for index, about := range f.past.calls[f.call].method.Variables {
		if about.Result || f.statement < about.From || f.statement >= about.To {
			continue
		}
		switch v := f.past.variable(f.call, index); {
		case isClosure(shapeOf(v.x)) && about.Argument > 0:
			f.unpack(v, declare, 0)
		case isClosure(shapeOf(v.x)):
			closures = append(closures, v)
		case !strings.Contains(about.Type, "<>c"):
			declare(about.Name, v)
		}
	}
	// A captured parameter lives on in its closure, and its own slot goes stale.
	for _, closure := range closures {
		f.unpack(closure, declare, 0)
	}
	if this := slices.IndexFunc(variables, func(v Variable) bool { return v.Name == "this" }); this > 0 {
		variables = slices.Concat(variables[this:this+1], variables[:this], variables[this+1:])
	}
	return variables
}

// unpack declares the variables of a closure, after those of the closures around it.
func (f Frame) unpack(closure Value, declare func(string, Value), depth int) {
	fields := shapeOf(closure.x).fields
	for position, field := range fields {
		if strings.Contains(fieldName(field), "<>8__") && depth < maxLineage {
			if outer := f.past.field(closure, position); isClosure(shapeOf(outer.x)) {
				f.unpack(outer, declare, depth+1)
			}
		}
	}
	for position, field := range fields {
		if name := fieldName(field); name == "<>4__this" {
			declare("this", f.past.field(closure, position))
		} else if !strings.ContainsAny(name, "<$") {
			declare(name, f.past.field(closure, position))
		}
	}
}

func (f Frame) scope() scope { return scope{f.past, f.Variables(), f.past.calls[f.call].method.Owner} }

// Evaluate gives the value of an expression in the frame.
func (f Frame) Evaluate(expression string) (Value, error) { return f.scope().evaluate(expression) }

// Holds reports whether a condition was true in the frame. Its error may say that the recording cannot tell.
func (f Frame) Holds(condition *Expression) (bool, error) {
	v, err := f.scope().value(condition)
	flag, isFlag := v.x.(bool)
	switch {
	case err != nil:
		return false, err
	case !v.Known():
		return false, fmt.Errorf("its value is %s", f.Text(v))
	case !isFlag:
		return false, fmt.Errorf("it gives %s, which is neither true nor false", f.Text(v))
	}
	return flag, nil
}
