package uiauto

import (
	"cmp"
	"context"
	"image"
	"slices"
)

// roots reads the windows, without their contents.
func (p *Program) roots(ctx context.Context) (tree Tree, err error) {
	var early []*Element
	// A toolkit describes a window before the window manager has shown it. Some windows are never shown, so we wait for
	// each of them only once.
	_, err = Poll(ctx, effectWait, func() (bool, error) {
		tree, early, err = p.rootsNow(ctx)
		return !slices.ContainsFunc(early, func(e *Element) bool { _, known := p.unshown.Load(e.Name); return !known }), err
	})
	for i := 0; i < len(early) && err == nil; i++ {
		p.unshown.Store(early[i].Name, true)
	}
	return tree, err
}

func (p *Program) rootsNow(ctx context.Context) (tree Tree, unplaced []*Element, err error) {
	windows, err := p.windows(ctx)
	if err != nil {
		return tree, nil, err
	}
	nodes, err := p.desktop.Roots(ctx)
	if Is(err, CodeNoTree) {
		tree.Lacking = err.Error()
	} else if err != nil {
		return tree, nil, err
	}
	roots, err := describeRoots(ctx, nodes)
	if err == nil && len(roots) == 0 {
		tree.Lacking, nodes = cmp.Or(tree.Lacking, "the program offers no accessibility tree"), nil
		for _, w := range slices.Backward(windows) {
			nodes = append(nodes, bareWindow{p.desktop, w.ID})
		}
		roots, err = describeRoots(ctx, nodes)
	}
	if err != nil {
		return tree, nil, err
	}
	placeAll(roots, windows)
	for _, root := range roots {
		if root.place == nil {
			unplaced = append(unplaced, root)
		} else {
			root.Bounds, tree.Windows = root.place.onScreen(root.Bounds), append(tree.Windows, root)
		}
	}
	if len(tree.Windows) == 0 {
		return tree, nil, Fail(CodeNoWindow, "the program's window has just closed")
	}
	slices.SortStableFunc(tree.Windows, func(a, b *Element) int {
		return cmp.Compare(a.place.window.Kind, b.place.window.Kind)
	})
	return tree, unplaced, nil
}

func describeRoots(ctx context.Context, nodes []Node) (roots []*Element, err error) {
	for _, node := range nodes {
		if properties, err := node.Describe(ctx); unlessGone(err) != nil {
			return nil, err
		} else if err == nil && !properties.Absent {
			roots = append(roots, &Element{Properties: properties, node: node})
		}
	}
	return roots, nil
}

// placeAll assigns each window to the root that fits it best.
func placeAll(roots []*Element, windows []Window) {
	taken := map[WindowID]bool{}
	for range roots {
		var best *placement
		var owner *Element
		for _, root := range roots {
			if p := locate(root.Properties, windows, func(w Window) bool { return !taken[w.ID] }); root.place == nil &&
				p != nil && (best == nil || p.misfit < best.misfit) {
				best, owner = p, root
			}
		}
		if best != nil {
			owner.place, taken[best.window.ID] = best, true
		}
	}
}

// placement relates the coordinates of a tree to its window. Some toolkits count in units of several pixels, and some
// count from the corner of the window and not of the screen.
type placement struct {
	window Window
	rank   int // the window's place in the stack, counted from the top
	scale  int
	offset image.Point
	misfit int // in pixels
}

func (p *placement) onScreen(r image.Rectangle) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	return image.Rectangle{r.Min.Mul(p.scale), r.Max.Mul(p.scale)}.Add(p.offset)
}

// frameWidth is more than any window manager's frame or toolkit's shadow adds to a side.
const frameWidth = 80

// locate finds the window that a tree's root describes, among the windows that may accepts. It returns nil if there is
// none.
func locate(root Properties, windows []Window, may func(Window) bool) (best *placement) {
	for rank, w := range windows {
		if !may(w) {
			continue
		}
		p := &placement{window: w, rank: rank, scale: 1}
		if width := root.Bounds.Dx(); width > 0 && root.Bounds.Dy() > 0 {
			p.scale = max(1, min((w.Bounds.Dx()+width/3)/width, (w.Bounds.Dy()+root.Bounds.Dy()/2)/root.Bounds.Dy()))
		}
		claimed := p.onScreen(root.Bounds)
		p.misfit = distance(claimed.Min, w.Bounds.Min) + distance(claimed.Max, w.Bounds.Max)
		if root.Bounds.Min == (image.Point{}) && distance(w.Bounds.Min, image.Point{}) > frameWidth*p.scale {
			p.offset, p.misfit = centre(w.Bounds).Sub(centre(claimed)), distance(claimed.Size(), w.Bounds.Size())+frameWidth
		}
		if w.Title == "" || w.Title != root.Name {
			p.misfit += 4 * frameWidth
		}
		if best == nil || p.misfit < best.misfit {
			best = p
		}
	}
	return best
}

func distance(a, b image.Point) int { return max(a.X-b.X, b.X-a.X) + max(a.Y-b.Y, b.Y-a.Y) }

// refresh gives an element, and its ancestors, as they are now.
func (p *Program) refresh(ctx context.Context, e *Element) (*Element, error) {
	now, err := *e, error(nil)
	if e.Parent != nil {
		now.Parent, err = p.refresh(ctx, e.Parent)
		if err != nil {
			return nil, err
		}
		now.place = now.Parent.place
	}
	now.Properties, err = e.node.Describe(ctx)
	if err != nil || now.Absent {
		return nil, cmp.Or(err, ErrGone)
	}
	if e.Parent == nil {
		windows, err := p.windows(ctx)
		if err != nil {
			return nil, err
		}
		now.place = locate(now.Properties, windows, func(w Window) bool { return w.ID == e.place.window.ID })
		if now.place == nil {
			return nil, ErrGone
		}
	}
	now.Bounds = now.place.onScreen(now.Bounds)
	return &now, nil
}

// bareWindow stands in for the accessibility tree of a window that has none.
type bareWindow struct {
	screen Screen
	id     WindowID
}

func (b bareWindow) Describe(context.Context) (Properties, error) {
	windows, err := b.screen.Windows()
	w, ok := windowByID(windows, b.id)
	if !ok {
		return Properties{}, cmp.Or(err, ErrGone)
	}
	focused, err := b.screen.Focused()
	return Properties{Name: w.Title, ControlType: "Window", Bounds: w.Bounds, Enabled: true, Showing: !w.Hidden,
		Focused: focused == w.ID, Leaf: true}, err
}

func (bareWindow) Children(context.Context, int, bool) ([]Node, int, error) { return nil, 0, nil }
func (bareWindow) Text(context.Context) (string, string, error)             { return "", "", ErrUnsupported }
func (bareWindow) SetText(context.Context, string) error                    { return ErrUnsupported }
func (bareWindow) Do(context.Context, Action) error                         { return ErrUnsupported }
func (bareWindow) Select(context.Context, []int, bool) error                { return ErrUnsupported }
func (bareWindow) Selection(context.Context) ([]int, Node, int, error) {
	return nil, nil, 0, ErrUnsupported
}
