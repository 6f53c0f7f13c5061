package recording

import (
	"math"
	"slices"
	"strings"
)

// localConstant is a constant that a method declares. It is in scope in a Span of a File, and so in the lambdas there too.
type localConstant struct {
	// Key is that of its type. Literal is C#, and for an enum it is the number. It is empty if C# has no such literal.
	Name, Type, Key, Literal string
	File                     int
	Span                     [4]int

	// x is the literal's value.
	x any
}

// constantsByFile reads the constants' literals, and puts outer constants before inner ones.
func constantsByFile(all []localConstant) map[int][]localConstant {
	slices.SortStableFunc(all, func(a, b localConstant) int { return slices.Compare(a.Span[:2], b.Span[:2]) })
	byFile := map[int][]localConstant{}
	for _, c := range all {
		c.x = notRecorded
		if v, known := constantOf(c.Literal); known {
			c.x = v.x
		}
		byFile[c.File] = append(byFile[c.File], c)
	}
	return byFile
}

// withConstants adds to the frame's variables the constants that are in scope, unless a nearer name hides them.
func (f Frame) withConstants(variables []Variable) []Variable {
	m := f.past.calls[f.call].method
	here, count := m.Statements[f.statement], len(variables)
	for _, c := range m.constants[here.File] {
		if slices.Compare(here.Span[:2], c.Span[:2]) < 0 || slices.Compare(here.Span[2:], c.Span[2:]) > 0 {
			continue
		}
		variable := Variable{Name: c.Name, Expression: c.Name, Value: Value{x: f.past.valueOfConstant(c), declared: c.Type}}
		switch at := slices.IndexFunc(variables, func(known Variable) bool { return known.Name == c.Name }); {
		case at < 0:
			variables = append(variables, variable)
		case at >= count: // the constants go from the outermost inwards
			variables[at] = variable
		}
	}
	return variables
}

func (r *Recording) valueOfConstant(c localConstant) any {
	bits, isWhole := bitsOf(c.x)
	switch {
	case !isWhole || slices.Contains([]string{"char", "uint", "long", "ulong"}, c.Type):
		return c.x
	case c.Type == "int":
		return int32(bits)
	case c.Type == "sbyte":
		return int8(bits)
	case c.Type == "byte":
		return uint8(bits)
	case c.Type == "short":
		return int16(bits)
	case c.Type == "ushort":
		return uint16(bits)
	}
	// An enum's names are in the recording only if the run has had a value of it.
	for _, of := range r.shapes {
		if of.key == c.Key {
			return enumMember{of, bits}
		}
	}
	return notRecorded
}

func constantOf(text string) (Value, bool) {
	if text == "-9223372036854775808L" { // its digits alone are no long
		return Value{x: int64(math.MinInt64)}, true
	}
	digits, isNegative := strings.CutPrefix(text, "-")
	e, err := Parse(digits)
	if err != nil || e.op != "literal" {
		return Value{}, false
	} else if !isNegative {
		return Value{x: e.literal}, true
	}
	x, err := negate("-", e.literal)
	return Value{x: x}, err == nil
}
