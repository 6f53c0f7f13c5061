// Package keyed reads JSON and TOML, as people write them, into one kind of tree. The values in the tree keep their
// order and their line numbers. The package also changes TOML in place.
package keyed

import (
	"slices"
	"strings"
)

// Kind is the type of a value.
type Kind string

// The kinds of value. Each constant is worded for use in a message.
const (
	Null    Kind = "null"
	Boolean Kind = "a boolean"
	Number  Kind = "a number"
	String  Kind = "a string"
	Array   Kind = "an array"
	Object  Kind = "a set of keys"
)

// Value is one value of a file. The zero Value stands for a value that is absent.
type Value struct {
	Kind  Kind
	Key   string  // its name in the enclosing object
	Line  int     // the line on which the value, or its key, starts
	Text  string  // a string's content, or a number or boolean as written
	Items []Value // an array's elements or an object's members
}

// Get returns the member of an object that has this key, in any letter case. If the key is repeated, the last one wins.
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

// lineCounter converts a rising series of offsets to lines, in one pass over the text.
type lineCounter struct {
	text         string
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	c.line += strings.Count(c.text[c.offset:offset], "\n")
	c.offset = offset
	return c.line
}
