package dap

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxAnalysed bounds the time that the statistics of a huge collection take.
	maxAnalysed = 10_000
	// analysisPage is as many items as adapters give in one answer.
	analysisPage = 1000
)

// Collection is the statistics of a collection.
type Collection struct {
	Count int
	// Analysed is how many items, from the first, the figures below cover.
	Analysed          int
	Nulls, Duplicates int
	// Numbers is how many items are finite numbers; Min, Max and Sum are of those.
	Numbers       int
	Min, Max, Sum float64
	First, Last   []Variable
}

// Analyse reads a collection, with samples from both its ends.
func (s *Session) Analyse(ctx context.Context, reference, samples int) (Collection, error) {
	parent, err := s.Parent(reference)
	if err != nil {
		return Collection{}, err
	}
	run, err := s.itemsOf(ctx, parent)
	if err != nil {
		return Collection{}, err
	}
	items, err := s.read(ctx, run, 0, min(run.count, maxAnalysed))
	c := statistics(items)
	c.Count, c.First = run.count, items[:min(samples, len(items))]
	if err == nil && run.count > samples {
		c.Last, err = s.read(ctx, run, run.count-samples, run.count)
	}
	return c, err
}

// itemRun is the children of a value that are a collection's items.
type itemRun struct {
	reference int
	filter    string
	count     int
}

func (s *Session) itemsOf(ctx context.Context, parent Variable) (itemRun, error) {
	if parent.Indexed > 0 {
		return itemRun{parent.Reference, Items, parent.Indexed}, nil
	}
	children, err := s.Variables(ctx, parent.Reference, Page{Count: analysisPage})
	if err != nil {
		return itemRun{}, err
	}
	members, items := map[string]Variable{}, 0
	for _, child := range children {
		if members[child.Name] = child; isItem(child.Name) {
			items++
		}
	}
	size, sizeErr := strconv.Atoi(members["_size"].Value)
	switch {
	case sizeErr == nil && members["_items"].Name != "": // netcoredbg shows a List<T> as its fields
		return itemRun{members["_items"].Reference, "", size}, nil
	case items == len(children):
		return itemRun{parent.Reference, "", max(items, parent.Named)}, nil
	case items > 0 || strings.HasSuffix(parent.Value, "Count = 0"):
		return itemRun{parent.Reference, Items, items}, nil
	}
	return itemRun{}, failf("not_a_collection", "%s has members but no items: summarize it as an object, or evaluate it with .ToList() first", parent.Name)
}

func (s *Session) read(ctx context.Context, run itemRun, start, end int) (items []Variable, err error) {
	for ; start < end && err == nil; start += analysisPage {
		var page []Variable
		page, err = s.Variables(ctx, run.reference, Page{run.filter, start, min(analysisPage, end-start)})
		items = append(items, page...)
	}
	return items, err
}

func statistics(items []Variable) Collection {
	c, seen := Collection{Analysed: len(items), Min: math.Inf(1), Max: math.Inf(-1)}, map[string]bool{}
	for _, item := range items {
		identity := item.Value
		if onlyItsType := item.Value == "{"+item.Type+"}"; onlyItsType && item.Address != "" {
			identity = item.Address
		}
		if seen[identity] {
			c.Duplicates++
		}
		seen[identity] = true
		if slices.Contains([]string{"null", "nil", "None", "Nothing"}, item.Value) {
			c.Nulls++
		}
		if n, err := strconv.ParseFloat(item.Value, 64); err == nil && !math.IsNaN(n) && !math.IsInf(c.Sum+n, 0) {
			c.Numbers, c.Min, c.Max, c.Sum = c.Numbers+1, min(c.Min, n), max(c.Max, n), c.Sum+n
		}
	}
	return c
}

// Property is a member of an object, or of one of its members.
type Property struct {
	Variable
	Path string
	// Circular means that it is an object which it is itself a part of.
	Circular bool

	parent   *Property
	depth    int
	children []*Property
}

// Summarize lists an object's members and, to so many levels below them, theirs.
// When there are more than limit, the deepest are left out, and cut is true.
func (s *Session) Summarize(ctx context.Context, reference, levels, limit int) (properties []Property, cut bool, err error) {
	top, err := s.Parent(reference)
	if err != nil {
		return nil, false, err
	}
	root, count := &Property{Variable: top}, 0
	for queue := []*Property{root}; len(queue) > 0 && !cut; queue = queue[1:] {
		parent := queue[0]
		children, err := s.Variables(ctx, parent.Reference, Page{Count: limit - count + 1})
		if err != nil {
			return nil, false, err
		}
		for _, child := range slices.DeleteFunc(children, Variable.IsView) {
			if cut = count == limit; cut {
				break
			}
			p := &Property{Variable: child, Path: joinPath(parent.Path, child.Name), parent: parent, depth: parent.depth + 1}
			parent.children, p.Circular, count = append(parent.children, p), s.circular(ctx, p), count+1
			if child.Reference != 0 && !p.Circular && p.depth <= levels {
				queue = append(queue, p)
			}
		}
	}
	return root.flatten(nil), cut, nil
}

// IsView reports whether v is another way to look at its parent, rather than a part of it.
func (v Variable) IsView() bool {
	return v.Virtual || v.Name == "Raw View" || v.Name == "Static members"
}

func joinPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

func (p *Property) flatten(list []Property) []Property {
	for _, child := range p.children {
		list = child.flatten(append(list, *child))
	}
	return list
}

// circular goes by addresses and, where the adapter gives none, asks the program.
func (s *Session) circular(ctx context.Context, p *Property) bool {
	for above := p.parent; above != nil && p.Reference != 0; above = above.parent {
		switch {
		case above.Value != p.Value:
		case above.Address != "" && p.Address != "":
			if above.Address == p.Address {
				return true
			}
		case above.Expression != "" && p.Expression != "":
			same, _ := s.Evaluate(ctx, p.Frame, fmt.Sprintf("System.Object.ReferenceEquals(%s, %s)", above.Expression, p.Expression), ForWatch)
			if same.Value == "true" {
				return true
			}
		}
	}
	return false
}
