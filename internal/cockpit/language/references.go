package language

import (
	"cmp"
	"context"
	"slices"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/manager/roslyn"
)

// ProjectReferences are the references to a symbol that lie in one project.
type ProjectReferences struct {
	// Project is empty for files that belong to none.
	Project    string
	Test       bool
	References []roslyn.Reference
}

// ReferencesByProject finds the references of the symbol at a position. The project that declares the symbol comes
// first, and the tests last.
func (a *Analysis) ReferencesByProject(ctx context.Context, at roslyn.Position) ([]ProjectReferences, error) {
	references, err := a.References(ctx, at)
	solution := a.solution.Get()
	var groups []ProjectReferences
	place := map[string]int{}
	for _, reference := range references {
		project, _ := solution.ProjectOf(a.host.Abs(reference.File))
		if _, seen := place[project.File]; !seen {
			place[project.File] = len(groups)
			groups = append(groups, ProjectReferences{Project: project.Name, Test: project.Kind == workspace.KindTest})
		}
		group := &groups[place[project.File]]
		group.References = append(group.References, reference)
	}
	slices.SortStableFunc(groups, func(x, y ProjectReferences) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(x.Project, y.Project))
	})
	return groups, err
}

func (g ProjectReferences) rank() (rank int) {
	if !slices.ContainsFunc(g.References, func(r roslyn.Reference) bool { return r.Declaration }) {
		rank++
	}
	if g.Test {
		rank += 2
	}
	return rank
}
