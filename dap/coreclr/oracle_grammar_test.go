//go:build linux

package coreclr_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rule is one line of the grammar: see testdata/Oracle/grammar.txt.
type rule struct {
	needs         []string
	kind          string
	text          string
	isPlace       bool
	needsCompiler bool
	sampleResult  string
}

// grammar makes C# types, and expressions over them, from a seed.
type grammar struct {
	random       *rand.Rand
	rules        []rule
	Declarations []string
	Locals       []string
	serial       int
}

// onlySimple, among a frame's properties, asks for an expression that the adapter may try to interpret.
const onlySimple = "only simple"

var (
	// compilerSyntax matches most of what the adapter's interpreter leaves to the compiler.
	compilerSyntax = regexp.MustCompile(`[{$^#]\S|[{#]|::|\?\[|>>>|\w\(.*\w:|Money|\.Of\(|ToString|` +
		`\b(ref|base|typeof|sizeof|nameof|checked|as|and|trio|row\d|loose|amount|rows|Tag|point|Secret)\b`)
	holePattern = regexp.MustCompile("`[^`]+`")
	needPattern = regexp.MustCompile(`^\[(\w+)\] `)
	// bracketed matches an innermost pair of brackets, or a string.
	bracketed = regexp.MustCompile(`"[^"]*"|\([^()]*\)|\[[^][]*\]`)

	integers = []string{"sbyte", "byte", "short", "ushort", "char", "int", "uint", "long", "ulong"}
	numbers  = append(slices.Clone(integers), "float", "double", "decimal")
)

func newGrammar(seed uint64, fixed string) *grammar {
	g := &grammar{random: rand.New(rand.NewPCG(seed, 17))}
	for line := range strings.Lines(fixed) {
		g.read(strings.TrimSpace(line))
	}
	g.addNumbers()
	g.addStructs()
	g.addClasses()
	g.addOverloads()
	return g
}

func (g *grammar) read(line string) {
	var r rule
	for match := needPattern.FindStringSubmatch(line); match != nil; match = needPattern.FindStringSubmatch(line) {
		r.needs, line = append(r.needs, match[1]), line[len(match[0]):]
	}
	r.kind, r.text, _ = strings.Cut(line, " ")
	switch r.kind {
	case "", "#":
		return
	case "local":
		g.Locals = append(g.Locals, r.text)
		return
	case "place":
		r.isPlace = true
		r.kind, r.text, _ = strings.Cut(r.text, " ")
	case "sample":
		end := strings.LastIndex(r.text, " => ")
		r.text, r.sampleResult = r.text[:end], r.text[end+len(" => "):]
	}
	r.needsCompiler = compilerSyntax.MatchString(r.text)
	g.rules = append(g.rules, r)
}

func (g *grammar) add(format string, arguments ...any) { g.read(fmt.Sprintf(format, arguments...)) }

func (g *grammar) declare(format string, arguments ...any) {
	g.Declarations = append(g.Declarations, fmt.Sprintf(format, arguments...))
}

func (g *grammar) unique() int {
	g.serial++
	return g.serial
}

