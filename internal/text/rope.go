package text

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// leafSize limits how many bytes a keystroke copies and a lookup scans.
const leafSize = 1024

// extent measures a piece of text.
type extent struct{ bytes, breaks, units int }

func (a extent) plus(b extent) extent {
	return extent{a.bytes + b.bytes, a.breaks + b.breaks, a.units + b.units}
}

func measure(s string) extent {
	breaks := strings.Count(s, "\n")
	if returns := strings.Count(s, "\r"); returns > 0 {
		breaks += returns - strings.Count(s, "\r\n")
	}
	return extent{len(s), breaks, Units(s)}
}

// Units counts the UTF-16 units of s. An invalid byte counts as one.
func Units(s string) (units int) {
	for _, r := range s {
		units++
		if r >= utf8.RuneSelf && utf16.RuneLen(r) == 2 {
			units++
		}
	}
	return units
}

// node is a part of an immutable AVL tree of text, and nil is the empty tree. No leaf ends inside a rune or a "\r\n",
// so each leaf can be measured by itself.
type node struct {
	extent
	height      int // 0 for a leaf
	left, right *node
	leaf        string
}

func build(s string) *node {
	if s == "" {
		return nil
	}
	if len(s) <= leafSize {
		return &node{extent: measure(s), leaf: s}
	}
	middle := len(s) / 2
	for back := range utf8.UTFMax {
		if utf8.RuneStart(s[middle-back]) {
			middle -= back
			break
		}
	}
	if s[middle-1:middle+1] == "\r\n" {
		middle--
	}
	return join(build(s[:middle]), build(s[middle:]))
}

func pair(left, right *node) *node {
	return &node{extent: left.plus(right.extent), height: max(left.height, right.height) + 1, left: left, right: right}
}

func join(left, right *node) *node {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	case left.height > right.height+1:
		return balance(left.left, join(left.right, right))
	case right.height > left.height+1:
		return balance(join(left, right.left), right.right)
	}
	return pair(left, right)
}

// balance joins two trees whose heights differ by at most two.
func balance(l, r *node) *node {
	switch {
	case l.height > r.height+1 && l.left.height >= l.right.height:
		return pair(l.left, pair(l.right, r))
	case l.height > r.height+1:
		return pair(pair(l.left, l.right.left), pair(l.right.right, r))
	case r.height > l.height+1 && r.right.height >= r.left.height:
		return pair(pair(l, r.left), r.right)
	case r.height > l.height+1:
		return pair(pair(l, r.left.left), pair(r.left.right, r.right))
	}
	return pair(l, r)
}

// split cuts the tree at an offset that lies between two leaves.
func (n *node) split(offset int) (before, after *node) {
	switch {
	case offset == 0:
		return nil, n
	case offset == n.bytes:
		return n, nil
	case offset <= n.left.bytes:
		before, after = n.left.split(offset)
		return before, join(after, n.right)
	}
	before, after = n.right.split(offset - n.left.bytes)
	return join(n.left, before), after
}

// seek returns the first leaf whose end satisfies reached, or else the last leaf. It also returns the extent of all the
// text before that leaf.
func (n *node) seek(reached func(end extent) bool) (leaf string, before extent) {
	if n == nil {
		return "", before
	}
	for n.height > 0 {
		if end := before.plus(n.left.extent); reached(end) {
			n = n.left
		} else {
			n, before = n.right, end
		}
	}
	return n.leaf, before
}

func (n *node) leafAt(offset int) (string, extent) {
	return n.seek(func(end extent) bool { return end.bytes > offset })
}

func (n *node) each(start, end int, yield func(string) bool) bool {
	if n == nil || end <= 0 || start >= n.bytes {
		return true
	}
	if n.height == 0 {
		return yield(n.leaf[max(start, 0):min(end, n.bytes)])
	}
	return n.left.each(start, end, yield) && n.right.each(start-n.left.bytes, end-n.left.bytes, yield)
}
