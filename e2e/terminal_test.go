package e2e

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestLongTheRealKeyboardReachesAShell(t *testing.T) {
	rig.OnlyLong(t)
	t.Setenv("SHELL", "/bin/sh")
	dir := rig.Dir(t, map[string]string{"a.txt": ""})
	holds := func(file, want string) {
		t.Helper()
		rig.Await(t, file+" to be complete", func() (string, bool) {
			got, _ := os.ReadFile(filepath.Join(dir, file))
			return string(got), string(got) == want
		})
	}
	a := newDesk(t, 1).start(dir, "--trust")
	a.key("ctrl+grave")
	a.typeText("stty raw; printf raw >state; head -c 15 >keys; stty sane; printf sane >state; sleep 999")
	a.key("Return")
	holds("state", "raw")
	a.drag(image.Pt(700, 576), image.Pt(700, 500)) // the panel's edge, which must leave the keyboard where it is
	a.click(image.Pt(620, 42))                     // and so must the empty part of the top bar
	a.keep("terminal")
	a.key("Tab", "Escape", "ctrl+w", "ctrl+k", "alt+b", "Up", "BackSpace", "shift+a", "space", "shift+Tab")
	holds("keys", "\t\x1b\x17\x0b\x1bb\x1b[A\x7fA \x1b[Z")
	holds("state", "sane")
	a.quit() // which fails if the shell or its sleep stays behind
}