func pick[T any](g *grammar, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// literal is a constant of a type, often one at the edge of its range.
func (g *grammar) literal(kind string) string {
	switch kind {
	case "bool":
		return pick(g, "true", "false")
	case "string":
		return pick(g, `"aft"`, `"bow"`, `""`)
	case "char":
		return pick(g, "'a'", "'Z'", "'7'")
	case "float", "double", "decimal":
		return fmt.Sprintf("(%s)%.3f", kind, g.random.Float64()*pick(g, 1.0, 300, 1e6))
	}
	return pick(g, kind+".MaxValue", kind+".MinValue", fmt.Sprintf("(%s)%d", kind, g.random.IntN(8)),
		fmt.Sprintf("(%s)%d", kind, g.random.IntN(128)))
}

// promoted is the type of a binary operator's result, or "" if C# has no operator for the pair.
func promoted(a, b string) string {
	either := func(kinds ...string) bool { return slices.Contains(kinds, a) || slices.Contains(kinds, b) }
	signed := either("sbyte", "short", "int", "long")
	switch {
	case either("decimal") && either("float", "double"):
		return ""
	case either("decimal"):
		return "decimal"
	case either("double"):
		return "double"
	case either("float"):
		return "float"
	case either("ulong") && signed:
		return ""
	case either("ulong"):
		return "ulong"
	case either("long") || either("uint") && signed:
		return "long"
	case either("uint"):
		return "uint"
	}
	return "int"
}

func (g *grammar) addNumbers() {
	for _, a := range numbers {
		g.add("local %s a_%s = %s;", a, a, g.literal(a))
		g.add("place %s a_%s", a, a)
		g.add("number `%s`", a)
		g.add("%s `%s` %s %d", promoted(a, a), a, pick(g, "+", "-", "*", "/", "%"), 1+g.random.IntN(9))
		if a != "ulong" {
			g.add("%s -`%s`", strings.Replace(promoted(a, a), "uint", "long", 1), a)
		}
		if slices.Contains(integers, a) {
			g.add("%s ~`%s`", promoted(a, a), a)
			g.add("%s `%s` %s `int`", promoted(a, a), a, pick(g, "<<", ">>", ">>>"))
		}
		for range 3 {
			b := pick(g, numbers...)
			g.add("%s (%s)`%s`", a, a, b)
			result, symbols := promoted(a, b), []string{"+", "-", "*", "/", "%"}
			if slices.Contains(integers, result) {
				symbols = append(symbols, "&", "|", "^")
			}
			if result != "" {
				g.add("%s `%s` %s `%s`", result, a, pick(g, symbols...), b)
				g.add("bool `%s` %s `%s`", a, pick(g, "<", "<=", ">", ">=", "==", "!="), b)
			}
		}
	}
}

// addStructs makes structs of many sizes and layouts, which nest, and inline arrays of them.
func (g *grammar) addStructs() {
	// The runtime treats the sizes that fit a register without being a power of two differently, so each is always there.
	shapes := [][]string{{"byte", "byte", "byte"}, {"int", "byte"}, {"short", "short", "short"}, {"int", "short", "byte"}}
	kinds := append(slices.Clone(numbers), "bool", "string")
	values := map[string]string{}
	for i := range 9 {
		name, layout := fmt.Sprint("S", i), "LayoutKind.Sequential, Pack = 1"
		fields := make([]string, 1+g.random.IntN(4))
		for f := range fields {
			fields[f] = pick(g, kinds...)
		}
		if i < len(shapes) {
			fields = shapes[i]
		} else {
			layout = pick(g, layout, "LayoutKind.Sequential", "LayoutKind.Auto", "LayoutKind.Explicit")
		}
		values[name] = g.addStruct(name, layout, fields, values)
		kinds = append(kinds, name)
	}
	for i := range 3 {
		item, length := pick(g, kinds...), 2+g.random.IntN(4)
		g.declare("[InlineArray(%d)] public struct A%d { private %s _first; }", length, i, item)
		g.add("local var row%d = new A%d(); for (int i = 0; i < %d; i++) row%d[i] = %s;", i, i, length, i, g.valueOf(item, values))
		g.add("place %s row%d[%d]", item, i, length-1)
		g.add("%s row%d[`byte` %% %d]", item, i, length)
	}
}

func (g *grammar) valueOf(kind string, structs map[string]string) string {
	if value, isStruct := structs[kind]; isStruct {
		return value
	}
	return g.literal(kind)
}

// addStruct declares a struct with the rules that use it, and returns an expression that makes one.
func (g *grammar) addStruct(name, layout string, fields []string, structs map[string]string) string {
	variable := strings.ToLower(name)
	var members, values []string
	for f, kind := range fields {
		offset := ""
		if layout == "LayoutKind.Explicit" {
			// Far enough apart for the largest struct that can nest here.
			offset = fmt.Sprintf("[FieldOffset(%d)] ", f*g.largestSize(structs))
		}
		members = append(members, fmt.Sprintf("%spublic %s F%d;", offset, kind, f))
		values = append(values, fmt.Sprintf("F%d = %s", f, g.valueOf(kind, structs)))
		g.add("place %s %s.F%d", kind, variable, f)
		g.add("%s `%s`.F%d", kind, name, f)
		g.add("%s `%s` with { F%d = `%s` }", name, name, f, bounded(kind))
	}
	last := len(fields) - 1
	g.declare("[StructLayout(%s)] public record struct %s { %s public %s Last => F%d; public %s Same() => this; "+
		"public static %s Of(int pad, %s value) => value.F%d; }",
		layout, name, strings.Join(members, " "), fields[last], last, name, fields[last], name, last)
	value := fmt.Sprintf("new %s { %s }", name, strings.Join(values, ", "))
	g.add("local var %s = %s; object boxed%s = %s; List<%s> many%s = [%s];", variable, value, name, variable, name, name, variable)
	g.add("place %s %s", name, variable)
	g.add("%s `%s`.Same()", name, name)
	g.add("%s (%s)boxed%s", name, name, name)
	g.add("%s many%s[0]", name, name)
	g.add("%s `%s`.Last", fields[last], name)
	g.add("%s %s.Of(1, `%s`)", fields[last], name, name)
	g.add("%s list.Select(n# => %s.F%d).First()", fields[last], variable, last)
	g.add("bool `%s` == `%s`", name, name)
	g.add("result `%s`.Equals(boxed%s)", name, name)
	if !slices.ContainsFunc(fields, func(kind string) bool { return kind == "char" || structs[kind] != "" }) {
		g.add("result `%s`.ToString()", name)
	}
	return value
}

func (g *grammar) largestSize(structs map[string]string) int {
	return 16 << (2 * max(len(structs)-4, 0))
}

// bounded is the kind of expression to store in a place. Strings that were made from each other would grow without end.
func bounded(kind string) string { return strings.Replace(kind, "string", "brief", 1) }

// addClasses makes chains of classes in which each level overrides, hides or reimplements the members of an interface.
func (g *grammar) addClasses() {
	g.add("brief pump.Fuel")
	g.add("brief `int`.ToString()")
	for chain := range 4 {
		contract := fmt.Sprint("I", chain)
		hasDefault := g.random.IntN(2) == 0
		zone := "int Zone { get; }"
		if hasDefault {
			zone = fmt.Sprintf("int Zone => %d;", g.unique())
		}
		g.declare("public interface %s { %s }", contract, zone)
		inherited, nearest, visible := "object", "", false
		for level := range 3 {
			name := fmt.Sprintf("C%d_%d", chain, level)
			lists := level == 0 || g.random.IntN(3) == 0
			choices := []string{"", "public new", "public new virtual", "private new"}
			if nearest == "virtual" {
				choices = append(choices, "public override", "public override")
			}
			modifiers, members := pick(g, choices...), ""
			isPublic := strings.HasPrefix(modifiers, "public")
			if modifiers != "" {
				members = fmt.Sprintf("%s int Zone => %d; ", modifiers, g.unique())
			}
			if isPublic {
				nearest, visible = "virtual", true
			}
			if modifiers == "public new" {
				nearest = "final"
			}
			if lists && (g.random.IntN(3) == 0 || level == 0 && !isPublic && !hasDefault) {
				members += fmt.Sprintf("int %s.Zone => %d;", contract, g.unique())
			}
			if lists {
				inherited += ", " + contract
			}
			g.declare("public class %s : %s { %s }", name, inherited, members)
			g.addInstances(name, fmt.Sprintf("C%d_%d", chain, level+g.random.IntN(3-level)), contract, visible)
			inherited = name
		}
	}
}

func (g *grammar) addInstances(declared, actual, contract string, hasPublicZone bool) {
	variable := strings.ToLower(declared)
	g.add("local %s %s = %s;", declared, variable, pick(g, "new "+actual+"()", "new "+actual+"()", "Proxies.Of<"+actual+">()"))
	g.add("int ((%s)%s).Zone", contract, variable)
	g.add("bool %s is %s", variable, pick(g, "IProxy", actual[:len(actual)-1]+"2"))
	if hasPublicZone {
		g.add("int %s.Zone", variable)
	}
}

// addOverloads makes methods that differ in a parameter's type, in the class that declares them, and in who may call them.
func (g *grammar) addOverloads() {
	var members [2]string
	for method := range 4 {
		members[0] += fmt.Sprintf("public string M%d(object value) => \"object\"; ", method)
		// Any of these is better or worse than each of the others, so no call is ambiguous.
		for _, kind := range []string{"short", "int", "long", "double"} {
			if g.random.IntN(3) > 0 {
				members[g.random.IntN(2)] += fmt.Sprintf("%s string M%d(%s value) => \"%s %d\"; ",
					pick(g, "public", "internal", "private", "protected"), method, kind, kind, g.unique())
			}
		}
		g.add("string picker.M%d(`number`)", method)
		g.add("string picker.M%d(%s)", method, pick(g, "plain", "Small", "Small + 1", "Limit", "1"))
	}
	g.declare("public class PickerBase { %s } public class Picker : PickerBase { %s }", members[0], members[1])
	g.add("local var picker = new Picker();")
}

// usable is the rules of a kind that apply in a frame with these properties.
func (g *grammar) usable(has []string, wanted func(rule) bool) (rules []rule) {
	for _, r := range g.rules {
		if wanted(r) && !slices.ContainsFunc(r.needs, func(need string) bool { return !slices.Contains(has, need) }) {
			rules = append(rules, r)
		}
	}
	return rules
}

// expression makes one of a kind. Below the given depth it uses a rule with no holes, if the kind has any.
func (g *grammar) expression(has []string, kind string, depth int) string {
	rules := g.usable(has, func(r rule) bool { return r.kind == kind })
	if depth <= 0 {
		rules = preferring(rules, func(r rule) bool { return !strings.Contains(r.text, "`") })
	}
	if slices.Contains(has, onlySimple) {
		rules = preferring(rules, func(r rule) bool { return !r.needsCompiler })
	}
	text := strings.ReplaceAll(pick(g, rules...).text, "#", strconv.Itoa(g.unique()))
	if holePattern.FindString(text) == text {
		return g.expression(has, strings.Trim(text, "`"), depth)
	}
	return holePattern.ReplaceAllStringFunc(text, func(hole string) string {
		return asOperand(g.expression(has, strings.Trim(hole, "`"), depth-1-g.random.IntN(2)))
	})
}

// preferring keeps the rules that pass a test, unless none does.
func preferring(rules []rule, wanted func(rule) bool) []rule {
	if !slices.ContainsFunc(rules, wanted) {
		return rules
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return !wanted(r) })
}

// asOperand puts an expression in parentheses, unless it is a chain of names, calls and indexes.
func asOperand(text string) string {
	outer := text
	for bracketed.MatchString(outer) {
		outer = bracketed.ReplaceAllString(outer, "")
	}
	if strings.ContainsAny(outer, " -~!?:") || text[0] == '(' {
		return "(" + text + ")"
	}
	return text
}
