// Package doctor says what Flightdeck lacks on this machine, and installs it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/uiauto/native"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// Status is the outcome of a check.
type Status string

// The outcomes. Only Failed keeps Flightdeck from its main job.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one finding. If something is wrong, the Check also says how to fix it.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

// Report is what `flightdeck doctor --json` prints.
type Report struct {
	OK         bool    `json:"ok"`
	DotnetRoot string  `json:"dotnet_root"`
	Checks     []Check `json:"checks"`
}

const runSetup = "run `flightdeck setup`"

// Examine checks the machine and the workspace at path. It runs no program and changes nothing.
func Examine(path string) Report {
	sdk, err := dotnet.Find()
	report := Report{DotnetRoot: sdk.Root}
	if err != nil {
		report.Checks = []Check{{".NET SDK", Failed, dotnet.ErrNoSDK.Error(),
			runSetup + ", or set DOTNET_ROOT to an SDK that you have"}}
	} else {
		report.Checks = []Check{{".NET SDK", OK, sdk.Version + " in " + sdk.Root, ""}, checkRoslyn(sdk), checkDebugger(sdk)}
	}
	report.Checks = append(report.Checks, checkCache(), checkDisplay())
	report.Checks = append(report.Checks, checkAppUI()...)
	report.Checks = append(report.Checks, checkWorkspace(path)...)
	report.OK = !slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Status == Failed })
	return report
}

func checkRoslyn(sdk dotnet.SDK) Check {
	const name = "Roslyn server"
	if _, err := os.Stat(filepath.Join(sdk.Dir(), "DotnetTools", "dotnet-format")); err != nil {
		return Check{name, Failed, "this SDK lacks dotnet-format, whose Roslyn libraries the server uses",
			"install a complete .NET SDK"}
	}
	return checkCompiled(name, sdk, roslyn.Program())
}

func checkDebugger(sdk dotnet.SDK) Check {
	const name = "Debugger"
	if coreclr.Supported() {
		return checkCompiled(name, sdk, coreclr.Program())
	}
	path, err := findNetcoredbg()
	if err != nil {
		return Check{name, Failed, "netcoredbg, the debugger for this platform, is missing", runSetup}
	}
	return Check{name, OK, path, ""}
}

func findNetcoredbg() (string, error) {
	return netcoredbg.Find("netcoredbg", os.Getenv("NETCOREDBG_PATH"))
}

func checkCompiled(name string, sdk dotnet.SDK, program dotnet.Program) Check {
	if _, ok := sdk.Compiled(program); !ok {
		return Check{name, Warning, "not compiled yet, so its first use is slow", runSetup}
	}
	return Check{name, OK, "compiled", ""}
}

func checkCache() Check {
	dir := store.CacheDir()
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.MkdirTemp(dir, "doctor")
	err = errors.Join(err, store.RemoveAll(probe))
	if err != nil {
		return Check{"Cache", Failed, store.AsProblem(store.CacheDir(), err).Error(),
			"set XDG_CACHE_HOME to a folder that you can write"}
	}
	return Check{"Cache", OK, store.CacheDir(), ""}
}

func checkDisplay() Check {
	switch display := os.Getenv("DISPLAY"); {
	case runtime.GOOS != "linux":
		return Check{"Display", OK, "the system's", ""}
	case display == "":
		return Check{"Display", Warning, "DISPLAY is not set; the subcommands work without it",
			"for the windows, run under X11 or XWayland"}
	default:
		return Check{"Display", OK, display, ""}
	}
}

func checkAppUI() (checks []Check) {
	for _, finding := range native.Examine(context.Background()) {
		status := OK
		if finding.Fix != "" {
			status = Warning
		}
		checks = append(checks, Check{finding.Name, status, finding.Detail, finding.Fix})
	}
	return checks
}

func checkWorkspace(path string) []Check {
	root, err := workspace.Locate(path)
	if err != nil {
		return []Check{{"Workspace", Failed, err.Error(), "name a folder, solution or project with --workspace"}}
	}
	solution := workspace.Load(store.Resolve(path), "")
	projects := Check{"Workspace", OK, fmt.Sprintf("%s; projects: %d", root, len(solution.Available())), ""}
	if len(solution.Problems) > 0 {
		projects = Check{"Workspace", Warning, solution.Problems[0].Error(), "correct that file"}
	} else if len(solution.Available()) == 0 && !solution.Undecided() {
		projects = Check{"Workspace", Warning, "no .NET project in " + root,
			"name one with --workspace, or try `flightdeck demo`"}
	}
	layers, err := settings.Load(root, nil)
	if err == nil {
		_, err = manager.Load(layers)
	}
	if err != nil {
		return []Check{projects, {"Settings", Failed, err.Error(), "correct that line"}}
	}
	return []Check{projects, {"Settings", OK, settings.UserFile(), ""}}
}
