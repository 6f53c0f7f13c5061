package dap

import (
	"context"
	"maps"
	"slices"
	"strings"

	protocol "github.com/google/go-dap"
)

// The filters of a Page.
const (
	Items   = "indexed"
	Members = "named"
)

// Page selects some of a value's children. The zero Page selects all that the adapter will return.
type Page struct {
	Filter       string // Items, Members or empty
	Start, Count int
}

// Parent returns the variable or scope that a reference belongs to.
func (s *Session) Parent(reference int) (Variable, error) {
	_, parent, err := s.container(reference)
	return parent.Variable, err
}

// Variables lists the children of a value. If the adapter does not filter and page them, Variables does.
func (s *Session) Variables(ctx context.Context, reference int, page Page) ([]Variable, error) {
	stop, parent, err := s.container(reference)
	if err != nil {
		return nil, err
	}
	if err := s.mayOpen(ctx, parent); err != nil {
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

// ofCollection lists the children of a value that reports its number of items. By reporting that number, the adapter
// promises to page the items. The value's members come after its items.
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
	members := parent.members
	if members == nil {
		members, err = s.children(ctx, parent, Page{Filter: Members})
	}
	if page.Filter == "" {
		page.Start, page.Count = max(page.Start-parent.Indexed, 0), max(page.Count-len(children), 0)
	}
	return append(children, page.cut(members)...), err
}

// ofObject lists the children of any other value. With netcoredbg, such a value may be a huge array.
func (s *Session) ofObject(ctx context.Context, parent container, page Page) ([]protocol.Variable, error) {
	if page.Filter == "" && page.Count > 0 && parent.Named > page.Count {
		children, err := s.children(ctx, parent, page)
		if ignored := len(children) > page.Count; ignored {
			children = page.cut(children)
		}
		return children, err
	}
	children, err := s.children(ctx, parent, Page{})
	if more := slices.IndexFunc(children, isRest); more >= 0 && page != (Page{}) {
		// The adapter learned the size only when it opened the value. From now on the value is paged like any collection.
		parent.Indexed, parent.members = more+children[more].IndexedVariables, children[more+1:]
		s.amend(parent.Reference, func(c *container) { *c = parent })
		return s.ofCollection(ctx, parent, page)
	}
	if page.Filter != "" {
		children = slices.DeleteFunc(children, func(v protocol.Variable) bool {
			return Variable{Name: v.Name}.IsItem() != (page.Filter == Items)
		})
	}
	return page.cut(children), err
}

func (s *Session) children(ctx context.Context, parent container, page Page) ([]protocol.Variable, error) {
	var body protocol.VariablesResponseBody
	arguments := map[string]any{"variablesReference": parent.remote, "filter": page.Filter, "start": page.Start,
		"count": page.Count}
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == "" || value == 0 })
	err := s.callForValues(ctx, "variables", arguments, &body)
	return body.Variables, err
}

// isRest reports whether a row stands for the items that an answer left out.
func isRest(v protocol.Variable) bool { return v.Name == "[More]" && v.IndexedVariables > 0 }

func (p Page) cut(all []protocol.Variable) []protocol.Variable {
	all = all[min(p.Start, len(all)):]
	if p.Count > 0 {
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
