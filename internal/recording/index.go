package recording

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
)

// Recording is one run of a program, with its events numbered in the order in which they happened.
type Recording struct {
	tape    *Tape
	methods []*method
	types   map[string]*typeMap
	shapes  map[uint32]*shape
	sources []Source

	events      []event
	calls       []call
	activations []activation
	// ofCall has each call's steps, and then the records of each of its variables.
	ofCall groups
	// passes has the steps of each statement.
	passes groups
	// entered and called have each call's own activations, and those that it has started.
	entered, called groups

	objects map[uint32]*history
	// states has a snapshot for each hash, to which a look that found nothing new refers.
	states  map[uint64]int32
	cells   map[cell][]int32
	statics map[string][]int32
	// opaque has the events by which library code may have changed any object. edits has the first event after each
	// change by the debugger.
	opaque, edits, throws []int32
	requests              map[int32]string
	// running has the call that each thread was in at the end.
	running map[int]int32
	// extents has the first and the last event of each chunk.
	extents [][2]int32

	lanes func() *lanes
}

type event struct {
	// at is the chunk's position times chunkSize, plus the record's offset there.
	at   uint32
	call int32
}

// A call is one run of a method. That of an async method or an iterator has an activation for each time that it resumes.
type call struct {
	method *method
	// parent is the call that started it.
	parent      int32
	first, last int32
	// ended is the event by which it was over, or none.
	ended int32
	// whole means that its start is recorded. evaluated means that the debugger made the call, to show a value.
	whole, evaluated, failed bool
}

type activation struct {
	event, call, caller int32
	resumed             bool
}

// history has the events about one object as a whole.
type history struct {
	looks, lent []int32
	// escaped is the first event at which it, or the address of one of its fields, was kept where no probe sees a write, or none.
	escaped int32
}

// cell is one field or one item of an object.
type cell struct {
	object uint32
	index  int32
	field  string
}

// A run is some records of one chunk that have the same stamp.
type run struct {
	stamp    uint64
	from, to uint32
}

// Index makes a tape ready for questions. Source that was in the tape's workspace is looked for under root.
func Index(t *Tape, root string) (*Recording, error) {
	r := &Recording{
		tape: t, types: map[string]*typeMap{}, shapes: readShapes(t.types), objects: map[uint32]*history{}, cells: map[cell][]int32{},
		states:  map[uint64]int32{},
		statics: map[string][]int32{}, requests: map[int32]string{}, running: map[int]int32{}, extents: make([][2]int32, len(t.chunks)),
	}
	r.lanes = sync.OnceValue(r.findLanes)
	x := &indexer{Recording: r, byKey: map[uint64]*method{}, byID: map[uint64]int32{}, focus: make([]focus, len(t.chunks))}
	for _, text := range t.maps {
		m, err := readModule(text)
		if err != nil {
			return nil, err
		}
		x.addModule(m, root)
	}
	x.addEvents()
	if len(x.steps) == 0 {
		if t.about.Cut {
			return nil, errors.New("the recording is damaged or cut short before its first statement: copy it again")
		}
		return nil, ErrEmpty
	}
	x.buildGroups()
	return r, nil
}

type indexer struct {
	*Recording
	byKey      map[uint64]*method
	byID       map[uint64]int32
	focus      []focus
	statements int32
	// steps and stores are events. slots is one more than the most variables that a method has.
	steps, stores []int32
	slots         int
	// lastStep has the statement that each call is in.
	lastStep []int32
}

// focus is the call that a chunk's next records belong to. It gets its number with the first event that is kept.
type focus struct {
	id, method uint64
	call       int32
	// left is the call that has just returned, whose caller the next focus names.
	left int32
}

func (x *indexer) addModule(m *module, root string) {
	for i, file := range m.Files {
		m.Files[i].Path = x.tape.rebased(file.Path, root)
	}
	x.sources = append(x.sources, m.Files...)
	maps.Copy(x.types, m.Types)
	for i, method := range m.Methods {
		x.byKey[uint64(m.ID)<<32|uint64(i)], method.first = method, x.statements
		x.methods, x.statements = append(x.methods, method), x.statements+int32(len(method.Statements))
		x.slots = max(x.slots, len(method.Variables)+1)
	}
}

// runs cuts the chunks at their stamps, and puts the pieces in order. It also counts the records.
func (x *indexer) runs() (runs []run, records int) {
	for i, c := range x.tape.chunks {
		at := uint32(i * chunkSize)
		for rest := c.records; len(rest) > 0; records++ {
			size := rest.recordSize()
			if size == 0 || at == uint32(i*chunkSize) && rest.kind() != recordStamp {
				break
			}
			at += uint32(size * wordSize)
			if rest.kind() == recordStamp {
				runs, records = append(runs, run{stamp: rest.long(1), from: at}), records-1
			}
			runs[len(runs)-1].to, rest = at, rest[size*wordSize:]
		}
	}
	slices.SortFunc(runs, func(a, b run) int {
		if a.stamp != b.stamp {
			return cmp.Compare(a.stamp, b.stamp)
		}
		return cmp.Compare(a.from, b.from)
	})
	return runs, records
}

