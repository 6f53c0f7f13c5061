// Package coreclr starts Flightdeck's own .NET debug adapter. The adapter is a
// C# program, carried here as source and compiled once by the user's SDK.
package coreclr

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"flightdeck/internal/dotnet"
)

//go:embed adapter
var source embed.FS

// Program is the adapter's source, for an SDK to compile.
func Program() dotnet.Program {
	tree, _ := fs.Sub(source, "adapter") // fails only for a malformed name
	return dotnet.Program{Name: "debug adapter", Source: tree, Project: "Flightdeck.Adapter.csproj", Assembly: "Flightdeck.Adapter.dll"}
}

// Supported reports whether the adapter is verified on this system, and so is the default.
func Supported() bool { return runtime.GOOS == "linux" && runtime.GOARCH == "amd64" }

// Command prepares the adapter, which speaks DAP on its standard input and
// output. It compiles the adapter first if need be, and tells progress, which may be nil.
func Command(ctx context.Context, sdk dotnet.SDK, progress func(string)) (*exec.Cmd, error) {
	assembly, err := sdk.Compile(ctx, Program(), progress)
	if err != nil {
		return nil, err
	}
	return CommandFor(sdk, assembly), nil
}

// CommandFor is Command for an adapter that has been compiled.
func CommandFor(sdk dotnet.SDK, assembly string) *exec.Cmd {
	// Not sdk.Command: the debugged program inherits this environment, and should not get the build's settings.
	cmd := exec.Command(sdk.Exe(), assembly)
	cmd.Env = append(os.Environ(), tuning()...)
	return cmd
}

// tuning turns off what slows the adapter's own runtime at start-up: the
// endpoints for debugging and tracing it, remapping a page for each method that it
// compiles, and preparing each loop to be recompiled while it runs.
// The adapter keeps the listed variables from the debugged program.
func tuning() (variables []string) {
	var names []string
	for _, name := range []string{"DOTNET_EnableDiagnostics", "DOTNET_EnableWriteXorExecute", "DOTNET_LTTng", "DOTNET_TC_OnStackReplacement"} {
		if _, set := os.LookupEnv(name); !set {
			names, variables = append(names, name), append(variables, name+"=0")
		}
	}
	return append(variables, "FLIGHTDECK_ADAPTER_ONLY="+strings.Join(names, " "))
}
