package recording

import (
	"fmt"
	"slices"
)

// past is the program's memory just before the event t.
type past struct {
	*Recording
	t int32
}

var noHistory = &history{escaped: none}

func (r *Recording) historyOf(id uint32) *history {
	if h := r.objects[id]; h != nil {
		return h
	}
	return noHistory
}

// stateOf gives the fields and items that a look found, or nothing if their snapshot has been dropped.
func (r *Recording) stateOf(look int32) words {
	const stateAt = 5
	record := r.record(look)
	if record.kind() == recordSame {
		snapshot, has := r.states[record.long(2)]
		if !has {
			return nil
		}
		record = r.record(snapshot)
	}
	return record.upTo(record.operand()).from(stateAt)
}

// after gives the memory once an event, and the snapshots that belong to it, have happened.
func (r *Recording) after(e int32) past {
	const farthest = 10_000 // other threads' events may lie between
	t := e + 1
	for next := t; int(next) < len(r.events) && next < e+farthest; next++ {
		if r.events[next].call != r.events[e].call {
			continue
		}
		if kind := r.record(next).kind(); kind != recordSnapshot && kind != recordSame {
			break
		}
		t = next + 1
	}
	return past{r, t}
}

func (p past) editedSince(e int32) bool {
	last, _ := around(p.edits, p.t+1)
	return last > e
}

// read gives one part of an object. pick finds that part in a snapshot, and writes are its own events. Only probed code
// changes a part that is own, unless a library uses reflection.
func (p past) read(o object, writes []int32, own bool, pick func(state words) any) Value {
	h := p.historyOf(o.id)
	seen := func(look int32) any { return pick(p.stateOf(look)) }
	write, nextWrite := around(writes, p.t)
	look, nextLook := around(h.looks, p.t)
	var x any = p.missing()
	since := int32(none)
	if look > write {
		x, since = seen(look), look
	}
	if _, isUnknown := x.(unknown); isUnknown && write != none {
		x, since = p.valueOf(write), write
	}
	if _, isUnknown := x.(unknown); isUnknown {
		return Value{x: x}
	}
	lent, wasEdited := anyBetween(h.lent, since, p.t), p.editedSince(since)
	escaped := h.escaped != none && h.escaped < p.t
	if !lent && !wasEdited && (own || !escaped) && !anyBetween(p.opaque, since, p.t) {
		return Value{x: x}
	}
	if nextLook != none && (nextWrite == none || nextLook < nextWrite) {
		later := seen(nextLook)
		if same(x, later) {
			return Value{x: x}
		} else if _, isUnknown := later.(unknown); !isUnknown {
			return Value{x: changing}
		}
	}
	// A library that was once given the object may have kept it, as EF Core does to set a key later.
	return Value{x: x, doubtful: !own || wasEdited || anyBetween(h.lent, none, p.t)}
}

// field gives a field of an object or a struct by its position.
func (p past) field(v Value, position int) (field Value) {
	switch x := v.x.(type) {
	case structure:
		field = Value{x: p.decode(words(x.data).skip(position).first())}
		if v.home != nil {
			inner := *v.home
			inner.within = append(slices.Clip(inner.within), fieldName(x.shape.fields[position]))
			field.home = &inner
		}
	case object:
		name := x.shape.fields[position]
		at := cell{object: x.id, field: name}
		// The fields of a library's exceptions and tuples are set once.
		field = p.read(x, p.cells[at], true, func(state words) any { return p.decode(state.skip(position).first()) })
		field.home = &home{name: sourceName(fieldName(name)), call: none, holder: x, cell: at}
	}
	field.doubtful = field.doubtful || v.doubtful
	return field
}

// fieldNamed gives false if the value has no such field.
func (p past) fieldNamed(v Value, name string) (Value, bool) {
	if s := shapeOf(v.x); s != nil && s.field(name) >= 0 {
		return p.field(v, s.field(name)), true
	}
	return Value{x: notRecorded}, false
}

func shapeOf(x any) *shape {
	switch x := x.(type) {
	case structure:
		return x.shape
	case object:
		return x.shape
	}
	return nil
}

// rank gives the dimensions of an array.
func (s *shape) rank() int {
	for at := len(s.name) - 1; at > 0 && s.kind == kindArray; at-- {
		if c := s.name[at-1]; s.name[at] == '[' && c != ']' {
			return slices.Index([]byte(s.name[at:]), ']')
		}
	}
	return 1
}

