package native_test

import (
	"bufio"
	"context"
	"errors"
	"image"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/native"
)

type window struct {
	*proc.Process
	t     *testing.T
	lines *bufio.Reader
}

func open(t *testing.T, role string) window {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	process, in, out, err := proc.Pipes(cmd)
	rig.Must(t, err)
	t.Cleanup(func() { process.Kill(); _ = in.Close() })
	w := window{process, t, bufio.NewReader(out)}
	w.says("ready")
	return w
}

func (w window) says(lines ...string) {
	w.t.Helper()
	defer time.AfterFunc(rig.Patience, w.Kill).Stop()
	for _, want := range lines {
		if got, err := w.lines.ReadString('\n'); strings.TrimSpace(got) != want {
			w.t.Fatalf("the window said %q, %v; want %q", got, err, want)
		}
	}
}

func TestWin32(t *testing.T) {
	ctx, form := t.Context(), open(t, "form")
	desktop, err := native.Open(form.Pid())
	rig.Must(t, err)
	p := uiauto.New(desktop)
	defer p.Close()
	press := func(keys string) {
		t.Helper()
		strokes, err := uiauto.ParseKeys(keys)
		rig.Must(t, err)
		_, err = p.Type(ctx, strokes)
		rig.Must(t, err)
	}
	colorAt := func(x, y int, paused bool) color.RGBA {
		t.Helper()
		shot, err := p.Screenshot(ctx, 150, paused)
		rig.Must(t, err)
		if shot.Area != image.Rect(100, 100, 400, 300) || shot.Image.Rect.Size() != image.Pt(150, 100) {
			t.Fatalf("%v was captured as %v", shot.Area, shot.Image.Rect)
		}
		return shot.Image.RGBAAt(x/2, y/2)
	}
	green, white := color.RGBA{0, 0xff, 0, 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}

	matches, err := p.Find(ctx, uiauto.Selector{Name: "form"})
	rig.Must(t, err)
	whole := matches[0]
	rig.Eventually(t, "the form's colours", func() bool {
		return colorAt(150, 100, false) == green && colorAt(280, 14, false) == white
	})

	rig.Must(t, p.ClickAt(ctx, image.Pt(380, 110)))
	press("old+{HOME}Zoë Привет 你好 😀!{BS}{+}{HOME}+a{ENTER}")
	form.says(`"AZoë Привет 你好 😀+"`)
	rig.Must(t, p.Scroll(ctx, whole, uiauto.WheelDown, 1))
	form.says("wheel -120")
	_, err = p.Click(ctx, whole, uiauto.LeftButton, 2)
	rig.Must(t, err)
	form.says("down 150 100", "up 150 100", "double 150 100", "up 150 100")
	_, err = p.Click(ctx, whole, uiauto.RightButton, 1)
	rig.Must(t, err)
	form.says("right 150 100")
	_, _, err = p.Drag(ctx, uiauto.Target{Point: image.Pt(110, 200)}, uiauto.Target{Point: image.Pt(390, 290)})
	rig.Must(t, err)
	form.says("down 10 100", "up 290 190")

	cover := open(t, "cover")
	for at, code := range map[image.Point]string{{250, 250}: uiauto.CodeCovered, {420, 320}: uiauto.CodeOutside} {
		if err := p.ClickAt(ctx, at); !uiauto.Is(err, code) {
			t.Fatalf("a click on the other program at %v: %v", at, err)
		}
	}
	_, err = p.Settle(ctx) // the form may still be repainting under the new window
	rig.Must(t, err)
	if got := colorAt(200, 150, false); got != green && got != uiauto.HiddenColor {
		t.Fatalf("the covered part is %v", got)
	}
	press("{F9}")
	form.says("frozen")
	if colorAt(200, 150, true) != uiauto.HiddenColor {
		t.Fatal("a frozen program's picture shows what covers it")
	}
	brief, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := p.Settle(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a frozen program has settled: %v", err)
	}
	cover.Kill()
	if got, _ := io.ReadAll(cover.lines); len(got) > 0 {
		t.Fatalf("the other program got: %s", got)
	}
}
