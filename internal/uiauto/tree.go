package uiauto

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// MostElements limits the elements in one reading of a tree, whatever its other limits are.
	MostElements = 10000
	// MostDepth limits the depth of a reading, which also ends a tree that contains itself.
	MostDepth = 64
	// inFlight is how many requests are sent at once, which keeps the program busy while its answers travel.
	inFlight = 32
)

// limits bound a reading of the tree. A window is at depth 0.
type limits struct {
	depth, children int
	inView          bool // read only the rows of a long list that are in view
	showing         bool // read nothing inside an element that is not showing
}

// The limits everyday skip only the rows of long lists that are out of view. The limits whole read those rows too, and
// onScreen reads only what is shown.
var (
	onScreen = limits{depth: MostDepth, children: MostElements, inView: true, showing: true}
	everyday = limits{depth: MostDepth, children: MostElements, inView: true}
	whole    = limits{depth: MostDepth, children: MostElements}
)

// Tree is the program's windows, the main one first.
type Tree struct {
	Windows []*Element
	// Lacking says why the windows have nothing in them, if the program has no accessibility tree.
	Lacking string
	// Cut means that a limit has left elements out.
	Cut bool
}

// Tree reads the elements down to a depth, and up to a number of children of each. The result has one root, which is
// the element that the selector finds. With an empty selector, the root is the main window, and the other windows are
// its first children.
func (p *Program) Tree(ctx context.Context, from Selector, depth, children int) (tree Tree, err error) {
	if from.Empty() {
		tree, err = p.roots(ctx)
	} else {
		tree.Windows, err = p.Find(ctx, from)
		tree.Windows = tree.Windows[:min(1, len(tree.Windows))]
	}
	if err != nil {
		return tree, err
	}
	root, others := tree.Windows[0], tree.Windows[1:]
	shown := others[:min(len(others), children, depth*len(others))]
	w := newWalk(limits{depth: depth, children: children})
	err = cmp.Or(w.expand(ctx, tree.Windows[:1], 0), w.expand(ctx, shown, 1))
	if err != nil {
		return tree, err
	}
	root.Children, root.ChildCount = slices.Concat(shown, root.Children), root.ChildCount+len(others)
	root.Children = root.Children[:min(children, len(root.Children))]
	tree.Windows, tree.Cut = tree.Windows[:1], w.cut.Load() || root.ChildCount > len(root.Children)
	return tree, nil
}

func (p *Program) read(ctx context.Context, l limits) (Tree, error) {
	tree, err := p.roots(ctx)
	if err == nil {
		tree.Cut, err = expand(ctx, l, tree.Windows...)
	}
	return tree, err
}

// walk is one reading of a tree.
type walk struct {
	limits
	asking chan struct{} // holds a token for each request that is in flight
	read   atomic.Int64
	cut    atomic.Bool
}

// expand reads the descendants of elements, and reports whether any were left out.
func expand(ctx context.Context, l limits, elements ...*Element) (cut bool, err error) {
	w := newWalk(l)
	err = w.expand(ctx, elements, 0)
	return w.cut.Load(), err
}

func newWalk(l limits) *walk { return &walk{limits: l, asking: make(chan struct{}, inFlight)} }

func (w *walk) expand(ctx context.Context, elements []*Element, depth int) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, e := range elements {
		if e.Leaf || w.showing && !e.Showing {
			continue
		}
		group.Go(func() (err error) {
			limit := w.children
			if depth >= w.depth {
				limit = 0
			}
			e.Children, e.ChildCount, err = w.childrenOf(ctx, e, e.node, limit, 0)
			if err != nil {
				return err
			} else if e.ChildCount > len(e.Children) {
				w.cut.Store(true)
			}
			return w.expand(ctx, e.Children, depth+1)
		})
	}
	return group.Wait()
}

// childrenOf returns up to limit of a node's children. A layout container is replaced by its own children. In the
// total, a container that was not opened counts as one child.
func (w *walk) childrenOf(
	ctx context.Context, parent *Element, node Node, limit, nesting int,
) (children []*Element, total int, err error) {
	limit = max(0, min(limit, MostElements-int(w.read.Load())))
	done, unread := 0, 0               // done counts the node's own children, and unread those left inside its containers
	for asked := limit; ; asked *= 2 { // ask again if hidden children have left room
		var nodes []Node
		err = w.ask(func() (err error) { nodes, total, err = node.Children(ctx, asked, w.inView); return err })
		if err != nil {
			return nil, 0, unlessGone(err)
		}
		described, err := w.describe(ctx, parent, nodes[min(done, len(nodes)):])
		if err != nil {
			return nil, 0, err
		}
		for _, e := range described {
			if len(children) >= limit {
				break
			}
			done++
			if e.Absent || e.Layout && (e.Leaf || nesting >= MostDepth) {
				continue
			}
			inner, count := []*Element{e}, 1
			if e.Layout {
				inner, count, err = w.childrenOf(ctx, parent, e.node, limit-len(children), nesting+1)
				if err != nil {
					return nil, 0, err
				}
			}
			children, unread = append(children, inner...), unread+count-len(inner)
		}
		if len(children) >= limit || len(described) == 0 || len(nodes) < asked || done >= total {
			return children, len(children) + unread + max(0, total-done), nil
		}
	}
}

func (w *walk) describe(ctx context.Context, parent *Element, nodes []Node) ([]*Element, error) {
	nodes = nodes[:max(0, min(len(nodes), MostElements+len(nodes)-int(w.read.Add(int64(len(nodes))))))]
	elements := make([]*Element, len(nodes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i, node := range nodes {
		e := &Element{Parent: parent, node: node, place: parent.place}
		elements[i] = e
		group.Go(func() error {
			err := w.ask(func() (err error) { e.Properties, err = node.Describe(ctx); return err })
			e.Bounds, e.Absent = e.place.onScreen(e.Bounds), e.Absent || err != nil
			return unlessGone(err)
		})
	}
	return elements, group.Wait()
}

func (w *walk) ask(question func() error) error {
	w.asking <- struct{}{}
	defer func() { <-w.asking }()
	return question()
}

// unlessGone ignores the error of an element that was destroyed while the tree was being read.
func unlessGone(err error) error {
	if Is(err, CodeGone) {
		return nil
	}
	return err
}
