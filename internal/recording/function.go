package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	typeArguments = regexp.MustCompile(`<[^<>]*>`)
	// parameterName matches the name behind a parameter's type, but not a type argument, which follows a comma.
	parameterName = regexp.MustCompile(`([^,]) [\pL_][\pL\pN_]*(,|$)`)
	qualifiedName = regexp.MustCompile(`[\pL_][\pL\pN_.]*`)
	keywords      = map[string]string{
		"Boolean": "bool", "Byte": "byte", "SByte": "sbyte", "Char": "char", "Decimal": "decimal", "Double": "double", "Single": "float",
		"Int16": "short", "UInt16": "ushort", "Int32": "int", "UInt32": "uint", "Int64": "long", "UInt64": "ulong",
		"IntPtr": "nint", "UIntPtr": "nuint", "Object": "object", "String": "string",
	}
)

// Entry finds the first statement of each method that a function breakpoint means. The name is Method, Type.Method or
// Namespace.Type.Method, with or without the types of the parameters.
func (r *Recording) Entry(function string) (Place, error) {
	name, types, hasTypes := strings.Cut(strings.ReplaceAll(function, " ", ""), "(")
	for typeArguments.MatchString(name) { // from the innermost outwards
		name = typeArguments.ReplaceAllString(name, "")
	}
	var place Place
	for _, m := range r.methods {
		title, parameters, _ := strings.Cut(m.Title, "(")
		isNamed := slices.ContainsFunc(m.names(title), func(own string) bool { return strings.HasSuffix("."+own, "."+name) })
		if len(m.Statements) == 0 || !isNamed {
			continue
		}
		ownTypes := parameterName.ReplaceAllString(strings.TrimSuffix(parameters, ")"), "$1$2")
		if !hasTypes || shortTypes(ownTypes) == shortTypes(strings.TrimSuffix(types, ")")) {
			place.statements, place.passes = append(place.statements, m.first), append(place.passes, r.passes.of(m.first)...)
		}
	}
	if place.statements == nil {
		return place, fmt.Errorf("the recorded program has no function %s", function)
	}
	slices.Sort(place.passes)
	return place, nil
}

// names gives the full names by which the debugger knows a method. A constructor and an accessor have two.
func (m *method) names(title string) []string {
	switch {
	case m.Name == ".ctor" || m.Name == ".cctor":
		owner := strings.TrimSuffix(strings.TrimSuffix(title, ".new"), "..cctor")
		return []string{owner + "." + m.Name, owner + "." + lastName(owner)}
	case strings.HasPrefix(m.Name, "get_") || strings.HasPrefix(m.Name, "set_"):
		accessor, property, _ := strings.Cut(m.Name, "_")
		return []string{strings.TrimSuffix(title, property) + m.Name, title + "." + accessor}
	}
	return []string{title}
}

// shortTypes writes a list of types without spaces and namespaces, and with C#'s keywords.
func shortTypes(list string) string {
	return qualifiedName.ReplaceAllStringFunc(strings.ReplaceAll(list, " ", ""), func(name string) string {
		return cmp.Or(keywords[lastName(name)], lastName(name))
	})
}

func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