func (x *indexer) addEvents() {
	runs, records := x.runs()
	x.events = make([]event, 0, records)
	for i := range x.focus {
		x.focus[i], x.extents[i] = focus{call: none, left: none}, [2]int32{none, none}
	}
	edits := x.tape.about.Edits
	for _, run := range runs {
		if run.stamp >= x.tape.about.Before {
			break
		}
		for ; len(edits) > 0 && run.stamp >= edits[0]; edits = edits[1:] {
			x.edits = append(x.edits, int32(len(x.events)))
		}
		x.addRun(run)
	}
	for i, f := range x.focus {
		if x.extents[i][0] != none {
			x.running[x.tape.chunks[i].thread] = f.call
		}
	}
}

func (x *indexer) addRun(run run) {
	index := run.from / chunkSize
	f, kept := &x.focus[index], run.stamp > x.tape.about.After
	for at := run.from; at < run.to; {
		record := x.recordAt(at)
		e := int32(len(x.events))
		switch kind := record.kind(); {
		case kind == recordFocus, kind == recordEnter && !kept:
			left := f.left
			*f = focus{id: record.long(1), method: record.long(3), call: none, left: none}
			if left != none && !x.calls[left].whole && x.calls[left].parent == none && !x.calls[left].method.Async {
				if caller := x.callOf(f, e); caller != left {
					x.calls[left].parent = caller
				}
			}
		case kept:
			if kind == recordEnter {
				x.enter(f, record, e)
			}
			if c := x.callOf(f, e); c != none && x.add(f, record, e) {
				x.events, x.calls[c].last = append(x.events, event{at, c}), e
				if x.extents[index][1] = e; x.extents[index][0] == none {
					x.extents[index][0] = e
				}
			}
		}
		at += uint32(record.recordSize() * wordSize)
	}
	if kept {
		x.callOf(f, int32(len(x.events)))
	}
}

// callOf gives the number of the call in focus, or none if no method of the program is running.
func (x *indexer) callOf(f *focus, e int32) int32 {
	if f.call != none || f.id == 0 {
		return f.call
	}
	known, has := x.byID[f.id]
	if has {
		f.call = known
	} else if method := x.byKey[f.method]; method != nil {
		f.call, x.byID[f.id] = int32(len(x.calls)), int32(len(x.calls))
		x.calls, x.lastStep = append(x.calls, call{method: method, parent: none, first: e, last: e, ended: none}), append(x.lastStep, none)
	}
	return f.call
}

func (x *indexer) enter(f *focus, record words, e int32) {
	caller := x.callOf(f, e)
	*f = focus{id: record.long(1), method: record.long(3), call: none, left: none}
	isNew := int32(len(x.calls))
	if x.callOf(f, e) == none {
		return
	}
	c, resumed := &x.calls[f.call], record.operand()&enterResumed != 0
	if !resumed && f.call == isNew {
		c.parent, c.whole, c.evaluated = caller, true, record.operand()&enterEvaluated != 0
	}
	c.ended = none // an iterator goes on
	if c.evaluated {
		return
	}
	x.activations = append(x.activations, activation{e, f.call, caller, resumed})
	if resumed || !x.callsDirectly(caller, c.method) {
		x.opaque = append(x.opaque, e)
	}
}

// callsDirectly reports whether a caller's present statement names a method, so that no library code lies between them.
func (x *indexer) callsDirectly(caller int32, callee *method) bool {
	if caller == none || x.lastStep[caller] == none {
		return caller != none && len(x.calls[caller].method.Statements) == 0
	}
	for _, named := range x.calls[caller].method.Statements[x.lastStep[caller]].Calls {
		if named.Own && named.Name == callee.Name {
			return true
		}
	}
	return false
}

