// Package netcoredbg finds, installs and starts the open .NET debug adapters:
// netcoredbg, and its fork dncdbg.
package netcoredbg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
)

// defaultName is the adapter that Install installs.
const defaultName = "netcoredbg"

// PathVariable is the environment variable that names the adapter's program, whether that is netcoredbg or dncdbg.
const PathVariable = "NETCOREDBG_PATH"

const codeMissing = "adapter_missing"

func installDir() string { return filepath.Join(store.DataDir(), defaultName) }

func executable(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

// Find returns the program of the adapter with that name. The path may name the program or its folder. If path is
// empty, Find returns the installed copy, or else the copy on PATH.
func Find(name, path string) (string, error) {
	if path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = executable(path, name)
		}
		if _, err := exec.LookPath(path); err != nil {
			return "", &dap.Error{Code: codeMissing, Message: fmt.Sprintf(
				"there is no debugger to run at %s: correct netcoredbg_path or %s, or leave both out", path, PathVariable)}
		}
		return path, nil
	}
	for _, candidate := range []string{executable(installDir(), name), name} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	remedy := "install it"
	if name == defaultName {
		remedy = "run `flightdeck setup`"
	}
	return "", &dap.Error{Code: codeMissing, Message: fmt.Sprintf(
		"the debugger %s is not installed: %s, or name it in %s or in debug.netcoredbg_path of settings.toml", name,
		remedy, PathVariable)}
}

// Command prepares the command that runs the adapter at path. The adapter starts programs with the dotnet that it finds
// on PATH, so the SDK's folder is put first there.
func Command(path string, sdk dotnet.SDK) *exec.Cmd {
	cmd := exec.Command(path, "--interpreter=vscode")
	cmd.Env = append(os.Environ(), "DOTNET_ROOT="+sdk.Root, "PATH="+sdk.Root+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// Launching is Command for a session with these arguments, which it adjusts. The adapter runs "dotnet PROGRAM ARGS", so it
// is given a launcher's assembly. A command with options for dotnet itself goes on the adapter's own command line.
func Launching(path string, sdk dotnet.SDK, arguments map[string]any) *exec.Cmd {
	cmd := Command(path, sdk)
	program, named := arguments["program"].(string)
	words, _ := arguments["args"].([]string)
	if len(words) > 1 && words[0] == "exec" && !strings.HasPrefix(words[1], "-") && program == sdk.Exe() {
		words = words[1:]
	}
	switch {
	case !named:
	case program != sdk.Exe():
		arguments["program"] = dotnet.Inspect(program).Assembly
	case len(words) > 0 && strings.EqualFold(filepath.Ext(words[0]), ".dll"):
		arguments["program"], arguments["args"] = words[0], words[1:]
	default:
		cmd.Args = slices.Concat(cmd.Args, []string{"--", program}, words)
	}
	return cmd
}
