package recording

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// maxOrigin bounds a chain of copies, such as that of an argument through a deep recursion.
const maxOrigin = 50

// Write is one link in the chain that a value came by. Its frame is at the start of the statement that wrote.
type Write struct {
	Frame
	Moment      Moment
	Name, Value string
}

// Origin is where a value came from: the last write, and then those that it was copied from. End says why there is no more.
type Origin struct {
	Writes []Write
	End    string
}

// The reasons for which a chain ends.
const (
	endComputed  = "The value was made there, and is no copy of a recorded value. Go to that moment to ask about its parts."
	endAmbiguous = "Several values there were equal to it, so the recording cannot tell which one was copied."
	endLibrary   = "Library code gave it that value, or it had it before the recording first saw it."
	endDropped   = "No earlier write is in the recording: the ring has dropped the start of the run."
	endThrown    = "The exception was thrown there."
	endLong      = "The chain goes on. Go to that moment to ask again."
)

// Origin finds where the value of a variable, a field or an item came from. That of an exception starts with its throw.
func (f Frame) Origin(expression string) (o Origin, err error) {
	v, err := f.Evaluate(expression)
	if err != nil {
		return o, err
	}
	p := f.past
	if thrown := p.throwOf(v.x); thrown != none {
		return Origin{[]Write{p.write(thrown, expression, v.x)}, endThrown}, nil
	}
	if v.home == nil {
		return o, errors.New("only a variable, a field or an item has an origin: ask about a part of " + expression)
	}
	for home := *v.home; len(o.Writes) < maxOrigin; {
		e := p.lastWrite(home)
		if e == none {
			o.End = map[bool]string{true: endDropped, false: endLibrary}[p.missing() == dropped]
			return o, nil
		}
		x := p.within(p.valueOf(e), home.within)
		if home.holder.shape != nil {
			x = p.within(past{p.Recording, e + 1}.cellValue(home).x, home.within)
		}
		// A method without source, such as an automatic property's setter, is no place to go to.
		if len(p.methodOf(e).Statements) > 0 || home.call == none {
			if write := p.write(e, home.title(), x); write.Moment != none {
				o.Writes = append(o.Writes, write)
			}
		}
		sources := p.sourcesOf(e)
		var next []link
		for _, source := range sources {
			if source.home == nil || same(p.within(source.x, home.within), x) {
				next = append(next, source)
			}
		}
		switch {
		case len(next) == 0 || !slices.ContainsFunc(next, func(l link) bool { return l.home != nil }):
			o.End = endComputed
			if kind := p.record(e).kind(); kind == recordStore && p.siteOf(e).Kind == siteArgument && len(sources) == 0 {
				o.End = endLibrary
			}
			return o, nil
		case slices.ContainsFunc(next, func(l link) bool { return l.home == nil || !l.home.is(*next[0].home) }):
			o.End = endAmbiguous
			return o, nil
		}
		within := slices.Concat(next[0].home.within, home.within)
		home, p = *next[0].home, next[0].at
		home.within = within
	}
	o.End = endLong
	return o, nil
}

func (h home) is(other home) bool {
	return h.call == other.call && h.variable == other.variable && h.cell == other.cell && h.static == other.static && slices.Equal(h.within, other.within)
}

func (h home) title() string {
	name := h.name
	for _, field := range h.within {
		name += "." + sourceName(field)
	}
	if len(h.within) > 0 && (h.name == "" || strings.Contains(h.name, "<>") || strings.HasPrefix(h.name, "arg")) {
		return name[len(h.name)+1:] // without the struct that holds what a local function has captured
	}
	return name
}

// throwOf gives the first throw of an exception before now, or none. An await throws it again.
func (p past) throwOf(x any) int32 {
	if _, isObject := x.(object); isObject {
		for _, e := range p.throws {
			if e < p.t && same(p.valueOf(e), x) && p.isMoment(e) {
				return e
			}
		}
	}
	return none
}

func (p past) within(x any, fields []string) any {
	v := Value{x: x}
	for _, name := range fields {
		v, _ = p.fieldNamed(v, name)
	}
	return v.x
}

