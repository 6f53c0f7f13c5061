package uiauto

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"
)

const (
	// Two clicks this close in time and place would be taken for a double click.
	doubleClickTime, doubleClickReach = 520 * time.Millisecond, 12
	// A drag moves in steps, because a toolkit starts a drag only after some motion, and then asks the target whether
	// it accepts the drop.
	dragSteps, dragStepTime = 12, 15 * time.Millisecond
)

// Click scrolls an element into view, and clicks it once or twice. It returns the place of the click.
func (p *Program) Click(ctx context.Context, e *Element, button Button, times int) (image.Point, error) {
	at, err := p.aim(ctx, e)
	if err != nil {
		return at, err
	}
	return at, p.click(ctx, at, button, times)
}

// ClickAt clicks a point of the screen, which must be in one of the program's windows.
func (p *Program) ClickAt(ctx context.Context, at image.Point) error {
	if err := p.uncoverPoint(ctx, at); err != nil {
		return err
	} else if err := p.usableAt(ctx, at); err != nil {
		return err
	}
	return p.click(ctx, at, LeftButton, 1)
}

// usableAt fails if a modal dialog blocks the window at a point.
func (p *Program) usableAt(ctx context.Context, at image.Point) error {
	id, err := p.desktop.WindowAt(at)
	windows, _ := p.desktop.Windows()
	if err != nil || !slices.ContainsFunc(windows, func(w Window) bool { return w.Kind == Dialog && w.ID != id }) {
		return err
	}
	tree, err := p.roots(ctx)
	if window := first(slices.Values(tree.Windows), func(e *Element) bool { return e.place.window.ID == id }); window != nil {
		return p.usable(ctx, window)
	}
	return err
}

// reachRow gives a point of the screen at which the mouse reaches a part of a list. The part is in the tree's coordinates.
func (p *Program) reachRow(ctx context.Context, list *Element, part image.Rectangle) (image.Point, error) {
	part = list.place.onScreen(part)
	if !list.is("ComboBox") {
		now, err := p.expose(ctx, list)
		if err != nil {
			return image.Point{}, err
		}
		return p.uncover(ctx, now, spots(part.Intersect(now.Visible())))
	}
	windows, err := p.desktop.Windows()
	for _, w := range windows {
		if w.popup() && w.Bounds.Overlaps(part) {
			return centre(w.Bounds.Intersect(part)), nil
		}
	}
	return image.Point{}, cmp.Or(err, Fail(CodeOffScreen, "the drop-down list of %s is not on the screen", list))
}

func (p *Program) click(ctx context.Context, at image.Point, button Button, times int) error {
	if distance(at, p.lastClick) < doubleClickReach {
		if err := Sleep(ctx, doubleClickTime-time.Since(p.lastClickAt)); err != nil {
			return err
		}
	}
	p.lastClick, p.lastClickAt = at, time.Now()
	return p.mouse(ctx, at, clicks(button, times)...)
}

func clicks(button Button, times int) []ButtonEvent {
	return slices.Repeat([]ButtonEvent{{button, true}, {button, false}}, times)
}

func (p *Program) mouse(ctx context.Context, at image.Point, events ...ButtonEvent) error {
	if err := ctx.Err(); err != nil { // otherwise the click would wait in the paused program's queue
		return err
	}
	err := p.desktop.Mouse(at, events...)
	if err == nil {
		p.inputs.Add(1)
	}
	return err
}

// aim gives a point at which a click reaches the element now.
func (p *Program) aim(ctx context.Context, e *Element) (image.Point, error) {
	e, err := p.expose(ctx, e)
	if err != nil {
		return image.Point{}, err
	}
	return p.uncover(ctx, e, spots(e.Visible()))
}

// expose brings an element into view, and returns the element as it is then.
func (p *Program) expose(ctx context.Context, e *Element) (now *Element, err error) {
	now, err = p.refresh(ctx, e)
	if err != nil {
		return nil, err
	} else if err := p.usable(ctx, now); err != nil {
		return nil, err
	}
	if !now.inMenu() {
		err = p.closeMenus(ctx)
	}
	if window := now.place.window; window.Hidden && err == nil {
		err = p.activate(ctx, window)
		if err == nil {
			now, err = p.atRest(ctx, now)
		}
	}
	if err != nil || !now.Visible().Empty() {
		return now, err
	}
	err = e.node.Do(ctx, Reveal)
	if err == nil {
		_, err = Poll(ctx, effectWait, func() (bool, error) {
			now, err = p.atRest(ctx, now)
			return err == nil && !now.Visible().Empty(), err
		})
	}
	if Is(err, CodeUnsupported) || err == nil && now.Visible().Empty() {
		return nil, Fail(CodeOffScreen, "%s is not on the screen: open its menu or tab first, or use ui_invoke", e)
	}
	return now, err
}

// atRest waits until an element has stopped moving, as after scrolling or after its window is restored.
func (p *Program) atRest(ctx context.Context, e *Element) (now *Element, err error) {
	const frames = 100 * time.Millisecond
	now = e
	_, err = Poll(ctx, effectWait, func() (bool, error) {
		before := now
		err = Sleep(ctx, frames)
		if err == nil {
			now, err = p.refresh(ctx, e)
		}
		return err == nil && before != e && now.Bounds == before.Bounds && now.place.window == before.place.window, err
	})
	return now, err
}

