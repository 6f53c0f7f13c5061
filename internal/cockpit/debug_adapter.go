package cockpit

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
)

const debugTask = "debug"

// dotnetAdapter is the .NET debug adapter that a run uses.
type dotnetAdapter struct {
	d    *Debug
	sdk  dotnet.SDK
	path string // of netcoredbg or dncdbg; empty for our own
}

// chooseAdapter goes by the path that was asked for, then the settings, then
// NETCOREDBG_PATH, then the platform.
func (d *Debug) chooseAdapter(path string) (adapter dotnetAdapter, err error) {
	adapter.d = d
	if adapter.sdk, err = dotnet.Find(); err != nil {
		return adapter, err
	}
	settings := d.Limits()
	if path == "" && settings.Adapter == AdapterOwn {
		return adapter, nil
	}
	path = cmp.Or(path, settings.NetcoredbgPath, os.Getenv(netcoredbg.PathVariable))
	if path == "" && settings.Adapter == "" && coreclr.Supported() {
		return adapter, nil
	} else if path != "" {
		path = d.c.Abs(expandHome(path))
	}
	name := AdapterNetcoredbg
	if settings.Adapter == AdapterDncdbg {
		name = AdapterDncdbg
	}
	adapter.path, err = netcoredbg.Find(name, path)
	return adapter, err
}

// KnowsAdapter reports whether path is an adapter that the person has named or installed.
func (d *Debug) KnowsAdapter(path string) bool {
	known := []string{d.Limits().NetcoredbgPath, os.Getenv(netcoredbg.PathVariable)}
	for _, name := range []string{AdapterNetcoredbg, AdapterDncdbg} {
		found, _ := netcoredbg.Find(name, "")
		known = append(known, found)
	}
	return slices.ContainsFunc(known, func(k string) bool { return k != "" && store.Resolve(d.c.Abs(k)) == store.Resolve(d.c.Abs(path)) })
}

func (a dotnetAdapter) warning(app dotnet.Application) string {
	if a.path == "" {
		return ""
	}
	return netcoredbg.ShimWarning(a.path, app.RuntimeMajor)
}

func (a dotnetAdapter) debuggee(title string) Debuggee {
	settings := a.d.Limits()
	arguments := map[string]any{
		"name": title, "type": "coreclr", "justMyCode": settings.JustMyCode,
		"evaluationTimeout": Seconds(settings.EvaluationSeconds).Milliseconds(),
	}
	if len(settings.SourceFileMap) > 0 {
		folders := map[string]string{}
		for built, here := range settings.SourceFileMap {
			folders[built] = a.d.c.Abs(here)
		}
		arguments["sourceFileMap"] = folders
	}
	return Debuggee{Title: title, Type: "coreclr", Arguments: arguments, Connect: a.connect}
}

func (a dotnetAdapter) launch(l Launched) Debuggee {
	debuggee, program := a.debuggee(l.title()), l.Plan.Program
	if a.path != "" { // given an apphost, they start "dotnet apphost"
		program = l.Assembly
	}
	env := map[string]string{}
	maps.Copy(env, l.Plan.Env)
	debuggee.NoDebug = l.request.NoDebug || !l.Plan.Managed
	maps.Copy(debuggee.Arguments, map[string]any{
		"request": "launch", "program": program, "args": append([]string{}, l.Plan.Args...), "cwd": l.Plan.Dir, "env": env,
		"stopAtEntry": l.request.StopAtEntry, "noDebug": debuggee.NoDebug,
	})
	return debuggee
}

func (a dotnetAdapter) connect(ctx context.Context) (io.ReadWriteCloser, error) {
	progress := func(text string) { a.d.c.Activity.Progress(debugTask, text) }
	var cmd *exec.Cmd
	var err error
	if a.path != "" {
		cmd = netcoredbg.Command(a.path, a.sdk)
	} else if cmd, err = coreclr.Command(ctx, a.sdk, progress); err != nil {
		return nil, err
	}
	progress("Starting the debugger")
	return dap.Spawn(cmd)
}
