package draw

import "math"

// Point is a place in a drawing, in the windows' units. Y grows downwards.
type Point struct{ X, Y float64 }

// Pt makes a Point.
func Pt(x, y float64) Point { return Point{x, y} }

// Add gives p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub gives p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale multiplies both coordinates.
func (p Point) Scale(by float64) Point { return Point{p.X * by, p.Y * by} }

// Distance is how far p is from q.
func (p Point) Distance(q Point) float64 {
	d := p.Sub(q)
	return math.Sqrt(d.X*d.X + d.Y*d.Y)
}

func (p Point) toSegment(a, b Point) float64 {
	along, to := b.Sub(a), p.Sub(a)
	share := (to.X*along.X + to.Y*along.Y) / (along.X*along.X + along.Y*along.Y + 1e-12)
	if share < 0 {
		share = 0
	} else if share > 1 {
		share = 1
	}
	return to.Distance(along.Scale(share))
}

// Rect is an area. The zero Rect is no area at all.
type Rect struct{ Min, Max Point }

// Centred makes a Rect of the given size, with its centre at a point.
func Centred(centre Point, width, height float64) Rect {
	half := Point{width / 2, height / 2}
	return Rect{centre.Sub(half), centre.Add(half)}
}

// Around makes the smallest Rect that holds some points.
func Around(points ...Point) Rect {
	r := Rect{points[0], points[0]}
	for _, p := range points[1:] {
		r = Rect{Point{min(r.Min.X, p.X), min(r.Min.Y, p.Y)}, Point{max(r.Max.X, p.X), max(r.Max.Y, p.Y)}}
	}
	return r
}

// W is the width.
func (r Rect) W() float64 { return r.Max.X - r.Min.X }

// H is the height.
func (r Rect) H() float64 { return r.Max.Y - r.Min.Y }

// Centre is the middle.
func (r Rect) Centre() Point { return r.Min.Add(r.Max).Scale(0.5) }

// Grow adds a margin on every side.
func (r Rect) Grow(by float64) Rect { return Rect{r.Min.Sub(Point{by, by}), r.Max.Add(Point{by, by})} }

// Move shifts r.
func (r Rect) Move(by Point) Rect { return Rect{r.Min.Add(by), r.Max.Add(by)} }

// Union is the smallest Rect that holds both.
func (r Rect) Union(other Rect) Rect {
	if r == (Rect{}) {
		return other
	}
	return Around(r.Min, r.Max, other.Min, other.Max)
}

// Holds reports whether p is in r or on its edge.
func (r Rect) Holds(p Point) bool {
	return r.Min.X <= p.X && p.X <= r.Max.X && r.Min.Y <= p.Y && p.Y <= r.Max.Y
}

// Overlaps reports whether r and other share more than an edge.
func (r Rect) Overlaps(other Rect) bool {
	return r.Min.X < other.Max.X && other.Min.X < r.Max.X && r.Min.Y < other.Max.Y && other.Min.Y < r.Max.Y
}

// Crossed reports whether a line through points enters r.
func (r Rect) Crossed(points []Point) bool {
	for i := 1; i < len(points); i++ {
		if a, b := points[i-1], points[i]; r.Overlaps(Around(a, b)) && r.straddles(a, b) {
			return true
		}
	}
	return false
}

// straddles reports whether r has corners on both sides of the line through a and b.
func (r Rect) straddles(a, b Point) bool {
	var left, right bool
	for _, corner := range []Point{r.Min, r.Max, {r.Min.X, r.Max.Y}, {r.Max.X, r.Min.Y}} {
		side := (b.X-a.X)*(corner.Y-a.Y) - (b.Y-a.Y)*(corner.X-a.X)
		left, right = left || side < 0, right || side > 0
	}
	return left && right
}

// Curve returns points along the cubic Bézier curve from a to d. The point a itself is not included.
func Curve(a, b, c, d Point) []Point {
	// At this spacing, the corners between segments do not show even when the map is zoomed in.
	const spacing, fewest, most = 7, 12, 32
	steps := min(max(int(a.Distance(d)/spacing), fewest), most)
	points := make([]Point, steps)
	for i := range points {
		t := float64(i+1) / float64(steps)
		u := 1 - t
		points[i] = a.Scale(u * u * u).Add(b.Scale(3 * u * u * t)).Add(c.Scale(3 * u * t * t)).Add(d.Scale(t * t * t))
	}
	return points
}
