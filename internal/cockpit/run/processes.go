package run

import (
	"context"
	"os"
	"slices"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
)

// Attachable lists the running .NET programs that the debugger could attach to.
func (r *Runner) Attachable(ctx context.Context) []dotnet.RunningProgram {
	ours := proc.Descendants(os.Getpid()) // the Roslyn server and the debugger are .NET programs too
	return slices.DeleteFunc(dotnet.RunningPrograms(ctx), func(program dotnet.RunningProgram) bool {
		return slices.ContainsFunc(ours, func(id proc.Identity) bool { return id.Pid == program.Pid })
	})
}
