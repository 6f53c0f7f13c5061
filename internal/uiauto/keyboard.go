package uiauto

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Focus brings an element's window to the front, and gives the element the keyboard focus.
func (p *Program) Focus(ctx context.Context, e *Element) error {
	if err := p.usable(ctx, e); err != nil {
		return err
	}
	if !e.inMenu() {
		if err := p.closeMenus(ctx); err != nil {
			return err
		} else if err := p.activate(ctx, e.place.window); err != nil || e.Parent == nil {
			return err
		}
	}
	for inner := range all(e) { // a container may pass the focus on, as a combo box does to its field
		if inner.Showing || inner == e {
			if err := p.do(ctx, inner, Focus); !Is(err, CodeUnsupported) {
				return err
			}
		}
	}
	return e.lacks("does not take the keyboard focus")
}

// activate gives a window the keyboard focus.
func (p *Program) activate(ctx context.Context, w Window) error {
	has := func() (bool, error) {
		focused, err := p.desktop.Focused()
		return focused == w.ID, err
	}
	if ok, err := has(); ok || err != nil {
		return err
	} else if err := p.desktop.Raise(w); err != nil {
		return err
	}
	if ok, err := Poll(ctx, effectWait, has); err != nil {
		return err
	} else if !ok {
		return Fail(CodeCovered,
			"the window %q could not get the keyboard, so nothing was sent: ask the person to bring it to the front", w.Title)
	}
	return p.settle(ctx)
}

// Type sends strokes to the element of the program that has the keyboard focus, and returns how many were sent.
func (p *Program) Type(ctx context.Context, strokes []Stroke) (sent int, err error) {
	ready := false
	for i, stroke := range strokes {
		err = ctx.Err()
		if err == nil && !ready {
			err = p.takeKeyboard(ctx)
		}
		if err == nil {
			err = p.press(ctx, stroke)
		}
		if err != nil {
			break
		}
		// Any key except a character may open or close a window, and the next key must wait for that.
		sent, ready = sent+1, stroke.Key == "" && stroke.Modifiers&^Shift == 0
		if !ready && i < len(strokes)-1 {
			err = p.settle(ctx)
			if err != nil {
				break
			}
		}
	}
	if err != nil && sent > 0 {
		err = fmt.Errorf("after %d of %d keys: %w", sent, len(strokes), err)
	}
	return sent, err
}

// TypeInto is Type for a field that has the keyboard focus. If the strokes are only characters, it checks that they have
// arrived. differs is the field's text if that does not hold them, as after a limit on its length.
func (p *Program) TypeInto(ctx context.Context, e *Element, strokes []Stroke) (sent int, differs string, err error) {
	var typed []rune
	for _, stroke := range strokes {
		if stroke.Key == "" && stroke.Modifiers == 0 {
			typed = append(typed, stroke.Rune)
		} else if stroke != (Stroke{Modifiers: Control, Rune: 'a'}) || len(typed) > 0 {
			e = nil
		}
	}
	if e == nil || len(typed) == 0 || !e.is("Edit") || e.ClassName == "password text" {
		sent, err = p.Type(ctx, strokes)
		return sent, "", err
	}
	before, _, unreadable := e.node.Text(ctx)
	sent, err = p.Type(ctx, strokes)
	if err != nil || unreadable != nil {
		return sent, "", err
	}
	var now string
	arrived, unreadable := Poll(ctx, effectWait, func() (_ bool, err error) {
		now, _, err = e.node.Text(ctx)
		hidden := now != "" && strings.Trim(now, "*•●") == "" && utf8.RuneCountInString(now) >= len(typed)
		return hidden || strings.Contains(now, string(typed)) && (now != before || len(typed) < len(strokes)), err
	})
	switch {
	case arrived || unreadable != nil || strings.Contains(now, string(typed)):
		return sent, "", nil
	case now == before:
		return sent, "", Fail(CodeNoEffect, "%s has not taken the keys: it may be read-only, or refuse these characters", e)
	}
	return sent, now, nil
}

func (p *Program) takeKeyboard(ctx context.Context) error {
	if focused, err := p.desktop.Focused(); focused != 0 || err != nil {
		return err
	}
	windows, err := p.windows(ctx)
	if err != nil {
		return err
	}
	return p.activate(ctx, front(windows))
}

func (p *Program) press(ctx context.Context, stroke Stroke) error {
	err := p.desktop.Press(ctx, stroke)
	if err == nil {
		p.inputs.Add(1)
	}
	return err
}

// shielded reports whether a pop-up is open that only the tree can tell from a tooltip or another overlay.
func (p *Program) shielded(ctx context.Context) (bool, error) {
	windows, err := p.desktop.Windows()
	if err != nil || !slices.ContainsFunc(windows, func(w Window) bool { return w.Kind == Overlay }) {
		return false, err
	}
	tree, err := p.read(ctx, limits{depth: 1, children: MostElements, showing: true})
	return first(all(tree.Windows...), func(e *Element) bool { return e.Shield && e.Showing }) != nil, err
}

// closeMenus dismisses the program's open menus, which would swallow input that is meant for a window.
func (p *Program) closeMenus(ctx context.Context) error {
	const deepestMenu = 5
	for range deepestMenu {
		windows, err := p.desktop.Windows()
		open := slices.ContainsFunc(windows, func(w Window) bool { return w.Kind == Menu })
		if err == nil && !open {
			open, err = p.shielded(ctx)
			if err == nil && open { // such a pop-up does not grab the keyboard
				err = p.takeKeyboard(ctx)
			}
		}
		if err != nil || !open {
			return err
		}
		if err := p.desktop.Press(ctx, Stroke{Key: "ESC"}); err != nil {
			return err
		} else if err := p.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}
