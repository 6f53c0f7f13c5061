package monitors

import (
	"image"
	"slices"
	"testing"
)

func TestPlace(t *testing.T) {
	left, right, gone := image.Rect(0, 0, 1920, 1080), image.Rect(1920, 0, 3200, 1024), image.Rect(5000, 0, 6000, 800)
	small := image.Rect(2000, 50, 3000, 800)
	for name, c := range map[string]struct {
		layout     Layout
		remembered *Placement
		want       Placement
	}{
		"two monitors":     {Layout{left, right}, nil, Placement{PFD: left, MFD: right}},
		"one monitor":      {Layout{left}, nil, Placement{PFD: left, MFD: left.Inset(60), Docked: true}},
		"remembered":       {Layout{left, right}, &Placement{PFD: small, MFD: left}, Placement{PFD: small, MFD: left}},
		"MFD out of view":  {Layout{left, right}, &Placement{PFD: small, MFD: gone}, Placement{PFD: small, MFD: left}},
		"both out of view": {Layout{left, right}, &Placement{PFD: gone, MFD: gone}, Placement{PFD: left, MFD: right}},
		"docked by the user": {
			Layout{left, right}, &Placement{PFD: left, MFD: right, Docked: true},
			Placement{PFD: left, MFD: right, Docked: true},
		},
	} {
		if got := c.layout.Place(c.remembered); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	if got := (Layout{left.Union(right), left, left, right}).distinct(); !slices.Equal(got, Layout{left, right}) {
		t.Errorf("mirrors and spans count as monitors: %v", got)
	}
}
