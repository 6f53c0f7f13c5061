package timelineview

import (
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/recording"
	"flightdeck/ui"
)

const (
	titleWidth, barHeight, lanePadding, rightMargin float32 = 190, 20, 10, 16
	// narrowestBar is the width of a column. A bar gets its name from narrowestName on.
	narrowestBar, narrowestName, markSize float32 = 4, 36, 10
	// deepest is how many levels of calls a lane shows.
	deepest = 14
	// fewestEvents ends the zoom.
	fewestEvents = 12
	zoomPerNotch = 0.75
)

// spot is a place on the chart. With exact, its moment is an exception's.
type spot struct {
	lane   int
	moment recording.Moment
	exact  bool
}

// chart draws a picture, and turns the mouse and the keys into places and ranges.
type chart struct {
	widget.BaseWidget
	surface *ui.Surface
	changed func()
	goTo    func(spot)
	step    func(forward bool)

	picture picture
	// from and to are the events that are wanted in view. With a to of 0, that is all.
	from, to  recording.Moment
	firstLane int
	// tops has the top of each lane in view, and then the bottom of the last.
	tops  []float32
	layer *fyne.Container
	// dragged is the lane in which a drag began, or -1.
	dragged int
}

func newChart(surface *ui.Surface, changed func(), goTo func(spot)) *chart {
	c := &chart{surface: surface, changed: changed, goTo: goTo, layer: container.NewWithoutLayout(), dragged: -1}
	c.ExtendBaseWidget(c)
	return c
}

// CreateRenderer implements fyne.Widget.
func (c *chart) CreateRenderer() fyne.WidgetRenderer {
	return ui.NewRenderer(func() fyne.Size { return fyne.NewSize(2*titleWidth, 4*barHeight) }, c.draw, c, c.layer)
}

func (c *chart) plotWidth() float32 { return max(c.Size().Width-titleWidth-rightMargin, titleWidth) }

func (c *chart) columns() int { return int(c.plotWidth() / narrowestBar) }

func (c *chart) set(drawn picture) {
	if drawn.take == nil {
		c.from, c.to, c.firstLane = 0, 0, 0
	}
	moved := drawn.isPast && (!c.picture.isPast || c.picture.now != drawn.now)
	if moved && (drawn.nowLane < c.firstLane || drawn.nowLane >= c.firstLane+len(c.tops)-1) && len(c.tops) > 1 {
		c.firstLane = drawn.nowLane
	}
	c.picture = drawn
	c.Refresh()
	if span := drawn.to - drawn.from; moved && (drawn.now < drawn.from || drawn.now > drawn.to) {
		c.zoom(drawn.now-span/2, drawn.now+span/2)
	}
}

func (c *chart) zoom(from, to recording.Moment) {
	c.from, c.to = max(from, 0), max(to, max(from, 0)+fewestEvents)
	if read := c.picture.read; read != nil && c.to > read.End() {
		c.from, c.to = max(0, c.from-(c.to-read.End())), read.End()
	}
	c.changed()
}

func (c *chart) showAll() {
	c.from, c.to, c.firstLane = 0, 0, 0
	c.changed()
}

func (c *chart) xOf(m recording.Moment) float32 {
	share := float64(m-c.picture.from) / float64(max(c.picture.to-c.picture.from, 1))
	return titleWidth + c.plotWidth()*float32(min(max(share, 0), 1))
}

func (c *chart) momentAt(x float32) recording.Moment {
	share := min(max(float64((x-titleWidth)/c.plotWidth()), 0), 1)
	return c.picture.from + recording.Moment(share*float64(c.picture.to-c.picture.from))
}

func (c *chart) laneAt(y float32) int {
	for i := 1; i < len(c.tops); i++ {
		if y < c.tops[i] {
			return c.firstLane + i - 1
		}
	}
	return -1
}

