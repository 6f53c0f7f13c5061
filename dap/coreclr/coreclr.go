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
	// Not sdk.Command: the debugged program inherits this environment, and should not get the build's settings.
	cmd := exec.Command(sdk.Exe(), assembly)
	cmd.Env = os.Environ()
	return cmd, nil
}