// spots lists places in a rectangle, its centre first.
func spots(r image.Rectangle) (points []image.Point) {
	for _, y := range []int{8, 4, 12, 1, 15} {
		for _, x := range []int{8, 4, 12, 1, 15} {
			points = append(points, r.Min.Add(image.Pt(r.Dx()*x/16, r.Dy()*y/16)))
		}
	}
	return points
}

// uncover returns one of the points at which the element's own window is on top. It raises that window if necessary.
func (p *Program) uncover(ctx context.Context, e *Element, points []image.Point) (at image.Point, err error) {
	reaches := func(points []image.Point) (bool, error) {
		windows, err := p.desktop.Windows()
		for _, at = range points {
			id, err := p.desktop.WindowAt(at)
			if top, own := windowByID(windows, id); err != nil ||
				own && (id == e.place.window.ID || top.popup() && e.inMenu()) {
				return err == nil, err
			}
		}
		return false, err
	}
	if ok, err := reaches(points[:1]); ok || err != nil {
		return at, err
	} else if err := p.desktop.Raise(e.place.window); err != nil {
		return at, err
	}
	if ok, err := Poll(ctx, effectWait, func() (bool, error) { return reaches(points[:1]) }); ok || err != nil {
		return at, err
	} else if ok, err := reaches(points); ok || err != nil {
		return at, err
	}
	return at, Fail(CodeCovered, "%s is under another window, or beyond the edge of the screen, so nothing was sent: "+
		"use ui_invoke, or ask the person to uncover it", e)
}

// uncoverPoint makes sure that one of the program's windows is on top at a point.
func (p *Program) uncoverPoint(ctx context.Context, at image.Point) error {
	windows, err := p.windows(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(windows, func(w Window) bool { return !w.Hidden && at.In(w.Bounds) })
	if i < 0 {
		bounds := front(windows).Bounds
		return Fail(CodeOutside, "%v is in none of the program's windows, so nothing was sent. "+
			"Coordinates are the screen's, on which its window spans %v", at, bounds)
	}
	reaches := func() (bool, error) {
		id, err := p.desktop.WindowAt(at)
		return id != 0, err
	}
	if ok, err := reaches(); ok || err != nil {
		return err
	} else if err := p.desktop.Raise(windows[i]); err != nil {
		return err
	}
	if ok, err := Poll(ctx, effectWait, reaches); ok || err != nil {
		return err
	}
	return ErrCovered
}

// Scroll turns the mouse wheel over an element by a number of notches.
func (p *Program) Scroll(ctx context.Context, e *Element, wheel Button, notches int) error {
	now, err := p.expose(ctx, e)
	if err != nil {
		return err
	}
	// The wheel changes the value of some controls, so the pointer is placed beside those controls.
	points := spots(now.Visible())
	beside := slices.DeleteFunc(slices.Clone(points), func(at image.Point) bool {
		return first(all(e.Children...), func(inner *Element) bool {
			return inner.is("Slider", "Spinner", "ComboBox", "TabItem", "ScrollBar") && at.In(inner.Visible())
		}) != nil
	})
	if len(beside) > 0 {
		points = beside
	}
	at, err := p.uncover(ctx, now, points)
	if err != nil {
		return err
	}
	return p.mouse(ctx, at, clicks(wheel, notches)...)
}

// Target is an element, or else a point of the screen.
type Target struct {
	Element *Element
	Point   image.Point
}

func (p *Program) reach(ctx context.Context, t Target) (image.Point, error) {
	if t.Element != nil {
		return p.aim(ctx, t.Element)
	}
	if err := p.uncoverPoint(ctx, t.Point); err != nil {
		return t.Point, err
	}
	return t.Point, p.usableAt(ctx, t.Point)
}

// Drag drags with the left button. Both ends must be in the program's windows.
func (p *Program) Drag(ctx context.Context, source, target Target) (from, to image.Point, err error) {
	to, err = p.reach(ctx, target)
	if err != nil {
		return from, to, err
	}
	from, err = p.reach(ctx, source)
	if err != nil {
		return from, to, err
	}
	if target.Element != nil { // bringing the source into view may have scrolled the target
		now, err := p.refresh(ctx, target.Element)
		if err != nil {
			return from, to, err
		} else if now.Visible().Empty() {
			return from, to, Fail(CodeOffScreen, "%s and the place to drag from are not in view together", now)
		} else if !to.In(now.Visible()) {
			to = centre(now.Visible())
		}
	}
	if err := Sleep(ctx, doubleClickTime-time.Since(p.lastClickAt)); err != nil {
		return from, to, err
	} else if err := p.mouse(ctx, from, ButtonEvent{LeftButton, true}); err != nil {
		return from, to, err
	}
	p.lastClick, p.lastClickAt = from, time.Now()
	for step := 1; step <= dragSteps+1 && err == nil; step++ {
		err = Sleep(ctx, dragStepTime)
		if err == nil {
			err = p.mouse(ctx, from.Add(to.Sub(from).Mul(min(step, dragSteps)).Div(dragSteps)))
		}
	}
	if err == nil {
		err = p.settle(ctx)
	}
	// The button is always released, and never over another program.
	end := to
	if id, fault := p.desktop.WindowAt(to); err != nil || id == 0 {
		end, err = from, cmp.Or(err, fault,
			Fail(CodeCovered, "another window came to cover %v, so the drag was taken back", to))
		_ = p.desktop.Mouse(from)
		_ = Sleep(ctx, dragSteps*dragStepTime) // gives the toolkit time to notice that the pointer has left that window
	}
	return from, to, cmp.Or(err, p.desktop.Mouse(end, ButtonEvent{LeftButton, false}))
}
