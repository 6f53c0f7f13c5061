package debug

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// Task is the key of the debugger's start in the host's Activity.
const Task = "debug"

// DotNetAdapter is the .NET debug adapter that a run uses.
type DotNetAdapter struct {
	debugger *Debugger
	sdk      dotnet.SDK
	path     string // of netcoredbg or dncdbg; empty for our own
}

// ChooseAdapter picks the adapter by the first of these that is set: the given path, the settings, NETCOREDBG_PATH, and
// the platform's default.
func (d *Debugger) ChooseAdapter(path string) (adapter DotNetAdapter, err error) {
	adapter.debugger = d
	adapter.sdk, err = dotnet.Find()
	if err != nil {
		return adapter, err
	}
	settings := d.Limits()
	if path == "" && settings.Adapter == AdapterOwn {
		return adapter, nil
	}
	path = cmp.Or(path, d.namedPath())
	if path == "" && settings.Adapter == "" && coreclr.Supported() {
		return adapter, nil
	} else if path != "" {
		path = d.host.Abs(store.ExpandHome(path))
	}
	name := AdapterNetcoredbg
	if settings.Adapter == AdapterDncdbg {
		name = AdapterDncdbg
	}
	adapter.path, err = netcoredbg.Find(name, path)
	return adapter, err
}

func (d *Debugger) namedPath() string { return cmp.Or(d.Limits().NetcoredbgPath, pathVariable()) }

func pathVariable() string { return settings.Override("debug.netcoredbg_path").Value }

// KnowsAdapter reports whether path is an adapter that the person has named or installed.
func (d *Debugger) KnowsAdapter(path string) bool {
	known := []string{d.Limits().NetcoredbgPath, pathVariable()}
	for _, name := range []string{AdapterNetcoredbg, AdapterDncdbg} {
		found, _ := netcoredbg.Find(name, "")
		known = append(known, found)
	}
	return slices.ContainsFunc(known, func(k string) bool {
		return k != "" && store.Resolve(d.host.Abs(k)) == store.Resolve(d.host.Abs(path))
	})
}

// Warning says what is wrong with debugging a program under this adapter, if anything is.
func (a DotNetAdapter) Warning(app dotnet.Application) string {
	if a.path == "" {
		return ""
	}
	return netcoredbg.ShimWarning(a.path, app.RuntimeMajor)
}

// Own reports whether the adapter is Flightdeck's own.
func (a DotNetAdapter) Own() bool { return a.path == "" }

// AsOwn gives Flightdeck's own adapter on the same SDK.
func (a DotNetAdapter) AsOwn() DotNetAdapter { return DotNetAdapter{debugger: a.debugger, sdk: a.sdk} }

// Debuggee describes a program for this adapter. config holds the launch or attach arguments, which outrank the settings.
func (a DotNetAdapter) Debuggee(title string, config map[string]any) Debuggee {
	settings := a.debugger.Limits()
	arguments := map[string]any{
		"name": title, "type": "coreclr", "justMyCode": settings.JustMyCode,
		"evaluationTimeout":           Seconds(settings.EvaluationSeconds).Milliseconds(),
		"expressionEvaluationOptions": map[string]bool{"allowImplicitFuncEval": settings.ImplicitEvaluation},
	}
	if len(settings.SourceFileMap) > 0 {
		folders := map[string]string{}
		for built, here := range settings.SourceFileMap {
			folders[built] = a.debugger.host.Abs(here)
		}
		arguments["sourceFileMap"] = folders
	}
	maps.Copy(arguments, config)
	arguments["console"] = "internalConsole"
	debuggee := Debuggee{Title: title, Type: "coreclr", Arguments: arguments, Connect: a.connectOwn}
	if !a.Own() {
		command := netcoredbg.Launching(a.path, a.sdk, arguments)
		debuggee.LateOutput, debuggee.Connect = true, func(context.Context) (io.ReadWriteCloser, error) {
			a.progress("Starting the debugger")
			return dap.Spawn(command)
		}
	}
	// An adapter at the other end of a pipe may run on another machine, and cannot read this one's files.
	if a.Own() && arguments["pipeTransport"] == nil {
		debuggee.AdapterStarted = a.debugger.noteOwnStart
		arguments["workspaceFolder"] = a.debugger.host.Root
		arguments["flightdeckLibraries"], debuggee.Libraries = a.debugger.libraries.ForAdapter()
	}
	return debuggee
}

func (a DotNetAdapter) progress(text string) { a.debugger.host.Activity.Progress(Task, text) }

func (a DotNetAdapter) connectOwn(ctx context.Context) (io.ReadWriteCloser, error) {
	cmd, err := coreclr.Command(ctx, a.sdk, a.progress)
	if err != nil {
		return nil, err
	}
	a.progress("Starting the debugger")
	return a.debugger.spare.take(cmd)
}
