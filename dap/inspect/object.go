package inspect

import (
	"context"
	"fmt"
	"slices"

	"flightdeck/dap"
)

// Property is a member of an object, or of one of its members.
type Property struct {
	dap.Variable
	Path string
	// Circular means that the property refers back to an object that contains it.
	Circular bool

	parent   *Property
	depth    int
	children []*Property
}

// Summarize lists an object's members, and their members in turn, down to the given number of levels. If there are more
// than limit, the deepest are left out, and cut is true.
func Summarize(ctx context.Context, s *dap.Session, reference, levels, limit int) (properties []Property, cut bool, err error) {
	top, err := s.Parent(reference)
	if err != nil {
		return nil, false, err
	}
	root, count := &Property{Variable: top}, 0
	for queue := []*Property{root}; len(queue) > 0 && !cut; queue = queue[1:] {
		parent := queue[0]
		children, err := s.Variables(ctx, parent.Reference, dap.Page{Count: limit - count + 1})
		if err != nil {
			return nil, false, err
		}
		for _, child := range slices.DeleteFunc(children, dap.Variable.IsView) {
			cut = count == limit
			if cut {
				break
			}
			p := &Property{Variable: child, Path: joinPath(parent.Path, child.Name), parent: parent, depth: parent.depth + 1}
			parent.children, p.Circular, count = append(parent.children, p), circular(ctx, s, p), count+1
			if child.Reference != 0 && !p.Circular && p.depth <= levels {
				queue = append(queue, p)
			}
		}
	}
	return root.flatten(nil), cut, nil
}

func joinPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

func (p *Property) flatten(list []Property) []Property {
	for _, child := range p.children {
		list = child.flatten(append(list, *child))
	}
	return list
}

// circular compares the property with the objects that contain it. It uses their addresses, or asks the program if the
// adapter gives none.
func circular(ctx context.Context, s *dap.Session, p *Property) bool {
	for above := p.parent; above != nil && p.Reference != 0; above = above.parent {
		switch {
		case above.Value != p.Value:
		case above.Address != "" && p.Address != "":
			if above.Address == p.Address {
				return true
			}
		case dap.MayRunCode(ctx) && above.Expression != "" && p.Expression != "":
			same, _ := s.Evaluate(ctx, p.Frame,
				fmt.Sprintf("System.Object.ReferenceEquals(%s, %s)", above.Expression, p.Expression), dap.ForWatch)
			if same.Value == "true" {
				return true
			}
		}
	}
	return false
}
