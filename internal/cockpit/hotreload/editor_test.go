package hotreload_test

import (
	"context"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/reload"
	"flightdeck/internal/testkit/rig"
)

func TestAnotherEditorReloadsThroughTheAdapter(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir, sdk := unpack(t, "console.txtar", nil), rig.SDK(t)
	if output, err := sdk.Command("build", filepath.Join(dir, "App"), "-o", filepath.Join(dir, "App", "bin")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	adapter, err := coreclr.Command(t.Context(), sdk, nil)
	rig.Must(t, err)
	ours, theirs := net.Pipe()
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		if err := reload.Serve(context.Background(), adapter, theirs, theirs); err != nil {
			t.Error(err)
		}
	})
	editor := dap.Open(ours, dap.Config{Type: "coreclr", Arguments: args{"program": filepath.Join(dir, "App", "bin", "App.dll")}})
	defer editor.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	file := filepath.Join(dir, calc)
	awaitLine := func(text string) dap.Frame {
		t.Helper()
		state, err := editor.Wait(ctx, func(state dap.State) bool {
			return state.Stop != nil && state.Stop.Frames[0].Line == rig.LineOf(t, file, text)
		})
		rig.Must(t, err)
		return state.Stop.Frames[0]
	}
	rig.Must(t, editor.SetPoints(ctx, dap.Points{List: []dap.Point{{Key: "sum", File: file, Line: rig.LineOf(t, file, "// sum")}}}))
	rig.Must(t, editor.Start(ctx))
	rig.Must(t, editor.Call(ctx, "flightdeck/input", args{"text": "1\n"}, nil))
	awaitLine("// sum")

	rig.Write(t, file, "// moved down\n"+strings.Replace(rig.Read(t, file), "n + 100", "n + 700", 1))
	var answer struct {
		Applied bool
		Members []string
	}
	rig.Must(t, editor.Call(ctx, reload.Request, args{}, &answer))
	if !answer.Applied || !slices.Equal(answer.Members, []string{"Sample.Calc.Sum"}) {
		t.Fatalf("the answer is %+v", answer)
	}
	awaitLine("// sum")
	rig.Must(t, editor.StepOver(ctx, editor.State().Stop.Thread))
	value, err := editor.Evaluate(ctx, awaitLine("return sum").ID, "sum", dap.ForWatch)
	if err != nil || value.Value != "701" {
		t.Errorf("sum is %+v, %v", value, err)
	}
}
