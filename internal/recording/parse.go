package recording

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// maxExpression bounds the depth to which the parser recurses.
const maxExpression = 2000

// Expression is the part of C# that a recording can answer: names, members, indexers, literals and operators.
type Expression struct {
	// op is an operator, or "name", "literal", ".", "?.", "[", "?" or "is".
	op       string
	name     string
	literal  any
	operands []*Expression
}

// ErrNeedsCode marks an expression that only a running program could answer.
var ErrNeedsCode = errors.New("a recording runs no code")

func errNeedsCode(what string) error {
	return fmt.Errorf("%w, so it cannot work out %s: use variables, fields, items and operators", ErrNeedsCode, what)
}

var token = regexp.MustCompile(`^\s*([@$]?[\pL_][\pL\pN_]*|0[xX][0-9a-fA-F_]+[uUlL]*|\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?[a-zA-Z]*|` +
	`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'|\?\.|\?\?|&&|\|\||[<>=!]=|<<|>>|\+\+|--|=>|\S)`)

// levels has the binary operators, from the loosest to the tightest.
var levels = [][]string{
	{"??"}, {"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "is"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
}

type parser struct {
	tokens []string
	err    error
}

// Parse reads an expression. Its error wraps ErrNeedsCode where the text may be C# that a recording cannot answer.
func Parse(text string) (*Expression, error) {
	if len(text) > maxExpression {
		return nil, fmt.Errorf("the expression is longer than %d characters", maxExpression)
	}
	p := &parser{}
	for found := token.FindStringSubmatch(text); found != nil; found = token.FindStringSubmatch(text) {
		p.tokens, text = append(p.tokens, found[1]), text[len(found[0]):]
	}
	e := p.conditional()
	if len(p.tokens) > 0 {
		p.refuse()
	}
	return e, p.err
}

func (p *parser) refuse() {
	switch {
	case p.err != nil:
	case len(p.tokens) == 0:
		p.err = errors.New("the expression is not complete")
	case p.tokens[0] == "(":
		p.err = errNeedsCode("a call")
	default:
		p.err = errNeedsCode(fmt.Sprintf("the part from %q on", p.tokens[0]))
	}
	p.tokens = nil
}

func (p *parser) take(wanted ...string) (taken string) {
	if len(p.tokens) > 0 && slices.Contains(wanted, p.tokens[0]) {
		taken, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return taken
}

func (p *parser) expect(wanted string) {
	if p.take(wanted) == "" {
		p.refuse()
	}
}

func (p *parser) conditional() *Expression {
	condition := p.binary(0)
	if p.take("?") == "" {
		return condition
	}
	yes := p.conditional()
	p.expect(":")
	return &Expression{op: "?", operands: []*Expression{condition, yes, p.conditional()}}
}

func (p *parser) binary(level int) *Expression {
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for op := p.take(levels[level]...); op != ""; op = p.take(levels[level]...) {
		if op != "is" {
			left = &Expression{op: op, operands: []*Expression{left, p.binary(level + 1)}}
			continue
		}
		left = &Expression{op: op, name: p.take("not"), operands: []*Expression{left}}
		p.expect("null")
	}
	return left
}

func (p *parser) unary() *Expression {
	if op := p.take("!", "-", "+", "~"); op != "" {
		return &Expression{op: op, operands: []*Expression{p.unary()}}
	}
	e := p.primary()
	for op := p.take(".", "?.", "["); op != ""; op = p.take(".", "?.", "[") {
		if e = (&Expression{op: op, operands: []*Expression{e}}); op != "[" {
			e.name = p.identifier()
			continue
		}
		e.operands = append(e.operands, p.conditional())
		p.expect("]")
	}
	return e
}

func (p *parser) identifier() (name string) {
	if len(p.tokens) == 0 || !strings.ContainsFunc(p.tokens[0], func(c rune) bool { return unicode.IsLetter(c) || c == '_' }) ||
		strings.ContainsAny(p.tokens[0][:1], `"'0123456789`) {
		p.refuse()
		return ""
	}
	name, p.tokens = strings.TrimPrefix(p.tokens[0], "@"), p.tokens[1:]
	return name
}

func (p *parser) primary() *Expression {
	if p.take("(") != "" {
		inner := p.conditional()
		p.expect(")")
		return &Expression{op: "(", operands: []*Expression{inner}}
	}
	if word := p.take("true", "false", "null"); word != "" {
		return &Expression{op: "literal", literal: map[string]any{"true": true, "false": false}[word]}
	}
	if len(p.tokens) == 0 || !strings.ContainsAny(p.tokens[0][:1], `"'0123456789`) {
		return &Expression{op: "name", name: p.identifier()}
	}
	value := literal(p.tokens[0])
	if value == nil {
		p.refuse()
		return nil
	}
	p.tokens = p.tokens[1:]
	return &Expression{op: "literal", literal: value}
}

var simpleEscape = regexp.MustCompile(`\\(?:u[0-9a-fA-F]{4}|.)`)

// literal gives nil for a literal that it cannot read exactly.
func literal(text string) any {
	if text[0] != '"' && text[0] != '\'' {
		return number(strings.ToLower(strings.ReplaceAll(text, "_", "")))
	}
	valid := len(text) > 1
	content := simpleEscape.ReplaceAllStringFunc(text[1:max(1, len(text)-1)], func(escape string) string {
		if code, err := strconv.ParseUint(escape[2:], 16, 16); err == nil && !utf16.IsSurrogate(rune(code)) {
			return string(rune(code))
		}
		at := strings.Index(`nrt0\"'`, escape[1:])
		valid = valid && at >= 0
		return string("\n\r\t\x00\\\"'"[max(at, 0)])
	})
	switch units := utf16Of(content); {
	case valid && text[0] == '"':
		return content
	case valid && len(units) == 1:
		return char(units[0])
	}
	return nil
}

func number(text string) any {
	digits, isHex := strings.CutPrefix(text, "0x")
	whole := strings.TrimRight(digits, "ul")
	if n, err := strconv.ParseUint(whole, map[bool]int{true: 16, false: 10}[isHex], 64); err == nil {
		unsigned, long := strings.Contains(digits[len(whole):], "u"), strings.Contains(digits[len(whole):], "l")
		switch {
		case n <= math.MaxInt32 && !unsigned && !long:
			return int32(n)
		case n <= math.MaxUint32 && !long:
			return uint32(n)
		case n <= math.MaxInt64 && !unsigned:
			return int64(n)
		}
		return n
	}
	if amount, isDecimal := strings.CutSuffix(text, "m"); isDecimal {
		before, after, _ := strings.Cut(amount, ".")
		if units, valid := new(big.Int).SetString(before+after, 10); valid && fits(decimal{units, len(after)}) {
			return decimal{units, len(after)}
		}
	} else if single, isSingle := strings.CutSuffix(text, "f"); isSingle && !isHex {
		if n, err := strconv.ParseFloat(single, 32); err == nil {
			return float32(n)
		}
	} else if n, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil && !isHex && strings.ContainsAny(text, ".ed") {
		return n
	}
	return nil
}
