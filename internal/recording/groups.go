package recording

import "slices"

// none stands for no event, call or activation.
const none = -1

// groups lists some numbers by a key, in two flat slices, which suits millions of small groups.
type groups struct{ starts, items []int32 }

// group sorts items by a key below keys, and keeps their order within each key. It leaves out those whose key is none.
func group(items []int32, keys int, keyOf func(item int32) int32) groups {
	starts, found := make([]int32, keys+2), make([]int32, len(items))
	for i, item := range items {
		if found[i] = keyOf(item); found[i] != none {
			starts[found[i]+2]++
		}
	}
	for key := 2; key < len(starts); key++ {
		starts[key] += starts[key-1]
	}
	sorted := make([]int32, starts[keys+1])
	for i, key := range found {
		if key != none {
			sorted[starts[key+1]] = items[i]
			starts[key+1]++
		}
	}
	return groups{starts, sorted}
}

func (g groups) of(key int32) []int32 { return g.items[g.starts[key]:g.starts[key+1]] }

// around gives the last of some ordered events that comes before t, and the first that does not.
func around(events []int32, t int32) (before, next int32) {
	before, next = none, none
	i, _ := slices.BinarySearch(events, t)
	if i > 0 {
		before = events[i-1]
	}
	if i < len(events) {
		next = events[i]
	}
	return before, next
}

// anyBetween reports whether one of some ordered events comes after from and before t.
func anyBetween(events []int32, from, t int32) bool {
	before, _ := around(events, t)
	return before != none && before > from
}
