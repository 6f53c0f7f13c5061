package x11

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"flightdeck/internal/uiauto"
)

const (
	// grabWait is how long input waits for another program to release the mouse or the keyboard.
	grabWait = 2 * time.Second
	// blindWait is how long we wait in place of an answer, for a window that does not support pings.
	blindWait = 100 * time.Millisecond
	// pingCheck is how often we check that a window still exists while we wait for its answer.
	pingCheck = 20 * time.Millisecond
)

var buttons = map[uiauto.Button]byte{
	uiauto.LeftButton: 1, uiauto.RightButton: 3, uiauto.WheelUp: 4, uiauto.WheelDown: 5, uiauto.WheelLeft: 6,
	uiauto.WheelRight: 7,
}

var (
	errNoXTest = uiauto.Fail(uiauto.CodeUnavailable,
		"the X display lacks the XTEST extension, so it takes no input: ui_invoke, ui_toggle and ui_select_items work without it")
	errGrabbed = uiauto.Fail(uiauto.CodeCovered,
		"another program holds the mouse or keyboard, as a menu or a locked screen does, so nothing was sent")
)

// Mouse implements uiauto.Screen.
func (s *Screen) Mouse(p image.Point, events ...uiauto.ButtonEvent) error {
	send := func() error {
		xtest.FakeInput(s.conn, xproto.MotionNotify, 0, 0, s.root, int16(p.X), int16(p.Y), 0)
		for _, event := range events {
			s.fake(event.Down, xproto.ButtonPress, s.physical(buttons[event.Button]))
			s.dragging.Store(event.Down)
		}
		return nil
	}
	if !s.XTest {
		return errNoXTest
	} else if !slices.ContainsFunc(events, func(e uiauto.ButtonEvent) bool { return e.Down }) {
		return s.exclusively(send)
	}
	return s.unlessGrabbed(context.Background(), s.pointerGrabbed, func() error {
		if id, err := s.WindowAt(p); err != nil || id == 0 {
			return uiauto.ErrCovered
		}
		return send()
	})
}

// physical returns the physical button for a logical one. The two differ for a left-handed mouse.
func (s *Screen) physical(logical byte) byte {
	if mapping, err := xproto.GetPointerMapping(s.conn).Reply(); err == nil && mapping != nil &&
		slices.Contains(mapping.Map, logical) {
		return byte(slices.Index(mapping.Map, logical) + 1)
	}
	return logical
}

// fake sends a press or a release. The event code of a release is that of its press plus one.
func (s *Screen) fake(down bool, press, detail byte) {
	if !down {
		press++
	}
	xtest.FakeInput(s.conn, press, detail, 0, s.root, 0, 0, 0)
}

// unlessGrabbed waits until no other program has grabbed the device, and then sends input while the server is grabbed.
// A program that holds the device would get the input wherever it was aimed.
func (s *Screen) unlessGrabbed(ctx context.Context, grabbed func() bool, send func() error) error {
	sent, err := uiauto.Poll(ctx, grabWait, func() (sent bool, err error) {
		err = s.exclusively(func() error {
			sent = !grabbed() || s.hasPopup()
			if sent {
				return send()
			}
			return nil
		})
		return sent, err
	})
	if err == nil && !sent {
		return errGrabbed
	}
	return err
}

// pointerGrabbed tries a grab for a window that is not mapped. That always fails, and so disturbs no program, but the
// failure says whether another grab is active.
func (s *Screen) pointerGrabbed() bool {
	reply, err := xproto.GrabPointer(s.conn, false, s.probe, 0, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0,
		xproto.TimeCurrentTime).Reply()
	return err == nil && reply != nil && reply.Status == xproto.GrabStatusAlreadyGrabbed
}

func (s *Screen) keyboardGrabbed() bool {
	reply, err := xproto.GrabKeyboard(s.conn, false, s.probe, xproto.TimeCurrentTime, xproto.GrabModeAsync,
		xproto.GrabModeAsync).Reply()
	return err == nil && reply != nil && reply.Status == xproto.GrabStatusAlreadyGrabbed
}

// hasPopup reports whether an active grab belongs to the process. X does not say who holds a grab, but a menu that is
// on top holds it.
func (s *Screen) hasPopup() bool {
	windows, _ := s.Windows()
	return slices.ContainsFunc(windows, func(w uiauto.Window) bool {
		id, _ := s.WindowAt(w.Bounds.Min.Add(w.Bounds.Size().Div(2)))
		return w.Kind == uiauto.Menu && id == w.ID
	})
}

// Settle implements uiauto.Screen.
func (s *Screen) Settle(ctx context.Context) error {
	s.keys.Lock()
	defer s.keys.Unlock()
	err := s.settle(ctx)
	if err == nil && !s.unanswered { // otherwise the keys stay borrowed until Close
		s.returnKeys()
	}
	return err
}

func (s *Screen) settle(ctx context.Context) error {
	// A window manager examines a click before the program gets it. The button stays down until then.
	const anyButton = xproto.KeyButMaskButton1 | xproto.KeyButMaskButton2 | xproto.KeyButMaskButton3 | xproto.KeyButMaskButton4 | xproto.KeyButMaskButton5
	_, err := uiauto.Poll(ctx, time.Minute, func() (bool, error) {
		return s.dragging.Load() || s.modifiers()&anyButton == 0, nil
	})
	// A toolkit may answer a ping as soon as it reads it. But it reads a second ping only after it has handled the
	// input that came before the first.
	for range 2 {
		if err == nil {
			err = s.ping(ctx)
		}
	}
	if err == nil {
		s.pending = 0
	}
	return err
}

func (s *Screen) modifiers() uint16 {
	if pointer, err := xproto.QueryPointer(s.conn, s.root).Reply(); err == nil && pointer != nil {
		return pointer.Mask
	}
	return 0
}

// waitBlind stands in for the ping of a program that answers none.
func (s *Screen) waitBlind(ctx context.Context) error {
	s.unanswered = true
	if err := uiauto.Sleep(ctx, blindWait); err != nil || s.Drain == nil {
		return err
	}
	_ = s.Drain(ctx) // a program without an accessibility tree gets only the wait
	return ctx.Err()
}

// ping returns once the process's event loop has reached the end of its queue.
func (s *Screen) ping(ctx context.Context) error {
	xproto.ChangeWindowAttributes(s.conn, s.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify})
	defer xproto.ChangeWindowAttributes(s.conn, s.root, xproto.CwEventMask, []uint32{0})
	check := time.NewTicker(pingCheck)
	defer check.Stop()
	s.pings++
	token, asked := s.setup.ResourceIdBase+s.pings, uiauto.WindowID(0)
	for {
		windows, err := s.Windows()
		if len(windows) == 0 {
			return err
		} else if !slices.ContainsFunc(windows, func(w uiauto.Window) bool { return w.ID == asked }) {
			i := slices.IndexFunc(windows, func(w uiauto.Window) bool {
				return s.lists(s.property(xproto.Window(w.ID), "WM_PROTOCOLS"), "_NET_WM_PING")
			})
			if i < 0 {
				return s.waitBlind(ctx)
			}
			s.unanswered = false
			asked = windows[i].ID
			s.send(xproto.Window(asked), 0, xproto.Window(asked), "WM_PROTOCOLS", uint32(s.atom("_NET_WM_PING")), token,
				uint32(asked))
		}
		select {
		case pong := <-s.pongs:
			if pong == token {
				return nil
			}
		case <-check.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
