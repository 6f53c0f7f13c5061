//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"flightdeck/internal/proc"
)

const (
	width, height = 1280, 720
	// The key codes of Xvfb's default keyboard.
	keyM, keyBackspace = 58, 22
	pollEvery          = 500 * time.Microsecond
	patience           = 40 * time.Second
	// settle is long enough for the slowest editor to have drawn a key.
	settle = 500 * time.Millisecond
)

// screen is one Xvfb with a window manager. It presses keys, and reads pixels from the X server.
type screen struct {
	conn      *xgb.Conn
	root      xproto.Window
	processes []*proc.Process
}

func newScreen(monitors int) *screen {
	xgb.Logger = log.New(io.Discard, "", 0)
	size := fmt.Sprintf("%dx%dx24", monitors*width, height)
	// The display number is high, because a network namespace cannot see which displays are in use.
	server, _, out, err := proc.Pipes(exec.Command("Xvfb", fmt.Sprintf(":%d", 1000+os.Getpid()%1000), "-displayfd", "1",
		"-screen", "0", size,
		"-nolisten", "tcp", "-noreset",
		// With this extension, Zed picks a 32-bit visual, on which older software Vulkan draws nothing.
		"-extension", "Composite"))
	must(err)
	number, err := bufio.NewReader(out).ReadString('\n')
	must(err)
	must(os.Setenv("DISPLAY", ":"+strings.TrimSpace(number)))
	for i := 0; i < monitors && monitors > 1; i++ {
		geometry := fmt.Sprintf("%d/338x%d/190+%d+0", width, height, i*width)
		must(exec.Command("xrandr", "--setmonitor", fmt.Sprint("M", i), geometry,
			map[bool]string{true: "screen", false: "none"}[i == 0]).Run())
	}
	manager, err := proc.Start(exec.Command("openbox"))
	must(err)
	conn, err := xgb.NewConn()
	must(err)
	must(xtest.Init(conn))
	must(await("the window manager", func() bool { return exec.Command("wmctrl", "-m").Run() == nil }))
	return &screen{conn, xproto.Setup(conn).DefaultScreen(conn).Root, []*proc.Process{manager, server}}
}

func (s *screen) close() {
	s.conn.Close()
	for _, process := range s.processes {
		process.Stop(time.Second)
	}
}

func await(what string, holds func() bool) error {
	for start := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > patience {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}

func xdotool(args ...string) { must(exec.Command("xdotool", args...).Run()) }

// maximise waits for a window whose title matches, and gives it the screen and the keyboard.
func maximise(title string) error {
	return await("a window named "+title, func() bool {
		return exec.Command("wmctrl", "-r", title, "-b", "add,maximized_vert,maximized_horz").Run() == nil &&
			exec.Command("wmctrl", "-a", title).Run() == nil
	})
}

func (s *screen) press(key byte) {
	xtest.FakeInput(s.conn, xproto.KeyPress, key, 0, s.root, 0, 0, 0)
	xtest.FakeInput(s.conn, xproto.KeyRelease, key, 0, s.root, 0, 0, 0)
}

// pixels are four bytes each.
func (s *screen) pixels(area image.Rectangle) []byte {
	reply, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(s.root),
		int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), ^uint32(0)).Reply()
	must(err)
	return reply.Data
}

// letter is where a typed "m" appears, and the pixels that it changes there.
type letter struct {
	area    image.Rectangle
	offsets []int // into the area's pixels
	typed   []byte
}

// findLetter types and deletes a letter, and looks for the leftmost pixels that change each time. That excludes
// blinking carets and status lines.
func (s *screen) findLetter(settle time.Duration) (letter, error) {
	const rounds, leastPixels = 3, 12
	upper := image.Rect(0, 0, width, height*3/4)
	var without, with [][]byte
	for range rounds {
		without = append(without, s.pixels(upper))
		s.press(keyM)
		time.Sleep(settle)
		with = append(with, s.pixels(upper))
		s.press(keyBackspace)
		time.Sleep(settle)
	}
	changes := func(x, y int) bool {
		at := 4 * (y*width + x)
		steady := func(shots [][]byte) bool {
			return !slices.ContainsFunc(shots, func(shot []byte) bool {
				return !bytes.Equal(shot[at:at+3], shots[0][at:at+3])
			})
		}
		return !bytes.Equal(with[0][at:at+3], without[0][at:at+3]) && steady(with) && steady(without)
	}
	for i := range width * upper.Dy() {
		x, y := i/upper.Dy(), i%upper.Dy()
		if !changes(x, y) {
			continue
		}
		// The letter starts to the right of the old caret, and ends to the left of the new one.
		found := letter{area: image.Rect(x+2, y-8, x+6, y+20).Intersect(upper)}
		for j := range found.area.Dx() * found.area.Dy() {
			px, py := found.area.Min.X+j%found.area.Dx(), found.area.Min.Y+j/found.area.Dx()
			found.typed = append(found.typed, with[0][4*(py*width+px):][:4]...)
			if changes(px, py) {
				found.offsets = append(found.offsets, 4*j)
			}
		}
		if len(found.offsets) >= leastPixels {
			return found, nil
		}
	}
	return letter{}, errors.New("a typed letter does not show")
}

func (s *screen) shows(l letter) bool {
	now, same := s.pixels(l.area), 0
	for _, at := range l.offsets {
		if bytes.Equal(now[at:at+3], l.typed[at:at+3]) {
			same++
		}
	}
	return same*2 > len(l.offsets)
}

// latencies times each key from when the X server receives it until the X server holds the new pixels.
func (s *screen) latencies(keys int) ([]time.Duration, error) {
	l, err := s.learnLetter()
	if err != nil {
		return nil, err
	}
	return s.timeLetter(l, keys)
}

func (s *screen) learnLetter() (l letter, err error) {
	for attempt := range 3 { // an editor may still have been starting, or the machine be busy
		l, err = s.findLetter(settle << attempt)
		if err == nil {
			break
		}
	}
	return l, err
}

func (s *screen) timeLetter(l letter, keys int) (times []time.Duration, err error) {
	for i := range keys {
		typing, start := i%2 == 0, time.Now()
		s.press(map[bool]byte{true: keyM, false: keyBackspace}[typing])
		for s.shows(l) != typing {
			time.Sleep(pollEvery)
			if time.Since(start) > patience/10 {
				return nil, errors.New("a key never showed")
			}
		}
		times = append(times, time.Since(start))
		// The keys come at a typist's pace, which is uneven so that it does not fall into step with the frames.
		time.Sleep(60*time.Millisecond + rand.N(60*time.Millisecond))
	}
	return times, nil
}
