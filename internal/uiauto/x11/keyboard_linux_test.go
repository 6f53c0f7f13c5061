package x11_test

import (
	"os"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/x11"
)

// The window of this test answers no ping, like Avalonia's, and looks its keys up only after they have all been sent.
func TestABorrowedKeyOutlastsAProgramThatIsSlowToReadIt(t *testing.T) {
	uitest.Display(t)
	conn, err := xgb.NewConn()
	rig.Must(t, err)
	defer conn.Close()
	window, err := xproto.NewWindowId(conn)
	rig.Must(t, err)
	xproto.CreateWindow(conn, 0, window, xproto.Setup(conn).DefaultScreen(conn).Root, 0, 0, 100, 100, 0,
		xproto.WindowClassInputOutput, 0, xproto.CwEventMask, []uint32{xproto.EventMaskKeyPress})
	xproto.MapWindow(conn, window)
	rig.Must(t, xproto.SetInputFocusChecked(conn, xproto.InputFocusParent, window, xproto.TimeCurrentTime).Check())
	screen, err := x11.Open(os.Getenv("DISPLAY"), os.Getpid())
	rig.Must(t, err)

	const text = "naïve café"
	for _, r := range text {
		rig.Must(t, screen.Press(t.Context(), uiauto.Stroke{Rune: r}))
	}
	rig.Must(t, screen.Settle(t.Context()))
	symbolOf := func(code xproto.Keycode) rune {
		mapping, err := xproto.GetKeyboardMapping(conn, code, 1).Reply()
		rig.Must(t, err)
		return rune(mapping.Keysyms[0])
	}
	var typed []rune
	var last xproto.Keycode
	for len(typed) < len([]rune(text)) {
		event, _ := conn.WaitForEvent()
		if press, isKey := event.(xproto.KeyPressEvent); isKey {
			typed, last = append(typed, symbolOf(press.Detail)), press.Detail
		}
	}
	screen.Close()
	if string(typed) != text || symbolOf(last) != 0 {
		t.Errorf("the window got %q, and its last key is left as %q", string(typed), symbolOf(last))
	}
}
