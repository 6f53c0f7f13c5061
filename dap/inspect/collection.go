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
	c.Count, c.First = run.count, items[:min(samples, len(items))]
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
}

func itemsOf(ctx context.Context, s *dap.Session, parent dap.Variable) (itemRun, error) {
	if parent.Indexed > 0 {
		return itemRun{parent.Reference, dap.Items, parent.Indexed}, nil
	}
	children, err := s.Variables(ctx, parent.Reference, dap.Page{Count: analysisPage})
	if err != nil {
		return itemRun{}, err
	}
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
		return itemRun{members["_items"].Reference, "", size}, nil
	case items == len(children):
		return itemRun{parent.Reference, "", max(items, parent.Named)}, nil
	case items > 0 || strings.HasSuffix(parent.Value, "Count = 0"):
		return itemRun{parent.Reference, dap.Items, items}, nil
	}
	return itemRun{}, &dap.Error{Code: "not_a_collection", Message: parent.Name + " has members but no items: summarize it as an object, or evaluate it with .ToList() first"}
}

func read(ctx context.Context, s *dap.Session, run itemRun, start, end int) (items []dap.Variable, err error) {
	for ; start < end && err == nil; start += analysisPage {
		var page []dap.Variable
		page, err = s.Variables(ctx, run.reference, dap.Page{Filter: run.filter, Start: start, Count: min(analysisPage, end-start)})
		items = append(items, page...)
	}
	return items, err
}

func statistics(items []dap.Variable) Collection {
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
