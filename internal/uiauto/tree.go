package uiauto

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// MostElements bounds one reading of a tree, whatever its limits.
	MostElements = 10000
	// MostDepth also ends a tree that contains itself.
	MostDepth = 64
	// inFlight questions keep the program busy while answers travel.
	inFlight = 32
)

// limits bound a reading of the tree. A window is at depth 0.
type limits struct {
	depth, children int
	inView          bool // of long lists, only the rows in view
	showing         bool // nothing inside an element that is not showing
}

// everyday reads all but the far rows of long lists, whole reads those too, and onScreen only what is shown.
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

// Tree reads down to a depth, and so many children of each element. It has one
// root: what the selector finds, or else the main window, with the others first among its children.
func (p *Program) Tree(ctx context.Context, from Selector, depth, children int) (tree Tree, err error) {
	if from.Empty() {
		tree, err = p.roots(ctx)
	} else if tree.Windows, err = p.Find(ctx, from); err == nil {
		tree.Windows = tree.Windows[:1]
	}
	if err != nil {
		return tree, err
	}
	root, others := tree.Windows[0], tree.Windows[1:]
	shown := others[:min(len(others), children, depth*len(others))]
	w := newWalk(limits{depth: depth, children: children})
	if err = cmp.Or(w.expand(ctx, tree.Windows[:1], 0), w.expand(ctx, shown, 1)); err != nil {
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
	asking chan struct{} // holds a token for each question in flight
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
			if e.Children, e.ChildCount, err = w.childrenOf(ctx, e, e.node, limit, 0); err != nil {
				return err
			} else if e.ChildCount > len(e.Children) {
				w.cut.Store(true)
			}
			return w.expand(ctx, e.Children, depth+1)
		})
	}
	return group.Wait()
}

// childrenOf gives up to limit of a node's children, with layout containers
// replaced by theirs. In the total, a container that was not opened counts as one.
func (w *walk) childrenOf(ctx context.Context, parent *Element, node Node, limit, nesting int) (children []*Element, total int, err error) {
	limit = max(0, min(limit, MostElements-int(w.read.Load())))
	done, unread := 0, 0               // of the node's own children; inside its containers
	for asked := limit; ; asked *= 2 { // again, if absent children have left room
		var nodes []Node
		if err = w.ask(func() (err error) { nodes, total, err = node.Children(ctx, asked, w.inView); return err }); err != nil {
			return nil, 0, unlessGone(err)
		}
		described, err := w.describe(ctx, parent, nodes[min(done, len(nodes)):])
		if err != nil {
			return nil, 0, err
		}
		for _, e := range described {
			if len(children) >= limit {
				break
			} else if done++; e.Absent || e.Layout && (e.Leaf || nesting >= MostDepth) {
				continue
			}
			inner, count := []*Element{e}, 1
			if e.Layout {
				if inner, count, err = w.childrenOf(ctx, parent, e.node, limit-len(children), nesting+1); err != nil {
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

// unlessGone forgives an element for being destroyed while the tree is read.
func unlessGone(err error) error {
	if Is(err, CodeGone) {
		return nil
	}
	return err
}
