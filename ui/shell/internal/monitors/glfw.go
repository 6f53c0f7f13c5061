package monitors

import (
	"image"

	"github.com/go-gl/glfw/v3.3/glfw"
)

func fromGLFW() Layout {
	var layout Layout
	for _, m := range glfw.GetMonitors() {
		x, y, width, height := m.GetWorkarea()
		layout = append(layout, image.Rect(x, y, x+width, y+height))
	}
	return layout.usable()
}

// usable never gives an empty layout, although a remote desktop may report no monitor.
func (l Layout) usable() Layout {
	l = l.distinct()
	if len(l) == 0 {
		return Layout{image.Rect(0, 0, 1280, 720)}
	}
	return l
}

// Bounds is where a window is, with its frame.
func Bounds(window *glfw.Window) image.Rectangle {
	x, y := window.GetPos()
	width, height := window.GetSize()
	left, top, right, bottom := window.GetFrameSize()
	return image.Rect(x-left, y-top, x+width+right, y+height+bottom)
}

// Move puts a window, with its frame, at bounds.
func Move(window *glfw.Window, bounds image.Rectangle) {
	if window.GetAttrib(glfw.Maximized) == glfw.True {
		window.Restore()
	}
	left, top, right, bottom := window.GetFrameSize()
	window.SetSize(bounds.Dx()-left-right, bounds.Dy()-top-bottom)
	window.SetPos(bounds.Min.X+left, bounds.Min.Y+top)
}
