// Package keyed reads JSON and TOML, as people write them, into one kind of tree
// whose values keep their order and lines. It also changes TOML in place.
package keyed

import (
	"slices"
	"strings"
)

// Kind is the type of a value.
type Kind string

// The kinds, worded for messages.
const (
	Null    Kind = "null"
	Boolean Kind = "a boolean"
	Number  Kind = "a number"
	String  Kind = "a string"
	Array   Kind = "an array"
	Object  Kind = "a set of keys"
)

// Value is a value. The zero Value stands for one that is absent.
type Value struct {
	Kind  Kind
	Key   string  // its name in the enclosing object
	Line  int     // where it, or its key, starts
	Text  string  // a string's content, or a number or boolean as written
	Items []Value // an array's elements or an object's members
}

// Get returns an object's member, in any letter case. Of duplicates the last wins.
func (v Value) Get(key string) Value {
	for _, member := range slices.Backward(v.Items) {
		if strings.EqualFold(member.Key, key) {
			return member
		}
	}
	return Value{}
}

// Absent reports whether the value is missing or null.
func (v Value) Absent() bool { return v.Kind == "" || v.Kind == Null }

// lineCounter turns rising offsets into lines in one pass over the text.
type lineCounter struct {
	text         string
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	c.line += strings.Count(c.text[c.offset:offset], "\n")
	c.offset = offset
	return c.line
}
