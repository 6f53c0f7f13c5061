// Package x11 is a uiauto.Screen on an X display.
//
// One goroutine reads the display's events until Close. The X server is grabbed from the check of which window is on
// top until the input or the capture that depends on that check. So no other program can come between the two.
package x11

import (
	"cmp"
	"context"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"flightdeck/internal/uiauto"
)

func init() { xgb.Logger = log.New(io.Discard, "", 0) }

// Screen is one process's part of a display.
type Screen struct {
	conn  *xgb.Conn
	pid   uint32
	setup *xproto.SetupInfo
	root  xproto.Window
	probe xproto.Window // never mapped
	// XTest and Composite say which extensions the display has. samePids means that the display reports the same
	// process ids as this machine uses.
	XTest, Composite, samePids bool

	// Drain, if set, waits for the UI thread of a program that answers no ping. It fails if it has no way to.
	Drain func(context.Context) error

	atoms   sync.Map
	pongs   chan uint32
	reading sync.WaitGroup
	grab    sync.Mutex

	dragging atomic.Bool

	keys sync.Mutex
	// lent holds the spare keys that stand for a character now, with the most recently used last. The field pending
	// counts the keys at its end that the process may not have looked up yet.
	lent    []xproto.Keycode
	pending int
	pings   uint32
	// unanswered says that the program answers no ping, so we cannot know when it has looked its keys up.
	unanswered bool
}

// Open connects to a display.
func Open(display string, pid int) (*Screen, error) {
	if display == "" {
		return nil, uiauto.Fail(uiauto.CodeUnavailable,
			"DISPLAY is not set for the program: its windows need X11, XWayland or Xvfb. "+
				"Pass DISPLAY in the MCP client's settings, or in start_debug's env")
	}
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return nil, uiauto.Fail(uiauto.CodeUnavailable,
			"the X display %s cannot be opened (%v): check DISPLAY and XAUTHORITY", display, err)
	}
	s := &Screen{conn: conn, pid: uint32(pid), setup: xproto.Setup(conn), pongs: make(chan uint32, 64)}
	s.root = s.setup.DefaultScreen(conn).Root
	s.XTest, s.Composite = xtest.Init(conn) == nil, composite.Init(conn) == nil
	s.probe, err = xproto.NewWindowId(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	xproto.CreateWindow(conn, 0, s.probe, s.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	if err := res.Init(conn); err == nil { // the process ids differ through ssh, or from a container
		s.samePids = s.clientsOf(uint32(os.Getpid()))[s.setup.ResourceIdBase]
	}
	s.reading.Go(s.readEvents)
	return s, nil
}

// Close gives back the keys that were borrowed, and disconnects.
func (s *Screen) Close() {
	s.keys.Lock()
	s.returnKeys()
	s.keys.Unlock()
	s.conn.Close()
	s.reading.Wait()
}

func (s *Screen) readEvents() {
	for {
		event, fault := s.conn.WaitForEvent()
		if event == nil && fault == nil {
			return
		}
		if message, ok := event.(xproto.ClientMessageEvent); ok && message.Format == 32 && message.Window == s.root {
			select {
			case s.pongs <- message.Data.Data32[1]:
			default:
			}
		}
	}
}

// exclusively does work while the X server handles no other program's requests.
func (s *Screen) exclusively(work func() error) error {
	s.grab.Lock()
	defer s.grab.Unlock()
	xproto.GrabServer(s.conn)
	err := work()
	return cmp.Or(err, xproto.UngrabServerChecked(s.conn).Check())
}

func (s *Screen) atom(name string) xproto.Atom {
	if known, ok := s.atoms.Load(name); ok {
		return known.(xproto.Atom)
	}
	reply, err := xproto.InternAtom(s.conn, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return 0
	}
	s.atoms.Store(name, reply.Atom)
	return reply.Atom
}

// property returns a property of a window. The result is empty if the window lacks the property, or has just been
// destroyed.
func (s *Screen) property(w xproto.Window, name string) []byte {
	const longest = 1024 // in words
	reply, err := xproto.GetProperty(s.conn, false, w, s.atom(name), xproto.GetPropertyTypeAny, 0, longest).Reply()
	if err != nil || reply == nil {
		return nil
	}
	return reply.Value
}

// lists reports whether a property holds any of these atoms.
func (s *Screen) lists(property []byte, names ...string) bool {
	for ; len(property) >= 4; property = property[4:] {
		for _, name := range names {
			if xproto.Atom(xgb.Get32(property)) == s.atom(name) {
				return true
			}
		}
	}
	return false
}

// AccessibilityBus is the address that the display advertises, if any.
func (s *Screen) AccessibilityBus() string {
	return strings.TrimRight(string(s.property(s.root, "AT_SPI_BUS")), "\x00")
}

// clientsOf gives the resource bases of a process's connections.
func (s *Screen) clientsOf(pid uint32) map[uint32]bool {
	clients := map[uint32]bool{}
	reply, err := res.QueryClientIds(s.conn, 1, []res.ClientIdSpec{{Mask: res.ClientIdMaskLocalClientPID}}).Reply()
	if err != nil || reply == nil {
		return clients
	}
	for _, id := range reply.Ids {
		if len(id.Value) == 1 && id.Value[0] == pid {
			clients[id.Spec.Client] = true
		}
	}
	return clients
}

// ownership returns a test that tells the process's windows from others. It trusts the X server before a window's own
// property, because any program can write any process id on its windows.
func (s *Screen) ownership() func(xproto.Window) bool {
	if s.samePids {
		clients := s.clientsOf(s.pid)
		return func(w xproto.Window) bool { return clients[uint32(w)&^s.setup.ResourceIdMask] }
	}
	host, _ := os.Hostname()
	return func(w xproto.Window) bool {
		pid := s.property(w, "_NET_WM_PID")
		return len(pid) == 4 && xgb.Get32(pid) == s.pid && string(s.property(w, "WM_CLIENT_MACHINE")) == host
	}
}