// add enters a record in the lists that it belongs to, and reports whether it is an event.
func (x *indexer) add(f *focus, record words, e int32) bool {
	c, operand := &x.calls[f.call], record.operand()
	switch kind := record.kind(); kind {
	case recordStep:
		if c.evaluated || operand >= len(c.method.Statements) {
			return false
		}
		x.steps, x.lastStep[f.call] = append(x.steps, e), int32(operand)
	case recordStore:
		if operand >= len(c.method.Sites) || uint(c.method.Sites[operand].Variable) >= uint(len(c.method.Variables)) {
			return false
		}
		x.stores = append(x.stores, e)
	case recordField, recordElement:
		if operand >= len(c.method.Sites) {
			return false
		}
		field := c.method.Sites[operand].Field
		if kind == recordElement {
			x.addToCell(cell{object: record.at(1), index: int32(record.at(2))}, e)
		} else if record.at(1) == 0 {
			x.statics[field] = append(x.statics[field], e)
		} else {
			x.addToCell(cell{object: record.at(1), field: field}, e)
		}
	case recordElementSeen:
		x.addToCell(cell{object: record.at(1), index: int32(record.at(2))}, e)
	case recordSnapshot, recordSame, recordLent:
		x.addToObject(record, e)
	case recordExit:
		if f.left = f.call; !c.method.Async {
			c.ended, c.failed = e, operand == 1
		}
	case recordDone:
		c.ended = e
	case recordOpaque, recordThrow:
		if c.evaluated {
			return false
		}
		if x.opaque = append(x.opaque, e); kind == recordThrow {
			x.throws = append(x.throws, e)
		}
	case recordRequest:
		x.requests[f.call], _ = x.decode(record.from(1).first()).(string)
		return false
	}
	return true
}

func (x *indexer) addToCell(c cell, e int32) { x.cells[c] = append(x.cells[c], e) }

func (x *indexer) addToObject(record words, e int32) {
	h := x.objects[record.at(1)]
	if h == nil {
		h = &history{escaped: none}
		x.objects[record.at(1)] = h
	}
	switch index := int32(record.at(2)); {
	case record.kind() != recordLent:
		h.looks = append(h.looks, e)
	case index != none:
		x.addToCell(cell{object: record.at(1), index: index}, e)
	default:
		if h.lent = append(h.lent, e); record.operand() == 1 && h.escaped == none {
			h.escaped = e
		}
	}
	if record.kind() == recordSnapshot {
		x.states[record.long(2)] = e
	}
}

func (x *indexer) buildGroups() {
	r, calls := x.Recording, len(x.calls)
	r.passes = group(x.steps, int(x.statements), func(e int32) int32 { return r.methodOf(e).first + int32(r.record(e).operand()) })
	bySlot := group(x.stores, x.slots, r.slotOf)
	r.ofCall = group(append(x.steps, bySlot.items...), calls, func(e int32) int32 { return r.events[e].call })
	numbers := make([]int32, len(r.activations))
	for i := range numbers {
		numbers[i] = int32(i)
	}
	r.entered = group(numbers, calls, func(a int32) int32 { return r.activations[a].call })
	r.called = group(numbers, calls, func(a int32) int32 { return r.activations[a].caller })
}

func (r *Recording) recordAt(at uint32) words {
	return r.tape.chunks[at/chunkSize].records[at%chunkSize:]
}

func (r *Recording) record(e int32) words { return r.recordAt(r.events[e].at) }

func (r *Recording) methodOf(e int32) *method { return r.calls[r.events[e].call].method }

func (r *Recording) siteOf(e int32) site { return r.methodOf(e).Sites[r.record(e).operand()] }

// slotOf gives 0 for a step, and one more than the variable's number for a store.
func (r *Recording) slotOf(e int32) int32 {
	if r.record(e).kind() == recordStep {
		return 0
	}
	return int32(r.siteOf(e).Variable) + 1
}

func (r *Recording) slot(c, slot int32) []int32 {
	events := r.ofCall.of(c)
	compare := func(e, wanted int32) int { return cmp.Compare(r.slotOf(e), wanted) }
	from, _ := slices.BinarySearchFunc(events, slot, compare)
	to, _ := slices.BinarySearchFunc(events, slot+1, compare)
	return events[from:to]
}

func (r *Recording) steps(c int32) []int32 { return r.slot(c, 0) }

// Events counts what is recorded.
func (r *Recording) Events() int { return len(r.events) }

// Sources lists the files that the program was built from.
func (r *Recording) Sources() []Source { return r.sources }

// Tape gives what the recording was made from, for saving.
func (r *Recording) Tape() *Tape { return r.tape }

// HasLostStart reports whether the ring has dropped the start of the run.
func (r *Recording) HasLostStart() bool { return r.tape.about.After > 0 }

// Gaps says in sentences which parts of the run are missing. It is empty if the whole run is there.
func (r *Recording) Gaps() (gaps []string) {
	about := r.tape.about
	if r.HasLostStart() {
		gaps = append(gaps, "The ring was full, so the start of the run has been dropped.")
	}
	if about.Overflowed {
		gaps = append(gaps, "The ring had no room for all the threads, so the recording ends early: raise recorder.megabytes.")
	}
	if about.Cut {
		gaps = append(gaps, "The file is damaged or cut short, so the recording ends early.")
	}
	return gaps
}
