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
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/dotnet/metadataeditor"
)

//go:embed adapter
var source embed.FS

// Program is the adapter's source, for an SDK to compile.
func Program() dotnet.Program {
	tree, _ := fs.Sub(source, "adapter") // fails only for a malformed name
	return dotnet.Program{
		Name: "debug adapter", Source: tree, Shared: metadataeditor.Source,
		Project: "Flightdeck.Adapter.csproj", Assembly: "Flightdeck.Adapter.dll",
	}
}

// Supported reports whether the adapter is verified on this system, and so is the default.
func Supported() bool {
	return (runtime.GOOS == "linux" || runtime.GOOS == "windows") && runtime.GOARCH == "amd64"
}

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
	cmd.Env = os.Environ()
	for _, setting := range quickStart {
		name, value, _ := strings.Cut(setting, "=")
		if _, set := os.LookupEnv(name); !set {
			setForAdapter(cmd, name, value)
		}
	}
	if os.Getenv(librarysource.CacheVariable) == "" { // the user's own variable must reach the program too
		setForAdapter(cmd, librarysource.CacheVariable, librarysource.Dir())
	}
	return cmd
}

// AsSpare makes an adapter compile all its code before it is needed, and then send the event flightdeck/ready.
func AsSpare(adapter *exec.Cmd) *exec.Cmd {
	adapter.Args = append(adapter.Args, "--spare")
	return adapter
}

// AsEarly prepares an adapter that starts shortly before its launch. It compiles only what the last launch needed, and
// leaves that record as it is, since it may never be used.
func AsEarly(adapter *exec.Cmd) *exec.Cmd {
	setForAdapter(adapter, "DOTNET_MultiCoreJitNoProfileGather", "1")
	return adapter
}

// quickStart switches off what slows the adapter's own runtime at start-up: the endpoints for debugging and tracing it,
// remapping a page for each method that it compiles, and preparing each loop to be recompiled while it runs. The last
// puts off optimising until a second (in hexadecimal) has passed with no new code. On a busy machine, the usual tenth
// passes many times during a launch, and optimising then takes half of the adapter's processor time.
var quickStart = []string{
	"DOTNET_EnableDiagnostics=0", "DOTNET_EnableWriteXorExecute=0", "DOTNET_LTTng=0", "DOTNET_TC_OnStackReplacement=0",
	"DOTNET_TC_CallCountingDelayMs=3E8",
}

// setForAdapter sets a variable, and adds it to the list of those that the adapter keeps from the debugged program.
func setForAdapter(adapter *exec.Cmd, name, value string) {
	const list = "FLIGHTDECK_ADAPTER_ONLY="
	names := list + name
	for _, variable := range adapter.Env {
		if strings.HasPrefix(variable, list) {
			names = variable + " " + name
		}
	}
	// Serve passes the variables on as they are, so none may occur twice.
	adapter.Env = slices.DeleteFunc(adapter.Env, func(variable string) bool {
		return strings.HasPrefix(variable, list) || strings.HasPrefix(variable, name+"=")
	})
	adapter.Env = append(adapter.Env, name+"="+value, names)
}
