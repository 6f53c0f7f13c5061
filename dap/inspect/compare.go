package inspect

import (
	"cmp"
	"slices"

	"flightdeck/dap"
)

// Difference is how one list of variables became another. Each of its lists is sorted by name.
type Difference struct {
	Added, Removed []dap.Variable
	Changed        []Alteration
	Unchanged      int
}

// Alteration is a variable whose value or type differs.
type Alteration struct{ Before, After dap.Variable }

// Compare matches variables by name.
func Compare(before, after []dap.Variable) (d Difference) {
	byName := func(a, b dap.Variable) int { return cmp.Compare(a.Name, b.Name) }
	before, after = slices.SortedStableFunc(slices.Values(before), byName),
		slices.SortedStableFunc(slices.Values(after), byName)
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Name < after[0].Name:
			d.Removed, before = append(d.Removed, before[0]), before[1:]
		case len(before) == 0 || after[0].Name < before[0].Name:
			d.Added, after = append(d.Added, after[0]), after[1:]
		default:
			if before[0].Value == after[0].Value && before[0].Type == after[0].Type {
				d.Unchanged++
			} else {
				d.Changed = append(d.Changed, Alteration{before[0], after[0]})
			}
			before, after = before[1:], after[1:]
		}
	}
	return d
}
