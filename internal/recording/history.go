package recording

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// Place is the statement that a line stands for, as a breakpoint there would bind.
type Place struct {
	Line int
	// passes are the times that it ran, in order.
	passes []int32
	// statements has the numbers of all that start on the line.
	statements []int32
}

// Place finds the first statement that starts on a line, or else the innermost that covers it. With slides, a line
// without a statement stands for the next one that has some.
func (r *Recording) Place(file string, line int, slides bool) (Place, error) {
	type candidate struct {
		rank   [3]int
		span   [4]int
		number int32
	}
	var found []candidate
	resolved, isFile := store.Resolve(file), map[string]bool{}
	for _, source := range r.sources {
		isFile[source.Path] = strings.EqualFold(filepath.Base(source.Path), filepath.Base(file)) && store.Resolve(source.Path) == resolved
	}
	for _, m := range r.methods {
		for i, s := range m.Statements {
			if i == 0 || s.File != m.Statements[i-1].File {
				if !isFile[m.files[s.File].Path] && !slices.ContainsFunc(m.Statements[i:], func(other statement) bool { return other.File != s.File }) {
					break
				}
			}
			c := candidate{span: s.Span, number: m.first + int32(i)}
			switch {
			case !isFile[m.files[s.File].Path]:
				continue
			case s.Span[0] == line:
				c.rank = [3]int{0, 0, s.Span[1]}
			case s.Span[0] < line && line <= s.Span[2]:
				c.rank = [3]int{1, -s.Span[0], -s.Span[1]}
			case s.Span[0] > line && slides:
				c.rank = [3]int{2, s.Span[0], s.Span[1]}
			default:
				continue
			}
			found = append(found, c)
		}
	}
	if len(found) == 0 {
		return Place{}, fmt.Errorf("%s:%d: the recorded program has no statement there", file, line)
	}
	best := slices.MinFunc(found, func(a, b candidate) int { return slices.Compare(a.rank[:], b.rank[:]) })
	place := Place{Line: best.span[0]}
	for _, c := range found {
		if c.rank[0] == best.rank[0] && c.span[0] == best.span[0] {
			place.statements = append(place.statements, c.number)
		}
		// A field's initialiser is in each constructor.
		if c.span == best.span && place.passes == nil {
			place.passes = r.passes.of(c.number)
		} else if c.span == best.span {
			place.passes = slices.Sorted(slices.Values(slices.Concat(place.passes, r.passes.of(c.number))))
		}
	}
	return place, nil
}

// Passes counts the times that the place ran.
func (p Place) Passes() int { return len(p.passes) }

// Pass gives the moment of one pass, counted from 0.
func (p Place) Pass(number int) Moment { return Moment(p.passes[number]) }

// Before counts the passes before a moment.
func (p Place) Before(m Moment) int {
	count, _ := slices.BinarySearch(p.passes, int32(m))
	return count
}

// End is a moment after all others, for Place.Before and Recording.Throws.
func (r *Recording) End() Moment { return Moment(len(r.events)) }

// Throws gives the moments at which exceptions were thrown.
func (r *Recording) Throws() (moments []Moment) {
	for _, e := range r.throws {
		if r.isMoment(e) {
			moments = append(moments, Moment(e))
		}
	}
	return moments
}

// History is a page of the passes of a line.
type History struct {
	// Total counts the passes that meet the condition, and Undecided those for which the recording cannot tell.
	Total, Undecided int
	// Why is the reason for the first undecided pass.
	Why    error
	Passes []Pass
}

// Pass is one run of a line, with the values that were in scope before it ran. Number counts from 1.
type Pass struct {
	Number int
	Moment Moment
	Values []Shown
}

// Shown is a variable as text.
type Shown struct{ Name, Text string }

// rowLength keeps a page of history small.
const rowLength = 200

// History lists count passes of a place from start on, oldest first. The condition may be empty.
func (r *Recording) History(ctx context.Context, place Place, condition string, start, count int) (h History, err error) {
	add := func(number int) {
		pass := Pass{Number: number + 1, Moment: place.Pass(number)}
		frame := r.Top(pass.Moment)
		for _, v := range frame.recorded() {
			pass.Values = append(pass.Values, Shown{v.Name, frame.past.text(v.Value, style{limit: rowLength})})
		}
		h.Passes = append(h.Passes, pass)
	}
	if strings.TrimSpace(condition) == "" {
		h.Total = place.Passes()
		for number := start; number < h.Total && len(h.Passes) < count; number++ {
			add(number)
		}
		return h, nil
	}
	test, err := Parse(condition)
	for number := 0; number < place.Passes() && err == nil; number++ {
		step := place.passes[number]
		switch holds, failure := r.frameAt(step, past{r, step}).Holds(test); {
		case failure != nil:
			h.Undecided, h.Why = h.Undecided+1, cmp.Or(h.Why, failure)
		case holds:
			if h.Total++; h.Total > start && len(h.Passes) < count {
				add(number)
			}
		}
		err = ctx.Err()
	}
	if err == nil && h.Undecided > 0 && h.Undecided == place.Passes() {
		err = h.Why
	}
	if err != nil {
		return h, fmt.Errorf("the condition %s: %w", condition, err)
	}
	return h, nil
}

// Observe gives the texts of some expressions at each pass of a place. It stops with false at the first that is not known.
func (r *Recording) Observe(ctx context.Context, place Place, expressions []string, seen func(values []string)) bool {
	parsed := make([]*Expression, len(expressions))
	for i, text := range expressions {
		var err error
		if parsed[i], err = Parse(text); err != nil {
			return false
		}
	}
	for _, step := range place.passes {
		frame, texts := r.frameAt(step, past{r, step}), make([]string, len(parsed))
		for i, e := range parsed {
			v, err := frame.scope().value(e)
			if err != nil || !v.Known() || ctx.Err() != nil {
				return false
			}
			texts[i] = frame.Text(v)
		}
		seen(texts)
	}
	return true
}