// write describes an event by its statement. An argument's is the call, or the callee's first if a library made the call.
func (p past) write(e int32, name string, x any) Write {
	w := Write{Moment: none, Name: name, Value: p.after(e).text(Value{x: x}, style{limit: rowLength})}
	c := p.events[e].call
	before, next := around(p.steps(c), e)
	if parent := p.calls[c].parent; before == none && parent != none && p.record(e).kind() == recordStore && len(p.sourcesOf(e)) > 0 {
		c, next = parent, none
	}
	if frames := p.stackFrom(e, c, 1); p.record(e).kind() == recordThrow {
		w.Moment, w.Frame = Moment(e), frames[0]
	} else if before == none && next != none && p.calls[c].whole {
		w.Moment, w.Frame = Moment(next), p.frameAt(next, past{p.Recording, next})
	} else if len(frames) > 0 {
		w.Moment, w.Frame = Moment(frames[0].step), frames[0]
	}
	return w
}

// lastWrite gives the event by which a home got the value that it has now, or none. A look counts if it found a change.
func (p past) lastWrite(h home) int32 {
	events := p.cells[h.cell]
	if h.static != "" {
		events = p.statics[h.static]
	} else if h.call != none {
		events = p.slot(h.call, int32(h.variable)+1)
	}
	count, _ := slices.BinarySearch(events, p.t)
	if h.holder.shape != nil {
		// The object may have been changed since by library code, or through the address of the field.
		now := p.within(p.cellValue(h).x, h.within)
		if count == 0 || !same(p.within(p.valueOf(events[count-1]), h.within), now) {
			return p.changeSeen(h, now)
		}
	}
	for i := count - 1; i >= 0; i-- {
		e := events[i]
		if p.record(e).kind() == recordLent {
			continue
		}
		exact := p.record(e).kind() != recordElementSeen && p.siteOf(e).Kind == siteWrite
		if exact || i == 0 && (h.call == none || p.calls[h.call].whole) {
			return e
		}
		earlier := i - 1
		for earlier > 0 && p.record(events[earlier]).kind() == recordLent {
			earlier--
		}
		if i > 0 && !same(p.within(p.valueOf(events[earlier]), h.within), p.within(p.valueOf(e), h.within)) {
			return e
		}
	}
	return none
}

func (p past) cellValue(h home) Value {
	if h.cell.field == "" {
		return p.item(Value{x: h.holder}, int(h.cell.index))
	}
	return p.field(Value{x: h.holder}, slices.Index(h.holder.shape.fields, h.cell.field))
}

// changeSeen gives the look that first found a cell with its present value, if the statement before it had lent the
// object, and so made the change.
func (p past) changeSeen(h home, now any) int32 {
	history := p.historyOf(h.holder.id)
	count, _ := slices.BinarySearch(history.looks, p.t)
	for i := count - 1; i > 0; i-- {
		look, earlier := history.looks[i], history.looks[i-1]
		if p.record(look).kind() == recordSame && p.record(look).long(2) == p.record(earlier).long(2) {
			continue
		}
		if !same(p.within(past{p.Recording, earlier + 1}.cellValue(h).x, h.within), now) {
			if lent, _ := around(history.lent, look); lent > earlier && p.events[lent].call == p.events[look].call &&
				same(p.within(past{p.Recording, look + 1}.cellValue(h).x, h.within), now) {
				return look
			}
			break
		}
	}
	return none
}

// link is something that a value may have been copied from, and the time at which to ask about it. It has no home if
// it was computed.
type link struct {
	Value
	at past
}

