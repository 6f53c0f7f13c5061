package x11

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/uiauto"
)

// deepestFrame is how far below the root a window manager may put a window.
const deepestFrame = 4

var errDisplayGone = uiauto.Fail(uiauto.CodeUnavailable, "the X display has closed")

// Windows implements uiauto.Screen.
func (s *Screen) Windows() ([]uiauto.Window, error) {
	type found struct {
		id, top xproto.Window
		height  int // the stacking position of top, which is the root's child that holds the window
	}
	tops, err := s.children(s.root)
	if err != nil {
		return nil, errDisplayGone
	}
	var level, ours []found
	for height, top := range tops {
		level = append(level, found{top, top, height})
	}
	own := s.ownership()
	for range deepestFrame {
		var asked []xproto.QueryTreeCookie
		var frames []found
		for _, f := range level {
			if own(f.id) {
				ours = append(ours, f)
			} else {
				asked, frames = append(asked, xproto.QueryTree(s.conn, f.id)), append(frames, f)
			}
		}
		level = nil
		for i, cookie := range asked {
			if reply, err := cookie.Reply(); err == nil && reply != nil {
				for _, child := range reply.Children {
					level = append(level, found{child, frames[i].top, frames[i].height})
				}
			}
		}
	}
	slices.SortStableFunc(ours, func(a, b found) int { return cmp.Compare(b.height, a.height) })
	var windows []uiauto.Window
	for _, f := range ours {
		if w, ok := s.describe(f.id); ok {
			windows = append(windows, w)
		}
	}
	return windows, nil
}

// children lists the children of a window, from the bottom of the stack to the top.
func (s *Screen) children(w xproto.Window) ([]xproto.Window, error) {
	reply, err := xproto.QueryTree(s.conn, w).Reply()
	if err != nil || reply == nil {
		return nil, cmp.Or(err, errDisplayGone)
	}
	return reply.Children, nil
}

// shown gives the place of a window that has pixels on the screen.
func (s *Screen) shown(id xproto.Window) (bounds image.Rectangle, attributes *xproto.GetWindowAttributesReply, ok bool) {
	asked, size, place := xproto.GetWindowAttributes(s.conn, id), xproto.GetGeometry(s.conn, xproto.Drawable(id)),
		xproto.TranslateCoordinates(s.conn, id, s.root, 0, 0)
	attributes, _ = asked.Reply()
	geometry, _ := size.Reply()
	origin, _ := place.Reply()
	if attributes == nil || geometry == nil || origin == nil || attributes.Class != xproto.WindowClassInputOutput {
		return bounds, nil, false
	}
	bounds = image.Rect(0, 0, int(geometry.Width), int(geometry.Height)).Add(image.Pt(int(origin.DstX), int(origin.DstY)))
	return bounds, attributes, attributes.MapState == xproto.MapStateViewable
}

func (s *Screen) describe(id xproto.Window) (w uiauto.Window, ok bool) {
	bounds, attributes, shown := s.shown(id)
	if attributes == nil || bounds.Dx() <= 1 || bounds.Dy() <= 1 { // toolkits create tiny windows for their own purposes
		return w, false
	}
	if state := s.property(id, "WM_STATE"); !shown && (len(state) == 0 || state[0] == 0) { // withdrawn, not minimised
		return w, false
	}
	w = uiauto.Window{ID: uiauto.WindowID(id), Title: string(s.property(id, "_NET_WM_NAME")), Bounds: bounds, Hidden: !shown}
	if w.Title == "" {
		w.Title = string(s.property(id, "WM_NAME"))
	}
	const prefix = "_NET_WM_WINDOW_TYPE"
	switch kind := s.property(id, prefix); {
	case s.lists(kind, prefix+"_TOOLTIP", prefix+"_DND"):
		return w, false
	case !attributes.OverrideRedirect:
		w.Owner = uiauto.WindowID(word(s.property(id, "WM_TRANSIENT_FOR"), 0))
		if s.lists(kind, prefix+"_DIALOG") || w.Owner != 0 {
			w.Kind = uiauto.Dialog
		}
		w.TakesInput, w.RefusesInput = s.inputHints(id)
	case s.lists(kind, prefix+"_POPUP_MENU", prefix+"_DROPDOWN_MENU", prefix+"_COMBO", prefix+"_MENU"):
		w.Kind = uiauto.Menu
	default:
		w.Kind = uiauto.Overlay
	}
	return w, !attributes.OverrideRedirect || bounds.Max.X > 0 && bounds.Max.Y > 0
}

