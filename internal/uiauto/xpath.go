package uiauto

import (
	"context"
	"regexp"
	"strconv"

	"github.com/antchfx/xpath"
)

// xpathQuery runs over a document in which an element is named after its control type.
type xpathQuery struct{ *xpath.Expr }

func compileXPath(text string) (*xpathQuery, error) {
	if text == "" {
		return nil, nil
	}
	expression, err := xpath.Compile(text)
	if err != nil {
		return nil, badXPath(text, err)
	}
	return &xpathQuery{expression}, nil
}

func badXPath(text string, cause any) error {
	return Fail(CodeInvalid, "xpath %q: %v. Write it like //Button[@Name='Save']", text, cause)
}

// evaluate runs the query. A path may start above the scope's elements, as /Window/Button does, or else inside one of
// them, as /Button does.
func (q *xpathQuery) evaluate(ctx context.Context, scope []*Element) (matches []*Element, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the library panics when it refuses a function's arguments
			matches, err = nil, badXPath(q.String(), fault)
		}
	}()
	seen := map[*Element]bool{}
	search := func(top []*Element) {
		for found := q.Select(&navigator{ctx: ctx, top: top, attribute: -1}); found.MoveNext(); {
			if at := found.Current().(*navigator).at; at != nil && !seen[at.element()] {
				matches, seen[at.element()] = append(matches, at.element()), true
			}
		}
	}
	search(scope)
	if len(matches) == 0 {
		for _, e := range scope {
			search(e.Children)
		}
	}
	return matches, ctx.Err()
}

var (
	xpathLiteral  = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	xpathLastStep = regexp.MustCompile(`(\w+)(\[[^\]]*\])*$`)
)

func (q *xpathQuery) literals() (words []string) {
	for _, match := range xpathLiteral.FindAllStringSubmatch(q.String(), -1) {
		words = append(words, match[1]+match[2])
	}
	return words
}

func (q *xpathQuery) lastStep() string {
	if match := xpathLastStep.FindStringSubmatch(q.String()); match != nil {
		return match[1]
	}
	return ""
}

var xpathAttributes = []struct {
	name  string
	value func(*Element) string
}{
	{"AutomationId", func(e *Element) string { return e.AutomationID }},
	{"Name", func(e *Element) string { return e.Name }},
	{"ClassName", func(e *Element) string { return e.ClassName }},
	{"ControlType", func(e *Element) string { return e.ControlType }},
	{"IsEnabled", func(e *Element) string { return strconv.FormatBool(e.Enabled) }},
	{"IsOffscreen", func(e *Element) string { return strconv.FormatBool(e.Visible().Empty()) }},
}

// position is an element among its siblings. It never changes.
type position struct {
	parent   *position
	siblings []*Element
	index    int
}

func (p *position) element() *Element { return p.siblings[p.index] }

// navigator implements xpath.NodeNavigator.
type navigator struct {
	// Once ctx ends, the document appears to end too, because evaluating a path can take very long.
	ctx       context.Context
	top       []*Element
	at        *position // nil at the document
	attribute int
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.at == nil:
		return xpath.RootNode
	case n.attribute >= 0:
		return xpath.AttributeNode
	}
	return xpath.ElementNode
}

func (n *navigator) LocalName() string {
	switch {
	case n.at == nil:
		return ""
	case n.attribute >= 0:
		return xpathAttributes[n.attribute].name
	}
	return n.at.element().ControlType
}

func (n *navigator) Value() string {
	switch {
	case n.at == nil:
		return ""
	case n.attribute >= 0:
		return xpathAttributes[n.attribute].value(n.at.element())
	}
	return n.at.element().Name
}

func (n *navigator) Prefix() string            { return "" }
func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }
func (n *navigator) MoveToRoot()               { n.at, n.attribute = nil, -1 }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToParent() bool {
	switch {
	case n.at == nil:
		return false
	case n.attribute >= 0:
		n.attribute = -1
	default:
		n.at = n.at.parent
	}
	return true
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.at == nil || n.attribute == len(xpathAttributes)-1 {
		return false
	}
	n.attribute++
	return true
}

func (n *navigator) MoveToChild() bool {
	if n.at == nil {
		return n.move(position{siblings: n.top})
	}
	return n.move(position{parent: n.at, siblings: n.at.element().Children})
}

func (n *navigator) MoveToFirst() bool    { return n.at != nil && n.at.index > 0 && n.step(-n.at.index) }
func (n *navigator) MoveToNext() bool     { return n.step(1) }
func (n *navigator) MoveToPrevious() bool { return n.step(-1) }

func (n *navigator) step(by int) bool {
	return n.at != nil && n.move(position{n.at.parent, n.at.siblings, n.at.index + by})
}

func (n *navigator) move(to position) bool {
	if n.attribute >= 0 || to.index < 0 || to.index >= len(to.siblings) || n.ctx.Err() != nil {
		return false
	}
	n.at = &to
	return true
}