func (c *chart) draw(size fyne.Size) {
	var objects []fyne.CanvasObject
	fill := func(colour color.Color, x, y, width, height float32) {
		objects = append(objects, canvas.NewRectangle(colour))
		ui.Place(objects[len(objects)-1], x, y, width, min(height, size.Height-y))
	}
	write := func(text string, tone ui.Tone, x, y, width float32) {
		objects = append(objects, ui.NewLabel(text, tone).Small().Stretch())
		ui.Place(objects[len(objects)-1], x, y, width, barHeight)
	}
	drawn := c.picture
	c.tops = []float32{0}
	for _, lane := range drawn.lanes[min(c.firstLane, len(drawn.lanes)):] {
		top := c.tops[len(c.tops)-1]
		if top+2*barHeight > size.Height {
			break
		}
		c.tops = append(c.tops, top+float32(min(lane.Depth, deepest))*barHeight+2*lanePadding)
		write(laneTitle(lane), ui.Ink, ui.Gap, top+lanePadding, titleWidth-2*ui.Gap)
		fill(ui.Color(ui.Border), 0, c.tops[len(c.tops)-1], size.Width, 1)
	}
	topOf := func(lane int) (float32, bool) {
		if lane < c.firstLane || lane >= c.firstLane+len(c.tops)-1 {
			return 0, false
		}
		return c.tops[lane-c.firstLane], true
	}
	for _, bar := range drawn.bars {
		top, inView := topOf(bar.Lane)
		x, y := c.xOf(bar.First), top+lanePadding+float32(bar.Depth)*barHeight
		if width := max(c.xOf(bar.Last+1)-x-1, 1); inView && bar.Depth < deepest && y+barHeight <= size.Height {
			tint := ui.Tint(ui.Cyan, 0.22)
			if drawn.isPast && bar.Lane == drawn.nowLane && bar.First <= drawn.now && drawn.now <= bar.Last {
				tint = ui.Tint(ui.Magenta, 0.35)
			}
			if fill(tint, x, y, width, barHeight-2); width >= narrowestName {
				write(shortName(bar.Name), ui.Ink, x+4, y-1, width-8)
			}
		}
	}
	for _, mark := range drawn.marks {
		if top, inView := topOf(mark.Lane); inView {
			fill(ui.Color(ui.Red), c.xOf(mark.Moment), top+2, 1, c.tops[mark.Lane-c.firstLane+1]-top-4)
			write("✕", ui.Red, c.xOf(mark.Moment)-markSize/2, top-4, 2*markSize)
		}
	}
	if drawn.isPast && drawn.from <= drawn.now && drawn.now <= drawn.to {
		fill(ui.Color(ui.Magenta), c.xOf(drawn.now), 0, 2, size.Height)
	}
	c.layer.Objects = objects
	c.layer.Resize(size)
	c.layer.Refresh()
}

// laneTitle leaves the scheme and the host out of a request's title.
func laneTitle(lane recording.Lane) string {
	method, url, _ := strings.Cut(lane.Title, " ")
	if _, rest, isURL := strings.Cut(url, "://"); isURL {
		_, path, _ := strings.Cut(rest, "/")
		return method + " /" + path
	}
	return lane.Title
}

// shortName keeps the type and the method.
func shortName(name string) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}

// Tapped implements fyne.Tappable. A click on a lane's title zooms to that lane.
func (c *chart) Tapped(event *fyne.PointEvent) {
	c.surface.Focus(c)
	at := spot{lane: c.laneAt(event.Position.Y), moment: c.momentAt(event.Position.X)}
	if at.lane < 0 {
		return
	} else if lane := c.picture.lanes[at.lane]; event.Position.X < titleWidth {
		c.zoom(lane.First, lane.Last+1)
		return
	}
	for _, mark := range c.picture.marks {
		if mark.Lane == at.lane && math.Abs(float64(c.xOf(mark.Moment)-event.Position.X)) <= float64(markSize/2) {
			at.moment, at.exact = mark.Moment, true
		}
	}
	c.goTo(at)
}

// Dragged implements fyne.Draggable.
func (c *chart) Dragged(event *fyne.DragEvent) {
	if c.dragged < 0 {
		c.dragged = c.laneAt(event.Position.Y - event.Dragged.DY)
	}
	if c.dragged >= 0 {
		c.goTo(spot{lane: c.dragged, moment: c.momentAt(event.Position.X)})
	}
}

// DragEnd implements fyne.Draggable.
func (c *chart) DragEnd() { c.dragged = -1 }

// Scrolled implements fyne.Scrollable. The wheel zooms about the pointer, and over the titles it scrolls the lanes.
func (c *chart) Scrolled(event *fyne.ScrollEvent) {
	switch {
	case event.Scrolled.DY == 0:
	case event.Position.X < titleWidth:
		c.scrollLanes(-int(math.Copysign(1, float64(event.Scrolled.DY))))
	default:
		c.zoomAbout(c.momentAt(event.Position.X), event.Scrolled.DY > 0)
	}
}

func (c *chart) scrollLanes(by int) {
	c.firstLane = max(0, min(c.firstLane+by, len(c.picture.lanes)-1))
	c.Refresh()
}

func (c *chart) zoomAbout(centre recording.Moment, in bool) {
	factor := zoomPerNotch
	if !in {
		factor = 1 / factor
	}
	scaled := func(m recording.Moment) recording.Moment { return centre + recording.Moment(float64(m-centre)*factor) }
	c.zoom(scaled(c.picture.from), scaled(c.picture.to))
}

// TypedKey implements fyne.Focusable.
func (c *chart) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyLeft:
		c.step(false)
	case fyne.KeyRight:
		if c.picture.isPast {
			c.step(true)
		}
	case fyne.KeyUp:
		c.scrollLanes(-1)
	case fyne.KeyDown:
		c.scrollLanes(1)
	case fyne.KeyHome:
		c.showAll()
	}
}

// TypedRune implements fyne.Focusable.
func (c *chart) TypedRune(key rune) {
	centre := (c.picture.from + c.picture.to) / 2
	if c.picture.isPast {
		centre = c.picture.now
	}
	if key == '+' || key == '=' || key == '-' {
		c.zoomAbout(centre, key != '-')
	}
}

// FocusGained implements fyne.Focusable.
func (*chart) FocusGained() {}

// FocusLost implements fyne.Focusable.
func (*chart) FocusLost() {}
