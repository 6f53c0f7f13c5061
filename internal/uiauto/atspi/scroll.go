package atspi

import (
	"cmp"
	"context"
	"image"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/uiauto"
)

// mostPages limits how many pages are scrolled through in search of an element.
const mostPages = 2000

func (n *node) reveal(ctx context.Context, k *kind) error {
	const anywhere = uint32(6)
	if err := tell(ctx, n.object, "Component.ScrollTo", anywhere); !missing(err) {
		return err
	}
	err := n.scrollTo(ctx, uiauto.MostDepth)
	if k.role == roleTableCell && optional(err) == nil {
		return tell(ctx, n.object, "Component.GrabFocus")
	}
	return err
}

// scrollTo scrolls a widget into view, which GTK cannot be asked to do. GTK reports no place for a widget that is out
// of view, so the pane is scrolled page by page until the widget has a place.
func (o object) scrollTo(ctx context.Context, depth int) error {
	pane, role := o, uint32(0)
	for role != roleScrollPane {
		var err error
		pane, err = pane.parent(ctx)
		if err == nil && pane.path != rootPath && depth > 0 {
			role, err = ask[uint32](ctx, pane, "Accessible.GetRole")
		} else if optional(err) == nil {
			err = uiauto.ErrUnsupported
		}
		depth--
		if err != nil {
			return err
		}
	}
	outer, err := pane.bounds(ctx)
	if err == nil && outer.Empty() {
		err = pane.scrollTo(ctx, depth)
		if err == nil {
			outer, err = pane.bounds(ctx)
		}
	}
	role, _ = ask[uint32](ctx, o, "Accessible.GetRole")
	if err != nil || outer.Empty() || role == roleTableCell { // a table can scroll to its own cells
		return cmp.Or(err, uiauto.ErrUnsupported)
	}
	bars, err := pane.scrollBars(ctx)
	if err != nil {
		return err
	}
	pages := 0
	for y := 0; y < bars.end.Y+outer.Dy(); y += outer.Dy() {
		for x := 0; x < bars.end.X+outer.Dx() && pages < mostPages; x, pages = x+outer.Dx(), pages+1 {
			at := image.Pt(x, y)
			if err := bars.set(ctx, at); err != nil {
				return err
			} else if inner, err := o.bounds(ctx); err != nil {
				return err
			} else if !inner.Empty() {
				return bars.centre(ctx, inner, outer)
			}
		}
	}
	return cmp.Or(bars.set(ctx, bars.at), uiauto.ErrUnsupported)
}

// scrollBars are the scroll bars of a pane. In GTK they count in pixels.
type scrollBars struct {
	pane         object
	across, down *object
	at, end      image.Point
}

func (o object) scrollBars(ctx context.Context) (scrollBars, error) {
	bars := scrollBars{pane: o}
	children, err := o.children(ctx)
	for _, bar := range children {
		if role, _ := ask[uint32](ctx, bar, "Accessible.GetRole"); role != roleScrollBar {
			continue
		}
		state, stateErr := bar.states(ctx)
		at, atErr := property[float64](ctx, bar, "Value", "CurrentValue")
		end, endErr := property[float64](ctx, bar, "Value", "MaximumValue")
		err = cmp.Or(err, stateErr, atErr, endErr)
		if state.any(stateVertical) {
			bars.down, bars.at.Y, bars.end.Y = &bar, int(at), int(end)
		} else {
			bars.across, bars.at.X, bars.end.X = &bar, int(at), int(end)
		}
	}
	return bars, err
}

func (b scrollBars) set(ctx context.Context, to image.Point) (err error) {
	for bar, value := range map[*object]int{b.across: to.X, b.down: to.Y} {
		if bar != nil && err == nil {
			err = bar.call(ctx, "org.freedesktop.DBus.Properties.Set", prefix+"Value", "CurrentValue",
				dbus.MakeVariant(float64(value))).Err
		}
	}
	return err
}

func (b scrollBars) centre(ctx context.Context, inner, outer image.Rectangle) error {
	now, err := b.pane.scrollBars(ctx) // the last page may be shorter than the others
	if err != nil {
		return err
	}
	return b.set(ctx, now.at.Add(inner.Min.Add(inner.Max).Sub(outer.Min).Sub(outer.Max).Div(2)))
}
