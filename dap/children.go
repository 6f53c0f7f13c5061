package dap

import (
	"context"
	"slices"
	"strings"

	protocol "github.com/google/go-dap"
)

// The filters of a Page.
const (
	Items   = "indexed"
	Members = "named"
)

// Page selects children. The zero Page is all that the adapter will give.
type Page struct {
	Filter       string // Items, Members or empty
	Start, Count int
}

// Parent gives the variable or scope that a reference was given for.
func (s *Session) Parent(reference int) (Variable, error) {
	_, parent, err := s.container(reference)
	return parent.Variable, err
}

// Variables lists children. It filters and pages them itself where the adapter does not.
func (s *Session) Variables(ctx context.Context, reference int, page Page) ([]Variable, error) {
	stop, parent, err := s.container(reference)
	if err != nil {
		return nil, err
	}
	var children []protocol.Variable
	if parent.Indexed > 0 {
		children, err = s.ofCollection(ctx, parent, page)
	} else {
		children, err = s.ofObject(ctx, parent, page)
	}
	if err != nil {
		return nil, err
	}
	return s.variables(stop, parent.Frame, children...)
}

// ofCollection serves a value that has said how many items it has, which promises
// that they are paged. Its members come after them.
func (s *Session) ofCollection(ctx context.Context, parent container, page Page) (children []protocol.Variable, err error) {
	if page == (Page{}) {
		return s.children(ctx, parent, page)
	}
	if left := parent.Indexed - page.Start; page.Filter != Members && left > 0 {
		if page.Count > 0 {
			left = min(left, page.Count)
		}
		children, err = s.children(ctx, parent, Page{Items, page.Start, left})
	}
	if err != nil || page.Filter == Items || page.Count > 0 && len(children) >= page.Count {
		return children, err
	}
	members, err := s.children(ctx, parent, Page{Filter: Members})
	if page.Filter == "" {
		page.Start, page.Count = max(page.Start-parent.Indexed, 0), max(page.Count-len(children), 0)
	}
	return append(children, page.cut(members)...), err
}

// ofObject serves any other value, which in netcoredbg may be a huge array.
func (s *Session) ofObject(ctx context.Context, parent container, page Page) ([]protocol.Variable, error) {
	if page.Filter == "" && page.Count > 0 && parent.Named > page.Count {
		children, err := s.children(ctx, parent, page)
		if ignored := len(children) > page.Count; ignored {
			children = page.cut(children)
		}
		return children, err
	}
	children, err := s.children(ctx, parent, Page{})
	if page.Filter != "" {
		children = slices.DeleteFunc(children, func(v protocol.Variable) bool { return Variable{Name: v.Name}.IsItem() != (page.Filter == Items) })
	}
	return page.cut(children), err
}

func (s *Session) children(ctx context.Context, parent container, page Page) ([]protocol.Variable, error) {
	var body protocol.VariablesResponseBody
	arguments := protocol.VariablesArguments{VariablesReference: parent.remote, Filter: page.Filter, Start: page.Start, Count: page.Count}
	err := s.Call(ctx, "variables", arguments, &body)
	return body.Variables, err
}

func (p Page) cut(all []protocol.Variable) []protocol.Variable {
	if all = all[min(p.Start, len(all)):]; p.Count > 0 {
		return all[:min(p.Count, len(all))]
	}
	return all
}

// IsView reports whether v is another way to look at its parent, rather than a part of it.
func (v Variable) IsView() bool {
	return v.Virtual || v.Name == "Raw View" || v.Name == "Static members"
}

// IsItem reports whether v is named by its index in a collection.
func (v Variable) IsItem() bool {
	index := strings.TrimSuffix(strings.TrimPrefix(v.Name, "["), "]")
	return index != "" && strings.Trim(index, "0123456789, ") == ""
}
