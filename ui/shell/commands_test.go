package shell

import (
	"fmt"
	"strings"
	"testing"

	"flightdeck/internal/store/settings"
	"flightdeck/ui"
)

func TestKeys(t *testing.T) {
	var commands Commands
	var ran string
	editing := false
	for _, c := range []ui.Command{
		{ID: "edit.comment", Keys: []string{"Ctrl+K Ctrl+C", "Escape"}, When: func() bool { return editing }},
		{ID: "debug.start", Keys: []string{"F5"}},
		{ID: "view.close", Keys: []string{"Escape", "shift+ctrl+w"}},
	} {
		c.Run = func() { ran = c.ID }
		commands.Add(c)
	}
	expect := func(want string, keys ...string) {
		t.Helper()
		ran = ""
		for _, key := range keys {
			commands.Press(key)
		}
		if ran != want {
			t.Errorf("%v ran %q, want %q", keys, ran, want)
		}
	}
	rebind := func(text string) error {
		return commands.rebind(settings.Layers{{File: "settings.toml", Text: []byte("[keys]\n" + text)}})
	}
	expect("view.close", "Ctrl+Shift+W")
	expect("view.close", "Escape")
	expect("", "Ctrl+K", "Ctrl+C")
	editing = true
	expect("edit.comment", "Escape")
	expect("edit.comment", "Ctrl+K", "Ctrl+C")
	expect("", "Ctrl+K", "F5")

	if err := rebind("debug.start = ['esc', 'Control + r']\n'view.close' = ''"); err != nil {
		t.Fatal(err)
	}
	expect("", "F5", "Ctrl+Shift+W")
	expect("debug.start", "Escape")
	for text, want := range map[string]string{
		"'debug.strat' = 'F6'":       "settings.toml:2: keys: debug.strat: there is no such command",
		"\n'debug.start' = 'Ctl+F6'": `settings.toml:3: keys: debug.start: "ctl" in "Ctl+F6" is not Ctrl`,
		"'debug.start' = 'Ctrl+'":    "does not end in a key",
	} {
		if err := rebind(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
	expect("debug.start", "Ctrl+R")
}

func FuzzNormalKeys(f *testing.F) {
	f.Add("ctrl++ shift+PgUp")
	f.Fuzz(func(t *testing.T, keys string) {
		if normal, err := normalKeys(keys); err == nil {
			if again, err := normalKeys(normal); err != nil || !strings.EqualFold(again, normal) {
				t.Fatalf("%q became %q, then %q, %v", keys, normal, again, err)
			}
		}
	})
}