// items gives the part of a collection's state that starts with its first item.
func (s *shape) items(state words) words {
	items := state.skip(len(s.fields)).from(1)
	if s.rank() > 1 {
		return items.skip(s.rank())
	}
	return items
}

// count gives the number of a collection's items.
func (p past) count(v Value) (count Value) {
	s := shapeOf(v.x)
	pick := func(state words) any {
		if counted := state.skip(len(s.fields)); len(counted) > 0 && int32(counted.at(0)) >= 0 {
			return int32(counted.at(0))
		}
		return p.missing()
	}
	switch x := v.x.(type) {
	case structure:
		count = Value{x: pick(words(x.data))}
	case object:
		if s.kind == kindArray {
			count = Value{x: pick(p.anyState(x))}
		} else {
			count = p.read(x, nil, false, pick)
		}
	}
	count.doubtful = count.doubtful || v.doubtful
	return count
}

// anyState gives a snapshot from any time, for what never changes.
func (p past) anyState(o object) words {
	for _, look := range slices.Backward(p.historyOf(o.id).looks) {
		if state := p.stateOf(look); len(state) > 0 {
			return state
		}
	}
	return nil
}

// item gives an item of a collection by its position. That of a hash table is its entry.
func (p past) item(v Value, position int) (item Value) {
	s := shapeOf(v.x)
	pick := func(state words) any { return p.decode(s.items(state).skip(position).first()) }
	switch x := v.x.(type) {
	case structure:
		item = Value{x: pick(words(x.data))}
	case object:
		at := cell{object: x.id, index: int32(position)}
		item = p.read(x, p.cells[at], false, pick)
		item.home = &home{name: fmt.Sprintf("[%d]", position), call: none, holder: x, cell: at}
	}
	item.doubtful = item.doubtful || v.doubtful
	return item
}

// static gives a static field, which is a type's key, a space and the field's name.
func (p past) static(field string) Value {
	v := Value{x: p.missing(), home: &home{name: sourceName(fieldName(field)), call: none, static: field}}
	if last, next := around(p.statics[field], p.t); last != none {
		v.x, v.doubtful = p.valueOf(last), p.editedSince(last)
		if next != none && p.siteOf(next).Kind == siteLook && !same(v.x, p.valueOf(next)) {
			if start, _ := around(p.steps(p.events[next].call), next); start < p.t {
				v.x = changing
			}
		}
	}
	return v
}

// variable gives a variable of a call.
func (p past) variable(c int32, index int) Value {
	owner := p.calls[c]
	about := owner.method.Variables[index]
	v := Value{declared: about.Type, home: &home{name: about.Name, call: c, variable: index}}
	last, next := around(p.slot(c, int32(index)+1), p.t)
	switch {
	case last != none:
		v.x = p.valueOf(last)
	case !owner.whole:
		v.x = dropped
	case about.Zero == codeUnknown && about.Argument > 0:
		v.x = notRecorded
	case about.Zero == codeUnknown || about.Zero > codeFloat64:
		v.x = unassigned
	default:
		v.x = p.decode(append(words{byte(about.Zero)}, make(words, 3*wordSize-1)...).first())
	}
	if p.editedSince(max(last, owner.first)) {
		v.x = edited
	}
	// In the middle of a statement, a callee may be writing through the variable's address.
	step, nextStep := around(p.steps(c), p.t)
	if step != none && nextStep != p.t && int(p.t) < len(p.events) && (about.Alias || slices.Contains(owner.method.Statements[p.record(step).operand()].Lends, index)) &&
		(last < step || p.hasCalledSince(c, last)) {
		if next == none || p.siteOf(next).Kind != siteLook || !same(v.x, p.valueOf(next)) {
			v.x = changing
		}
	}
	return v
}

func (p past) hasCalledSince(c, e int32) bool {
	last := p.lastOf(p.called.of(c), p.t)
	return last != nil && last.event > e
}

// lastOf gives the last of some activations that began before t, or nil.
func (r *Recording) lastOf(activations []int32, t int32) *activation {
	if before := r.upTo(activations, t); len(before) > 0 {
		return &r.activations[before[len(before)-1]]
	}
	return nil
}

// upTo gives those of some activations that began before t.
func (r *Recording) upTo(activations []int32, t int32) []int32 {
	i, _ := slices.BinarySearchFunc(activations, t, func(a, t int32) int { return int(r.activations[a].event - t) })
	return activations[:i]
}
