package cockpit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/proc"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/testkit/rig"
)

func alertHolding(c *cockpit.Cockpit, text string) (host.Alert, bool) {
	alerts := c.Alerts.Get()
	if i := slices.IndexFunc(alerts, func(a host.Alert) bool { return strings.Contains(a.Text, text) }); i >= 0 {
		return alerts[i], true
	}
	return host.Alert{}, false
}

func TestAnUntrustedFolderRunsNothingUntilTheAnswer(t *testing.T) {
	dir := rig.Demo(t)
	c := openWith(t, cockpit.Options{Path: dir})
	before := len(proc.Children())
	_, launchErr := launchNothing(t, c)
	_, analysisErr := c.Analysis.Check(t.Context(), "")
	built, _ := filepath.Glob(filepath.Join(dir, "src", "*", "obj"))
	if host.Code(launchErr) != "untrusted" || host.Code(analysisErr) != "untrusted" || len(built) > 0 ||
		len(proc.Children()) > before {
		t.Fatalf("launch: %v; analysis: %v; built: %v", launchErr, analysisErr, built)
	}
	rig.Must(t, c.Documents.Open("src/Shop.Core/Pricing.cs", 1, 1))

	if !openWith(t, cockpit.Options{Path: dir, Trusted: true}).Trust.Get() || openWith(t, cockpit.Options{Path: dir}).Trust.Get() {
		t.Fatal("trust for one run must hold for that run alone")
	}
	c.Alerts.Notify(launchErr)
	prompt := c.Alerts.Get()[0] // a refused F5 must not hide the question
	rig.Must(t, prompt.Choices[0].Run())
	if _, asking := alertHolding(c, "not trusted"); asking || !openWith(t, cockpit.Options{Path: dir}).Trust.Get() {
		t.Fatal("the answer was not remembered")
	}
}

func TestAnUntrustedFolderRunsNoTaskNorAnyProgramThatItNames(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"tool":               "#!/bin/sh\ntouch \"$0.ran\"\n",
		"app.py":             "",
		".vscode/tasks.json": `{"tasks": [{"label": "first", "type": "shell", "command": "./tool"}]}`,
		".vscode/launch.json": `{"configurations": [
			{"name": "task", "type": "snake", "request": "launch", "program": "app.py", "preLaunchTask": "first"},
			{"name": "python", "type": "debugpy", "request": "launch", "program": "app.py", "python": "${workspaceFolder}/tool"}]}`,
		".cascade-ide/settings.toml": "[debug]\nnetcoredbg_path = 'tool'\n[services.adapters.snake]\ncommand = ['./tool']\n",
	})
	tool := filepath.Join(dir, "tool")
	rig.Must(t, os.Chmod(tool, 0o700))
	ran := func() bool {
		_, err := os.Stat(tool + ".ran")
		return err == nil
	}
	c, ctx := openWith(t, cockpit.Options{Path: dir, GUI: true}), t.Context()
	all := canvas.Canvas{Name: "all", Nodes: []canvas.Node{{Service: "task"}, {Service: "python"}}}
	c.Services.Current(ctx)
	_, launchErr := c.Run.Launch(ctx, run.Request{})
	_, attachErr := c.Run.Attach(ctx, os.Getpid())
	for what, err := range map[string]error{
		"a service": c.Services.Start(ctx, "task", services.StartOptions{}), "a canvas": c.Services.Run(ctx, all,
			services.StartOptions{}),
		"a launch": launchErr, "attaching": attachErr,
	} {
		if host.Code(err) != "untrusted" || ran() {
			t.Errorf("%s gave %v, and the folder's program ran: %v", what, err, ran())
		}
	}
	rig.Must(t, c.Trust.Grant())
	c.Services.Current(ctx)
	rig.Eventually(t, "its program to run once it is trusted", ran)
}

func TestBrokenSettingsAreNamedAndTheLastGoodOnesStay(t *testing.T) {
	dir := rig.Dir(t, map[string]string{".cascade-ide/settings.toml": "[agent]\nread_only = true\n"})
	c, path := open(t, dir), filepath.Join(dir, ".cascade-ide", "settings.toml")
	for content, want := range map[string]string{
		"[agent]\n\nread_only = \n": ":3: ", "[agent]\nread_only = 'no'\n": ":2: read_only: a TOML string is the wrong kind",
	} {
		rig.Write(t, path, content)
		alert := rig.Await(t, "the alert", func() (host.Alert, bool) { return alertHolding(c, ".cascade-ide/settings.toml"+want) })
		if alert.File != path || !c.Agents.ReadOnly.Get() {
			t.Fatalf("%+v, read-only %v", alert, c.Agents.ReadOnly.Get())
		}
	}
	rig.Write(t, path, "")
	rig.Eventually(t, "the alert to clear", func() bool {
		_, shown := alertHolding(c, "settings.toml")
		return !shown && !c.Agents.ReadOnly.Get()
	})
}

func TestOutputJoinsPiecesAndStaysBounded(t *testing.T) {
	output := open(t, rig.Dir(t, nil)).Output
	for _, piece := range []string{"one ", "\x1b[31mline\x1b[0m\r", "\ntwo"} {
		output.Append(host.CategoryStdout, piece)
	}
	output.Append(host.CategoryStderr, "bad\n")
	if got := output.Text(host.CategoryStdout); got != "one line\ntwo" {
		t.Fatalf("got %q", got)
	}
	output.SetLimits(5000, 101)
	for range 1000 {
		output.Append(host.CategoryStdout, strings.Repeat("é", 70))
	}
	output.Append(host.CategoryStdout, "\nend")
	text := output.Text()
	if _, dropped := output.Len(); dropped == 0 || len(text) > 5000 || !strings.HasSuffix(text, "é\nend") ||
		strings.ToValidUTF8(text, "?") != text {
		t.Fatalf("dropped %d, kept %d bytes: %q", dropped, len(text), text)
	}
}
