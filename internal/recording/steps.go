package recording

import "slices"

// Stride says how far a step goes.
type Stride string

// The strides. Each stays with one chain of calls, whichever threads that chain ran on.
const (
	Over Stride = "over"
	Into Stride = "into"
	Out  Stride = "out"
)

// Back gives the moment one step before another, and false at the start of the chain.
func (r *Recording) Back(from Moment, stride Stride) (Moment, bool) {
	return r.back(r.events[from].call, int32(from), r.Thread(from), stride)
}

// BackFromEnd is Back from where a thread stood at the end of the recording. For any other thread it gives the last moment.
func (r *Recording) BackFromEnd(thread int, stride Stride) Moment {
	if c, has := r.running[thread]; has && c != none {
		if m, found := r.back(c, int32(len(r.events)), thread, stride); found {
			return m
		}
	}
	return r.Last()
}

func (r *Recording) back(c, t int32, thread int, stride Stride) (Moment, bool) {
	from := t
	for left := maxFrames; c != none && left > 0; left-- {
		step, _ := around(r.steps(c), t)
		if stride == Into {
			step = r.lastWithin(c, step, t, 0)
		}
		if step != none && stride != Out {
			return Moment(step), true
		}
		if stride == Out && len(r.calls[c].method.Statements) > 0 {
			stride = Over
		}
		// The caller's statement is the one that made the call, though an async caller may have gone on since.
		caller := r.callerOf(c, t-1)
		if began := r.lastOf(r.entered.of(c), t); r.calls[c].method.Async && r.calls[c].whole {
			t = r.calls[c].first
		} else if began != nil {
			t = began.event
		}
		c = caller
	}
	m := r.scan(from, -1, func(e int32) bool { return e < t && r.Thread(Moment(e)) == thread })
	return m, m != none
}

// lastWithin gives the last step before t of the calls that a call has made since its own step, or else that step.
func (r *Recording) lastWithin(c, step, t int32, depth int) int32 {
	found := step
	for _, a := range slices.Backward(r.upTo(r.called.of(c), t)) {
		callee := r.activations[a]
		if callee.event < step || depth > maxNesting {
			break
		}
		if callee.resumed && r.calls[callee.call].method.Async {
			continue // it only happened to be resumed here
		}
		inner, _ := around(r.steps(callee.call), t)
		if inner < callee.event {
			inner = callee.event
		}
		if inner = r.lastWithin(callee.call, inner, t, depth+1); inner != callee.event {
			found = max(found, inner)
			// Of several calls that were awaited together, an earlier one may have finished last.
			if !r.calls[callee.call].method.Async {
				break
			}
		}
	}
	return found
}

// maxNesting bounds recursion over calls, which a damaged recording may have in a circle.
const maxNesting = 20_000

// Forward gives the moment one step after another, and false at the end of the chain.
func (r *Recording) Forward(from Moment, stride Stride) (Moment, bool) {
	c, t := r.events[from].call, int32(from)+1
	for left := maxFrames; c != none && left > 0; left-- {
		_, step := around(r.steps(c), t)
		if stride == Into {
			step = r.firstWithin(c, t, step, 0)
		}
		if step != none && stride != Out {
			return Moment(step), true
		}
		if r.calls[c].ended == none {
			return none, false // the recording ends within this call
		}
		if stride == Out {
			stride = Over
			if r.calls[c].method.Async {
				t = max(t, r.calls[c].ended)
			}
		}
		c = r.callerOf(c, t-1)
	}
	if own := r.calls[r.events[from].call]; stride == Over {
		t = max(t, own.last)
	}
	m := r.scan(t-1, 1, func(e int32) bool { return r.Thread(Moment(e)) == r.Thread(from) })
	return m, m != none
}

// firstWithin gives the first step of the calls that a call makes from t up to its own next step, or else that step.
func (r *Recording) firstWithin(c, t, step int32, depth int) int32 {
	all := r.called.of(c)
	for _, a := range all[len(r.upTo(all, t)):] {
		callee := r.activations[a]
		if step != none && callee.event > step || depth > maxNesting {
			break
		}
		if callee.resumed && r.calls[callee.call].method.Async {
			continue
		}
		_, inner := around(r.steps(callee.call), callee.event)
		if inner = r.firstWithin(callee.call, callee.event+1, inner, depth+1); inner != none && (step == none || inner < step) {
			return inner
		}
	}
	return step
}