// inputHints reads what Avalonia tells the window manager of a window that a modal dialog blocks: that it wants no
// input, and cannot be minimised.
func (s *Screen) inputHints(id xproto.Window) (takes, refuses bool) {
	const hasInputHint, hasFunctions, minimise = 1, 1, 8
	hints, motif := s.property(id, "WM_HINTS"), s.property(id, "_MOTIF_WM_HINTS")
	if word(motif, 0)&hasFunctions == 0 {
		return false, false
	}
	wantsNone, minimises := word(hints, 0)&hasInputHint != 0 && word(hints, 1) == 0, word(motif, 1)&minimise != 0
	return minimises && !wantsNone, wantsNone && !minimises
}

// word gives one of the numbers of a property, or 0 if there are fewer.
func word(property []byte, index int) uint32 {
	if len(property) < 4*(index+1) {
		return 0
	}
	return xgb.Get32(property[4*index:])
}

// WindowAt implements uiauto.Screen.
func (s *Screen) WindowAt(p image.Point) (uiauto.WindowID, error) {
	if !p.In(s.area()) {
		return 0, nil
	}
	own, top := s.ownership(), xproto.Window(0)
	for w := s.root; ; {
		reply, err := xproto.TranslateCoordinates(s.conn, s.root, w, int16(p.X), int16(p.Y)).Reply()
		switch {
		case err != nil || reply == nil:
			return 0, nil // destroyed just now
		case reply.Child == 0 && s.samePids && !own(w): // another program's window, embedded in one of ours
			return 0, nil
		case reply.Child == 0:
			return uiauto.WindowID(top), nil
		case top == 0 && own(reply.Child):
			top = reply.Child
		}
		w = reply.Child
	}
}

func (s *Screen) area() image.Rectangle {
	bounds, _, _ := s.shown(s.root)
	return bounds.Intersect(image.Rect(0, 0, math.MaxInt16, math.MaxInt16))
}

// Focused implements uiauto.Screen.
func (s *Screen) Focused() (uiauto.WindowID, error) {
	focus, err := xproto.GetInputFocus(s.conn).Reply()
	if err != nil || focus == nil {
		return 0, errDisplayGone
	}
	own, top := s.ownership(), xproto.Window(0)
	for w := focus.Focus; w != s.root && w != xproto.InputFocusNone && w != xproto.InputFocusPointerRoot; {
		if own(w) {
			top = w
		} else if w == focus.Focus && s.samePids {
			break
		}
		tree, err := xproto.QueryTree(s.conn, w).Reply()
		if err != nil || tree == nil {
			return 0, nil
		}
		w = tree.Parent
	}
	return uiauto.WindowID(top), nil
}

// Raise implements uiauto.Screen.
func (s *Screen) Raise(w uiauto.Window) error {
	id := xproto.Window(w.ID)
	switch {
	case w.Kind == uiauto.Menu || w.Kind == uiauto.Overlay:
	case len(s.property(id, "WM_STATE")) > 0 && s.lists(s.property(s.root, "_NET_SUPPORTED"), "_NET_ACTIVE_WINDOW"):
		const fromPager = 2 // a window manager treats a pager's requests as the person's own
		s.send(s.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, id,
			"_NET_ACTIVE_WINDOW", fromPager)
		return nil
	default: // there is no window manager to ask
		xproto.SetInputFocus(s.conn, xproto.InputFocusParent, id, xproto.TimeCurrentTime)
	}
	xproto.ConfigureWindow(s.conn, id, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	return nil
}

func (s *Screen) send(to xproto.Window, mask uint32, about xproto.Window, kind string, words ...uint32) {
	data := xproto.ClientMessageDataUnionData32New(append(words, make([]uint32, 5-len(words))...))
	xproto.SendEvent(s.conn, false, to, mask,
		string(xproto.ClientMessageEvent{Format: 32, Window: about, Type: s.atom(kind), Data: data}.Bytes()))
}
