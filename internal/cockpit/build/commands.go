package build

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
)

func (b *Builder) declareCommands() {
	onSolution := func(verb dotnet.Verb, title string, keys ...string) {
		host.Declare(b.host.Commands, host.Command[host.NoArguments]{
			ID: "build." + string(verb), Title: title, Keys: keys, Access: host.Changes,
			Run: host.Action(func(ctx context.Context) error { return b.Solution(ctx, verb) }),
		})
	}
	onSolution(dotnet.VerbBuild, "Build: Build Solution", "Ctrl+Shift+B")
	onSolution(dotnet.VerbRebuild, "Build: Rebuild Solution")
	onSolution(dotnet.VerbClean, "Build: Clean Solution")
	onSolution(dotnet.VerbRestore, "Build: Restore Packages")
	host.Declare(b.host.Commands, host.Command[host.NoArguments]{
		ID: "build.cancel", Title: "Build: Cancel", Keys: []string{"Ctrl+Alt+C"}, Access: host.Changes,
		Enabled: func() bool { return b.Running.Get() > 0 },
		Run: host.Action(func(context.Context) error {
			b.Cancel()
			return nil
		}),
	})
	host.EnabledDependsOn(b.host.Commands, b.Running)
}

// SDKVersion returns the major version of the .NET SDK that builds use. It reads the disk.
func (b *Builder) SDKVersion() (int, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return 0, err
	}
	return sdk.Major(), nil
}
