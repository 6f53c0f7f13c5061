package uiauto

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"

	"github.com/HugoSmits86/nativewebp"
	"golang.org/x/image/draw"
)

// mostMarks limits the numbered elements. More could not be told apart on one picture.
const mostMarks = 300

// HiddenColor fills the parts of a screenshot that do not show the program's own pixels.
var HiddenColor = color.RGBA{0x7f, 0x80, 0x81, 0xff}

// Screenshot shows the program's front window, together with its other windows that overlap that window.
type Screenshot struct {
	Image *image.RGBA // from (0, 0)
	// Area is the part of the screen that the image shows.
	Area  image.Rectangle
	Title string
	// Marks are the numbered elements. Their numbers start at 1.
	Marks []*Element
	// Lacking says why there are no Marks, if the program has no accessibility tree.
	Lacking string
}

// Scale returns the number of the picture's pixels for each pixel of the screen.
func (s *Screenshot) Scale() float64 { return float64(s.Image.Rect.Dx()) / float64(s.Area.Dx()) }

// Screenshot takes a picture that is at most maxWidth wide.
func (p *Program) Screenshot(ctx context.Context, maxWidth int, paused bool) (*Screenshot, error) {
	if paused && !p.HasWindows() {
		return nil, Fail(CodeNoWindow, "the program is paused, and has no window yet: continue it")
	}
	windows, err := p.windows(ctx)
	if err != nil {
		return nil, err
	}
	main := front(windows)
	if main.Hidden {
		return nil, Fail(CodeOffScreen,
			"the window %q is minimised or on another desktop: ui_set_focus with control_type Window brings it back", main.Title)
	}
	shot := &Screenshot{Title: main.Title}
	var layers []*image.RGBA
	for _, w := range slices.Backward(windows) {
		if w.Hidden || w.Kind != Menu && !w.Bounds.Overlaps(main.Bounds) {
			continue
		}
		if layer, err := p.desktop.Capture(ctx, w, paused); err == nil {
			layers, shot.Area = append(layers, layer), shot.Area.Union(layer.Rect)
		} else if w.ID == main.ID || ctx.Err() != nil {
			return nil, err
		}
	}
	full := image.NewRGBA(image.Rectangle{Max: shot.Area.Size()})
	draw.Draw(full, full.Rect, image.NewUniform(HiddenColor), image.Point{}, draw.Src)
	for _, layer := range layers {
		draw.Draw(full, layer.Rect.Sub(shot.Area.Min), layer, layer.Rect.Min, draw.Over)
	}
	shot.Image = full
	if full.Rect.Dx() > maxWidth {
		shot.Image = image.NewRGBA(image.Rect(0, 0, maxWidth,
			max(1, (full.Rect.Dy()*maxWidth+full.Rect.Dx()/2)/full.Rect.Dx())))
		draw.CatmullRom.Scale(shot.Image, shot.Image.Rect, full, full.Rect, draw.Src, nil)
	}
	return shot, nil
}

// Annotated takes a picture on which the elements in view are numbered.
func (p *Program) Annotated(ctx context.Context, maxWidth, depth int, interactiveOnly bool) (*Screenshot, error) {
	reach := onScreen
	reach.depth = depth
	tree, err := p.read(ctx, reach)
	if err != nil {
		return nil, err
	}
	shot, err := p.Screenshot(ctx, maxWidth, false)
	if err != nil {
		return nil, err
	}
	windows, err := p.desktop.Windows()
	shot.Lacking = tree.Lacking
	if err != nil || tree.Lacking != "" {
		return shot, err
	}
	var boxes []image.Rectangle
	for _, e := range distinct(slices.Collect(all(tree.Windows...))) {
		box := e.Visible().Intersect(shot.Area)
		covered := slices.ContainsFunc(windows[:min(e.place.rank, len(windows))], func(w Window) bool {
			return !w.Hidden && centre(box).In(w.Bounds) && (!w.popup() || !e.inMenu())
		})
		if !box.Empty() && !covered && tree.blocking(e) == nil && (e.interactive() || !interactiveOnly) &&
			len(shot.Marks) < mostMarks {
			shot.Marks, boxes = append(shot.Marks, e), append(boxes, shot.inPicture(box))
		}
	}
	drawMarks(shot.Image, boxes)
	return shot, nil
}

func (s *Screenshot) inPicture(r image.Rectangle) image.Rectangle {
	r = r.Sub(s.Area.Min)
	return image.Rectangle{r.Min.Mul(s.Image.Rect.Dx()).Div(s.Area.Dx()), r.Max.Mul(s.Image.Rect.Dx()).Div(s.Area.Dx())}
}

// leastWebPPixels keeps from the encoder the black pictures of up to three pixels, on which it panics.
const leastWebPPixels = 4

// Encode returns the picture as png, webp or jpeg. The quality applies only to jpeg.
func (s *Screenshot) Encode(format string, quality int) ([]byte, error) {
	var out bytes.Buffer
	var err error
	switch format {
	case "jpeg":
		err = jpeg.Encode(&out, s.Image, &jpeg.Options{Quality: quality})
	case "webp":
		if s.Image.Rect.Dx()*s.Image.Rect.Dy() < leastWebPPixels {
			return nil, errors.New("the picture is too small for webp: ask for png")
		}
		err = nativewebp.Encode(&out, s.Image, nil)
	default:
		err = png.Encode(&out, s.Image)
	}
	return out.Bytes(), err
}
