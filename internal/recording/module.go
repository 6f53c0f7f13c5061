package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxVariables is the most locals that the runtime allows in a method, with room for arguments and hoisted fields.
const maxVariables = 1 << 18

// module is the weaver's map of one assembly.
type module struct {
	ID        uint32
	Files     []Source
	Methods   []*method
	Types     map[string]*typeMap
	Constants []localConstant
}

type typeMap struct {
	Base, Display       string
	Record, HasEquality bool
	// Members has the properties and then the fields. A property that runs code has no Field.
	Members []struct {
		Name, Field, Type string
		Public            bool
	}
	// Constants are written as C# literals.
	Constants map[string]string
}

type method struct {
	// Name is the name by which it is called, and Title the one in a call stack. Owner is the key of its type.
	Name, Title, Owner string
	Async              bool
	Variables          []variable
	// Statements is empty for a method that has no source of its own.
	Statements []statement
	Sites      []site

	files []Source
	// constants are those of the whole module by file, with outer ones before inner ones.
	constants map[int][]localConstant
	// first is the number of its first statement among those of the whole program.
	first int32
}

type variable struct {
	Name, Type string
	// The variable is in scope in the statements from From up to To.
	From, To int
	// Argument is its position from 1, where an instance is the first. It is 0 for a local.
	Argument int
	// Zero is the code of its value before any write.
	Zero uint32
	// Alias means that it may change through another name. Result means that it holds what the method returns.
	Alias, Result bool
}

type statement struct {
	File int
	Span [4]int
	// Lends lists the variables whose address it passes on.
	Lends []int
	Calls []struct {
		Name      string
		Own       bool
		Arguments [][]path
	}
}

// A path says what a value may have been copied from. The first step is v and a variable's number, s and a static
// field, c and a callee's name, or "await". Each further step is a dot and a member, or a bracket and an index, which is
// a variable or # and a number. An empty path is a value that was computed.
type path []string

const (
	siteWrite = iota
	siteArgument
	siteLook
)

// site is one probe of a value. Field is a type's key, a space and the field's name.
type site struct {
	Kind, Variable int
	Field          string
	From           []path
}

func readModule(text []byte) (*module, error) {
	m := &module{}
	if err := json.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("a map of its probes cannot be read: %w", err)
	}
	for _, t := range m.Types {
		if t == nil {
			return nil, errors.New("a map of its probes has an empty type")
		}
	}
	constants := constantsByFile(m.Constants)
	for _, method := range m.Methods {
		if method == nil || len(method.Variables) > maxVariables ||
			slices.ContainsFunc(method.Statements, func(s statement) bool { return s.File < 0 || s.File >= len(m.Files) }) {
			return nil, errors.New("a map of its probes has a method that cannot be")
		}
		method.files, method.constants = m.Files, constants
	}
	return m, nil
}

// shape is the layout of one type's values, as Hook/Recording/Shape.cs has written it.
type shape struct {
	kind, name, key string
	// fields are keys of types, each with a space and a field's name.
	fields []string
	// label is the name of the type that a System.Type stands for. Each has a shape of its own.
	label string
	// flags and constants describe an enum.
	flags     bool
	constants []constant
}

type constant struct {
	name string
	bits uint64
}

// The kinds of shape that are treated specially.
const (
	kindLibrary, kindEnum, kindSpan, kindString = "Library", "Enum", "Span", "String"
	kindArray, kindList, kindDictionary         = "Array", "List", "Dictionary"
)

func (s *shape) isCollection() bool {
	return slices.Contains([]string{kindArray, kindList, kindDictionary, kindSpan, "Stack", "Queue", "Set"}, s.kind)
}

// field gives the position of the field with a name, or -1. A derived type's field comes before its base's.
func (s *shape) field(name string) int {
	return slices.IndexFunc(s.fields, func(field string) bool { return fieldName(field) == name })
}

func fieldName(field string) string { return field[strings.LastIndexByte(field, ' ')+1:] }

func fieldOwner(field string) string { return field[:max(0, strings.LastIndexByte(field, ' '))] }

// readShapes passes over a line that a crash has cut short. The values of its type are then unknown.
func readShapes(text []byte) map[uint32]*shape {
	shapes := map[uint32]*shape{}
	for line := range strings.Lines(string(text)) {
		line, whole := strings.CutSuffix(line[strings.LastIndexByte(line, 0)+1:], "\n")
		parts := strings.Split(line, "\t")
		id, err := strconv.ParseUint(parts[0], 10, 32)
		if !whole || err != nil || len(parts) < 4 {
			continue
		}
		s := &shape{kind: parts[1], name: parts[2], key: parts[3], fields: parts[4:]}
		if s.kind == kindLibrary && len(s.fields) > 0 {
			s.label, s.fields = s.fields[0], nil
		}
		if s.kind == kindEnum && len(s.fields) >= 2 {
			for _, text := range s.fields[2:] {
				number, name, _ := strings.Cut(text, " ")
				bits, _ := strconv.ParseUint(number, 10, 64)
				s.constants = append(s.constants, constant{name, bits})
			}
			s.flags, s.fields = s.fields[1] == "flags", s.fields[:1]
		}
		shapes[uint32(id)] = s
	}
	return shapes
}
