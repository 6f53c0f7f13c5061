package wine

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

func onZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// windowsAdapter runs our adapter on .NET for Windows. It runs a copy, because the adapter writes a record of its
// start-up beside itself.
func windowsAdapter(t *testing.T) *dap.Adapter {
	dotnet := filepath.Join(store.CacheDir()+"-dev", "windows", "dotnet", "dotnet.exe")
	if _, err := os.Stat(dotnet); err != nil {
		t.Fatalf(".NET for Windows is missing: run scripts/provision.sh test (%v)", err)
	}
	assembly, err := rig.SDK(t).Compile(t.Context(), coreclr.Program(), nil)
	rig.Must(t, err)
	copied := t.TempDir()
	rig.Must(t, os.CopyFS(copied, os.DirFS(filepath.Dir(assembly))))
	cmd := exec.Command("wine", dotnet, onZ(filepath.Join(copied, filepath.Base(assembly))))
	// Wine loads no assembly while mscoree is switched off.
	cmd.Env = append(os.Environ(), "WINEDLLOVERRIDES=", "DOTNET_ROOT="+onZ(filepath.Dir(dotnet)), "DOTNET_ROLL_FORWARD=Major")
	adapter, err := dap.Spawn(cmd)
	rig.Must(t, err)
	return adapter
}

// debugger checks a stop at the first line, which happens only if the runtime has waited for the adapter.
func debugger(t *testing.T) {
	sample := daptest.BuildSample(t)
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	var mu sync.Mutex
	var printed string
	session := dap.Open(windowsAdapter(t), dap.Config{
		Type: "coreclr",
		Arguments: map[string]any{
			"program": onZ(sample.Assembly), "args": []string{"two words", "", `a"b\`},
			"env":           map[string]string{"Logging:Level": "é"},
			"sourceFileMap": map[string]string{sample.Dir: onZ(sample.Dir)},
		},
		Output: func(_, text string) {
			mu.Lock()
			defer mu.Unlock()
			printed += text
		},
	})
	defer session.Close()
	settle := func(err error) dap.State {
		t.Helper()
		rig.Must(t, err)
		state, err := session.Wait(ctx, func(s dap.State) bool { return s.Stop != nil || !s.Active() })
		rig.Must(t, err)
		return state
	}
	stopsAt := func(marker string, state dap.State) (frame int) {
		t.Helper()
		if state.Stop == nil || state.Stop.Frames[0].Line != sample.Line(marker) {
			t.Fatalf("want a stop at %s; the program is %s at %+v (%v)", marker, state.Phase, state.Stop, state.Failure)
		}
		return state.Stop.Frames[0].ID
	}

	rig.Must(t, session.SetPoints(ctx, dap.Points{List: []dap.Point{{Key: "entry", File: onZ(sample.Source),
		Line: sample.Line("entry")}}}))
	frame := stopsAt("entry", settle(session.Start(ctx)))
	for expression, want := range map[string]string{
		"args[0]": "two words", "args[1]": "", "args[2]": `a"b\`,
		`System.Environment.GetEnvironmentVariable("Logging:Level")`: "é",
	} {
		if value, err := session.Evaluate(ctx, frame, expression, dap.ForWatch); err != nil ||
			dap.Unquote(value.Value) != want {
			t.Errorf("%s = %s, want %q (%v)", expression, value.Value, want, err)
		}
	}
	stopsAt("outer", settle(session.StepOver(ctx, 0)))
	state := settle(session.Continue(ctx, 0))
	mu.Lock()
	defer mu.Unlock()
	if state.ExitCode == nil || *state.ExitCode != 3 || !strings.Contains(printed, "total 91") {
		t.Fatalf("the program is %s (%v), and printed %q", state.Phase, state.Failure, printed)
	}
}