func (p past) sourcesOf(e int32) (links []link) {
	if kind := p.record(e).kind(); kind != recordStore && kind != recordField && kind != recordElement {
		return nil
	}
	site, c := p.siteOf(e), p.events[e].call
	if site.Kind != siteArgument {
		return p.follow(site.From, c, e)
	}
	callee := p.calls[c]
	if callee.parent == none {
		return nil
	}
	step, _ := around(p.steps(callee.parent), callee.first)
	if step == none {
		return nil
	}
	// A delegate is called as Invoke, with itself in the place of any instance.
	position, count := callee.method.Variables[site.Variable].Argument, 0
	for _, v := range callee.method.Variables {
		count = max(count, v.Argument)
	}
	for _, named := range p.methodOf(step).Statements[p.record(step).operand()].Calls {
		at := position - 1
		if named.Name == "Invoke" && strings.HasPrefix(callee.method.Name, "<") {
			at += len(named.Arguments) - count
		} else if !isCalledAs(callee.method, named.Name) {
			continue
		}
		if at >= 0 && at < len(named.Arguments) {
			links = append(links, p.follow(named.Arguments[at], callee.parent, callee.first)...)
		}
	}
	return links
}

// isCalledAs allows for the explicit implementation of an interface, whose name starts with the interface's.
func isCalledAs(m *method, name string) bool {
	return m.Name == name || strings.HasSuffix(m.Name, "."+name)
}

// follow works out some paths as the statement of a call that led to an event saw them.
func (p past) follow(paths []path, c, e int32) (links []link) {
	for _, steps := range paths {
		found := p.roots(steps, c, e)
		if len(steps) == 0 || len(found) == 0 && !strings.HasPrefix(steps[0], "cget_") {
			links = append(links, link{})
		}
		for _, l := range found {
			for _, step := range steps[1:] {
				l.at.t = max(l.at.t, p.startOf(c, e))
				l.Value = l.at.take(l.Value, step, c)
			}
			// A property is listed both as a call and as a member, and only one of them is there.
			if l.x != any(needsCode) {
				links = append(links, l)
			}
		}
	}
	return links
}

// startOf gives the start of the statement that led to an event, or the event itself in a method without statements.
func (p past) startOf(c, e int32) int32 {
	if step, _ := around(p.steps(c), e); step != none {
		return step
	}
	return e
}

func (p past) roots(steps path, c, e int32) (links []link) {
	if len(steps) == 0 || steps[0] == "" {
		return nil
	}
	at := past{p.Recording, p.startOf(c, e)}
	switch first := steps[0]; first[0] {
	case 'v':
		if index, err := strconv.Atoi(first[1:]); err == nil && uint(index) < uint(len(p.calls[c].method.Variables)) {
			return []link{{at.variable(c, index), at}}
		}
	case 's':
		return []link{{at.static(first[1:]), at}}
	case 'c', 'a':
		return p.results(first, c, at.t, e)
	}
	return nil
}

// results gives what a statement's calls have returned. What it awaits may have been started by an earlier statement.
func (p past) results(name string, c, start, e int32) (links []link) {
	const farthest = 10_000
	callees := p.upTo(p.called.of(c), e)
	for _, a := range slices.Backward(callees[max(0, len(callees)-farthest):]) {
		began := p.activations[a]
		callee := p.calls[began.call]
		if began.event < start && (name != "await" || len(links) > 0) {
			break
		}
		fits := name == "await" && callee.method.Async || name[0] == 'c' && !callee.method.Async &&
			(isCalledAs(callee.method, name[1:]) || name == "cInvoke")
		index := slices.IndexFunc(callee.method.Variables, func(v variable) bool { return v.Result })
		if fits && !began.resumed && index >= 0 && callee.ended != none && callee.ended < e {
			at := past{p.Recording, callee.ended}
			result := at.variable(began.call, index)
			result.home.name = "return value"
			links = append(links, link{result, at})
		}
	}
	return links
}

// take goes one step along a path.
func (p past) take(v Value, step string, c int32) Value {
	if name, isMember := strings.CutPrefix(step, "."); isMember {
		if member, found := p.member(v, name); found {
			return member
		}
		return Value{x: notRecorded}
	}
	var key any = notRecorded
	if number, err := strconv.Atoi(step[min(2, len(step)):]); err == nil && step[1] == '#' {
		key = int32(number)
	} else if err == nil && uint(number) < uint(len(p.calls[c].method.Variables)) {
		key = p.variable(c, number).x
	}
	if item, err := p.index(v, key); err == nil {
		return item
	}
	return Value{x: notRecorded}
}
