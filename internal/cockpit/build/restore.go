package build

import (
	"cmp"
	"context"

	"flightdeck/internal/dotnet"
	"flightdeck/profiles"
)

// Engine returns what runs MSBuild for the workspace, once that is trusted.
func (b *Builder) Engine() (dotnet.Builder, error) { return b.builder() }

// WholeSolution returns the solution's file if the SDK can take it, and otherwise "".
func (b *Builder) WholeSolution(sdk dotnet.SDK) string {
	if solution := b.solution.Get(); buildsWhole(solution, sdk) {
		return solution.File
	}
	return ""
}

// Restore restores every project as it is on disk. Unlike Solution, it saves nothing, and says nothing of a success.
func (b *Builder) Restore(ctx context.Context) error {
	solution := b.solution.Get()
	if len(solution.Available()) == 0 {
		return nil
	}
	whole := dotnet.Request{Project: cmp.Or(solution.File, solution.Root), Configuration: profiles.DefaultConfiguration}
	return b.run(ctx, dotnet.VerbRestore, whole, func(ctx context.Context, builder dotnet.Builder) (all []dotnet.Diagnostic, first error) {
		for _, file := range buildUnits(solution, builder.SDK) {
			found, err := builder.Do(ctx, dotnet.VerbRestore, dotnet.Request{Project: file, Configuration: whole.Configuration})
			all, first = append(all, found...), cmp.Or(first, err)
		}
		return all, cmp.Or(ctx.Err(), first)
	})
}
