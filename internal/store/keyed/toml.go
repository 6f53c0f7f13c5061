package keyed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"flightdeck/internal/store"
)

// TOML is a parsed file, with the place of each key so that it can be changed.
type TOML struct {
	Root Value

	file, text string
	spans      []span // in the order in which they start
}

// span is where a table header or a key and its value are written.
type span struct {
	path []string
	keys []extent // where the last len(keys) elements of path are written; the enclosing table supplies the rest
	extent
	value    int  // where the value starts
	header   bool // a [table] line
	enclosed bool // inside an inline table
	inline   bool // its value is an inline table
}

type extent struct{ start, end int }

func extentOf(raw unstable.Range) extent {
	return extent{int(raw.Offset), int(raw.Offset + raw.Length)}
}

// ParseTOML parses UTF-8 text. Its errors are store.Problems in file.
func ParseTOML(file, text string) (*TOML, error) {
	b := &tomlBuilder{TOML: &TOML{file: file, text: text}, lines: lineCounter{text: text, line: 1}}
	root := &branch{Value: Value{Kind: Object, Line: 1}}
	table, path := root, []string(nil)
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for b.fault == nil && parser.NextExpression() {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			b.assign(table, path, expression, 0)
		} else {
			table, path = b.header(root, expression)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok && b.fault == nil {
		b.fault = b.syntaxProblem(syntax.Message, int(parser.Range(syntax.Highlight).Offset))
	}
	if b.fault != nil {
		return nil, b.fault
	}
	b.Root = root.value()
	return b.TOML, nil
}

type tomlBuilder struct {
	*TOML
	lines lineCounter
	fault error
}

func (b *tomlBuilder) syntaxProblem(cause string, offset int) *store.Problem {
	line := store.LineAt([]byte(b.text), min(offset, len(strings.TrimRight(b.text, "\r\n"))))
	switch stray, _ := utf8.DecodeRuneInString(b.text[offset:]); {
	case store.ConflictAt([]byte(b.text), line):
		cause = store.ConflictMessage
	case strings.Contains(cause, "nest"):
		return store.TooDeep(b.file, line)
	case strings.Contains(cause, "escape"):
		cause += `; write a backslash as \\, or put the text in single quotes`
	// The parser reports only the first byte of the character.
	case strings.Contains(cause, "U+00") && stray >= utf8.RuneSelf:
		cause = fmt.Sprintf("the character %#U can only stand inside quotes; retype it as a plain space or quote", stray)
	}
	return &store.Problem{File: b.file, Line: line, Message: "not valid TOML: " + cause}
}

// definition says how a key was first written, which decides how the key may be written again. The library's decoder
// checks these rules too, but takes quadratic time to do so.
type definition int

const (
	undefined definition = iota // the key is new, or a header has only passed through it
	byHeader
	byArrayHeader
	byDots
	byValue
)

// define records how an expression writes one of its keys, unless that conflicts with how the key was written before.
func (b *tomlBuilder) define(key *branch, expression unstable.Kind, last bool) {
	fresh := key.defined == undefined && len(key.children) == 0
	how, allowed := undefined, key.defined != byValue
	switch {
	case expression == unstable.KeyValue && last:
		how, allowed = byValue, fresh
	case expression == unstable.KeyValue:
		how, allowed = byDots, fresh || key.defined == byDots
	case expression == unstable.Table && last:
		how, allowed = byHeader, key.defined == undefined
	case last:
		how, allowed = byArrayHeader, fresh || key.defined == byArrayHeader
	}
	if !allowed && b.fault == nil {
		message := fmt.Sprintf("not valid TOML: %s is already defined on line %d", KeyText(key.Key), key.Line)
		b.fault = &store.Problem{File: b.file, Line: b.lines.line, Message: message}
	}
	key.defined = cmp.Or(key.defined, how)
}

// branch is a Value under construction.
type branch struct {
	Value
	defined  definition
	children []*branch
	byKey    map[string]*branch
}

func (n *branch) child(key string, line int) *branch {
	// In an array of tables, a path leads through the latest [[table]].
	if n.defined == byArrayHeader && len(n.children) > 0 {
		return n.children[len(n.children)-1].child(key, line)
	}
	if n.byKey[key] == nil {
		if n.byKey == nil {
			n.byKey = map[string]*branch{}
		}
		n.byKey[key] = n.add(line)
		n.byKey[key].Key = key
	}
	return n.byKey[key]
}

func (n *branch) add(line int) *branch {
	child := &branch{Value: Value{Kind: Object, Line: line}}
	n.children = append(n.children, child)
	return child
}

func (n *branch) value() Value {
	value := n.Value
	for _, child := range n.children {
		value.Items = append(value.Items, child.value())
	}
	return value
}

// descend follows an expression's dotted key down from table.
func (b *tomlBuilder) descend(table *branch, path []string, expression *unstable.Node) (*branch, span) {
	place := span{path: slices.Clone(path)}
	for keys := expression.Key(); keys.Next() && b.fault == nil; {
		key := extentOf(keys.Node().Raw)
		place.path, place.keys = append(place.path, string(keys.Node().Data)), append(place.keys, key)
		table = table.child(string(keys.Node().Data), b.lines.at(key.start))
		b.limit(len(place.path))
		b.define(table, expression.Kind, keys.IsLast())
	}
	return table, place
}

func (b *tomlBuilder) limit(depth int) {
	if depth > store.MaxDepth && b.fault == nil {
		b.fault = store.TooDeep(b.file, b.lines.line)
	}
}

func (b *tomlBuilder) header(root *branch, expression *unstable.Node) (*branch, []string) {
	table, place := b.descend(root, nil, expression)
	place.header, place.extent = true, extent{place.keys[0].start, place.keys[len(place.keys)-1].end}
	b.spans = append(b.spans, place)
	if expression.Kind == unstable.ArrayTable {
		table.Kind = Array
		table = table.add(b.lines.line)
	}
	return table, place.path
}

// assign records a key and its value, which lie inside depth levels of brackets.
func (b *tomlBuilder) assign(table *branch, path []string, expression *unstable.Node, depth int) {
	target, place := b.descend(table, path, expression)
	if b.fault != nil {
		return
	}
	place.extent, place.enclosed = extentOf(expression.Raw), depth > 0
	afterKey := b.text[place.keys[len(place.keys)-1].end:place.end]
	place.value = place.end - len(strings.TrimLeft(afterKey, " \t="))
	place.inline = expression.Value().Kind == unstable.InlineTable
	b.spans = append(b.spans, place)
	b.fill(target, place.path, expression.Value(), depth)
}

func (b *tomlBuilder) fill(target *branch, path []string, value *unstable.Node, depth int) {
	switch value.Kind {
	case unstable.InlineTable:
		b.limit(depth + 1)
		for members := value.Children(); members.Next() && b.fault == nil; {
			b.assign(target, path, members.Node(), depth+1)
		}
	case unstable.Array:
		b.limit(depth + 1)
		target.Kind = Array
		for elements := value.Children(); elements.Next() && b.fault == nil; {
			b.fill(target.add(b.lines.line), path, elements.Node(), depth+1)
		}
	case unstable.Bool:
		target.Kind, target.Text = Boolean, string(value.Data)
	case unstable.Integer, unstable.Float:
		target.Kind, target.Text = Number, string(value.Data)
	default: // a string, or a date, which is kept as it was written
		target.Kind, target.Text = String, string(value.Data)
	}
}
