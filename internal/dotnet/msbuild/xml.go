package msbuild

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"flightdeck/internal/store"
)

// Element is an XML element. Names match in any letter case.
type Element struct {
	Name       string
	Line       int
	Attributes []xml.Attr
	Children   []*Element
	content    []byte
}

// Is reports whether the element has this name.
func (e *Element) Is(name string) bool { return strings.EqualFold(e.Name, name) }

// Text is the element's own text, trimmed.
func (e *Element) Text() string { return string(bytes.TrimSpace(e.content)) }

// Attribute returns an attribute's value, trimmed, or "".
func (e *Element) Attribute(name string) string {
	for _, attribute := range e.Attributes {
		if strings.EqualFold(attribute.Name.Local, name) {
			return strings.TrimSpace(attribute.Value)
		}
	}
	return ""
}

// ParseXML parses UTF-8 text whose root element must be named root. Its errors
// are store.Problems in file.
func ParseXML(file string, text []byte, root string) (*Element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	document := &Element{}
	open := []*Element{document}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return rootOf(file, document, root)
		}
		if err != nil {
			return nil, xmlProblem(file, text, line, err)
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > store.MaxDepth {
				return nil, store.TooDeep(file, line)
			}
			element := &Element{Name: token.Name.Local, Line: line, Attributes: token.Attr}
			parent.Children = append(parent.Children, element)
			open = append(open, element)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.content = append(parent.content, token...)
		}
	}
}

func rootOf(file string, document *Element, name string) (*Element, error) {
	switch roots := document.Children; {
	case len(roots) == 0:
		return nil, &store.Problem{File: file, Line: 1, Message: "has no <" + name + "> element"}
	case !roots[0].Is(name):
		return nil, &store.Problem{
			File: file, Line: roots[0].Line, Message: "starts with <" + roots[0].Name + ">, not <" + name + ">",
		}
	case len(roots) > 1:
		return nil, &store.Problem{
			File: file, Line: roots[1].Line, Message: "not valid XML: <" + roots[1].Name + "> follows the end of <" + name + ">",
		}
	default:
		return roots[0], nil
	}
}

func xmlProblem(file string, text []byte, line int, err error) *store.Problem {
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, cause = syntax.Line, syntax.Msg
	}
	if store.ConflictAt(text, line) {
		cause = store.ConflictMessage
	}
	return &store.Problem{File: file, Line: line, Message: "not valid XML: " + cause}
}
