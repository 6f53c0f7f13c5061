package draw

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// SVG writes d as a picture whose text can be searched and copied. Each line of text states its length, so that it
// stays within its box whatever font the viewer has.
func (p Painter) SVG(w io.Writer, d *Drawing) error {
	out, b := &strings.Builder{}, d.Bounds
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="%.1f %.1f %.1f %.1f"`+
		` font-family="Noto Sans, Inter, Helvetica, Arial, sans-serif" stroke-linejoin="round">`+"\n", b.W(), b.H(),
		b.Min.X, b.Min.Y, b.W(), b.H())
	fmt.Fprintln(out, p.svgShape(Shape{Rect: b, Fill: Canvas}))
	for _, frame := range d.Frames {
		fmt.Fprintln(out, p.svgShape(frame))
	}
	for _, wire := range d.Wires {
		fmt.Fprintln(out, p.svgWire(wire))
	}
	for _, shape := range d.Shapes {
		fmt.Fprintln(out, p.svgShape(shape))
	}
	for _, text := range d.Texts {
		fmt.Fprintln(out, p.svgText(text))
	}
	fmt.Fprintln(out, "</svg>")
	_, err := io.WriteString(w, out.String())
	return err
}

func (p Painter) svgColor(tone Tone) string {
	if c := p.color(tone); tone != "" {
		return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
	}
	return "none"
}

func (p Painter) svgShape(s Shape) string {
	paint := fmt.Sprintf(`fill="%s" fill-opacity="%.2f" stroke="%s" stroke-width="%.1f"`, p.svgColor(s.Fill), 1-s.Wash,
		p.svgColor(s.Stroke), s.Width)
	if c := s.Centre(); s.Diamond {
		return fmt.Sprintf(`<polygon points="%s" %s/>`,
			svgPoints(Pt(c.X, s.Min.Y), Pt(s.Max.X, c.Y), Pt(c.X, s.Max.Y), Pt(s.Min.X, c.Y)), paint)
	}
	return fmt.Sprintf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.1f" %s/>`, s.Min.X, s.Min.Y, s.W(),
		s.H(), min(s.Radius, s.H()/2), paint)
}

func (p Painter) svgWire(w Wire) string {
	line, head, dashes := w.Points, "", ""
	if w.Arrow {
		var corners [3]Point
		corners, line = w.head()
		head = fmt.Sprintf(`<polygon points="%s" fill="%s"/>`, svgPoints(corners[:]...), p.svgColor(w.Tone))
	}
	if w.Dashed {
		dashes = fmt.Sprintf(` stroke-dasharray="%d"`, dashLength)
	}
	return fmt.Sprintf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%.1f"%s/>%s`, svgPoints(line...),
		p.svgColor(w.Tone), w.Width, dashes, head)
}

func (p Painter) svgText(t Text) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(t.Text)) // a Builder cannot fail
	weight := "normal"
	if t.Bold {
		weight = "bold"
	}
	return fmt.Sprintf(`<text x="%.1f" y="%.1f" font-size="%g" font-weight="%s" textLength="%.1f" lengthAdjust="spacingAndGlyphs" fill="%s">%s</text>`,
		t.Min.X, t.Centre().Y+baseline*t.Size, t.Size, weight, t.W(), p.svgColor(t.Tone), escaped.String())
}

func svgPoints(points ...Point) string {
	words := make([]string, len(points))
	for i, point := range points {
		words[i] = fmt.Sprintf("%.1f,%.1f", point.X, point.Y)
	}
	return strings.Join(words, " ")
}
