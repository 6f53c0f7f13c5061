// Package netcoredbg finds, installs and starts the open .NET debug adapters:
// netcoredbg, and its fork dncdbg.
package netcoredbg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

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
