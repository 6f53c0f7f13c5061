package shell

import (
	"log/slog"
	"reflect"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// keepAlive stops Fyne from forgetting which window an object is in. Fyne drops that link a minute after it last used it,
// unless the window has been idle for most of the minute. An object without the link cannot ask for a frame, so a window
// that is redrawn only now and then would freeze. Looking the link up renews it.
//
// Only an internal method of the canvas visits the parts of widgets, so that method is called by reflection.
func keepAlive(window fyne.Window) {
	walk := reflect.ValueOf(window.Canvas()).MethodByName("WalkTrees")
	if !walk.IsValid() {
		slog.Error("this version of Fyne has no WalkTrees; see ui/shell/keepalive.go")
		return
	}
	visitor, driver, lost := walk.Type().In(1), fyne.CurrentApp().Driver(), false
	walk.Call([]reflect.Value{reflect.Zero(visitor), reflect.MakeFunc(visitor, func(args []reflect.Value) []reflect.Value {
		if node, ok := args[0].Interface().(interface{ Obj() fyne.CanvasObject }); ok &&
			driver.CanvasForObject(node.Obj()) == nil {
			lost = true
		}
		return nil
	})})
	if lost {
		ui.Repaint(window)
	}
}
