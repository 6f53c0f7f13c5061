// Package inspect sums up the values of a paused program: collections, objects, and what changed between two stops.
package inspect

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"flightdeck/dap"
)

const (
	// maxAnalysed limits the time that the statistics of a huge collection take.
	maxAnalysed = 10_000
	// analysisPage is the largest number of items that adapters return in one answer.
	analysisPage = 1000
)

// Collection holds the statistics of a collection.
type Collection struct {
	Count int
	// GoesOn means that the collection is a lazy sequence which was enumerated only as far as Count.
	GoesOn bool
	// Analysed is the number of items, counted from the first, that the figures below cover.
	Analysed          int
	Nulls, Duplicates int
	// Numbers counts the items that are finite numbers. Min, Max and Sum cover only those items.
	Numbers       int
	Min, Max, Sum float64
	First, Last   []dap.Variable
}

// Analyse reads a collection, with samples from both its ends.
func Analyse(ctx context.Context, s *dap.Session, reference, samples int) (Collection, error) {
	parent, err := s.Parent(reference)
	if err != nil {
		return Collection{}, err
	}
	run, err := itemsOf(ctx, s, parent)
	if err != nil {
		return Collection{}, err
	}
	items, err := read(ctx, s, run, 0, min(run.count, maxAnalysed))
	c := statistics(items)
	c.Count, c.GoesOn, c.First = run.count, run.goesOn, items[:min(samples, len(items))]
	if err == nil && run.count > samples {
		c.Last, err = read(ctx, s, run, run.count-samples, run.count)
	}
	return c, err
}

// itemRun says which children of a value are the items of a collection.
type itemRun struct {
	reference int
	filter    string
	count     int
	goesOn    bool
}

func itemsOf(ctx context.Context, s *dap.Session, parent dap.Variable) (itemRun, error) {
	var children []dap.Variable
	var err error
	if parent.Indexed == 0 {
		children, err = s.Variables(ctx, parent.Reference, dap.Page{Count: analysisPage + 1})
		if err != nil {
			return itemRun{}, err
		}
		// The adapter may learn a collection's size only when the collection is opened.
		parent, err = s.Parent(parent.Reference)
		if err != nil {
			return itemRun{}, err
		}
	}
	if parent.Indexed > 0 {
		members, err := s.Variables(ctx, parent.Reference, dap.Page{Filter: dap.Members})
		isCut := slices.ContainsFunc(members, func(member dap.Variable) bool { return member.Name == "[Cut]" })
		return itemRun{parent.Reference, dap.Items, parent.Indexed, isCut}, err
	}
	if len(children) > analysisPage && parent.Named == 0 {
		children, err = s.Variables(ctx, parent.Reference, dap.Page{})
		if err != nil {
			return itemRun{}, err
		}
	}
	return itemsAmong(ctx, s, parent, children)
}

// itemsAmong finds the items of a value that has not said how many it has.
func itemsAmong(ctx context.Context, s *dap.Session, parent dap.Variable, children []dap.Variable) (itemRun, error) {
	members, items := map[string]dap.Variable{}, 0
	for _, child := range children {
		members[child.Name] = child
		if child.IsItem() {
			items++
		}
	}
	size, sizeErr := strconv.Atoi(members["_size"].Value)
	switch {
	case sizeErr == nil && members["_items"].Name != "": // netcoredbg shows a List<T> as its fields
		return itemRun{reference: members["_items"].Reference, count: size}, nil
	case items == len(children):
		return itemRun{reference: parent.Reference, count: max(items, parent.Named)}, nil
	case items > 0 || strings.HasSuffix(parent.Value, "Count = 0"):
		return itemRun{reference: parent.Reference, filter: dap.Items, count: items}, nil
	case members["Results View"].Reference != 0:
		return itemsOf(ctx, s, members["Results View"])
	}
	return itemRun{}, &dap.Error{
		Code:    "not_a_collection",
		Message: parent.Name + " has members but no items: summarize it as an object, or evaluate it with .ToList() first",
	}
}

func read(ctx context.Context, s *dap.Session, run itemRun, start, end int) (items []dap.Variable, err error) {
	for ; start < end && err == nil; start += analysisPage {
		var page []dap.Variable
		page, err = s.Variables(ctx, run.reference, dap.Page{Filter: run.filter, Start: start, Count: min(analysisPage, end-start)})
		items = append(items, page...)
	}
	return items, err
}

// identityOf gives a key that two items share only if they are equal. The key is empty if an item's text cannot show equality.
func identityOf(item dap.Variable) string {
	hasNoText := item.Value == "{"+item.Type+"}" || strings.HasPrefix(item.Value, "{ ") && !strings.Contains(item.Type, "Anonymous")
	isCut := strings.HasSuffix(item.Value, "...") || strings.HasSuffix(item.Value, "... }")
	if (hasNoText || strings.HasPrefix(item.Value, "Count = ")) && item.Address != "" || isCut {
		return item.Address
	}
	return item.Value
}

func statistics(items []dap.Variable) Collection {
	c, seen := Collection{Analysed: len(items), Min: math.Inf(1), Max: math.Inf(-1)}, map[string]bool{}
	for _, item := range items {
		identity := identityOf(item)
		if seen[identity] && identity != "" {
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
