package tests

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/manager/roslyn"
)

// followCode lists the tests again whenever Roslyn has taken in a change.
func (t *Tests) followCode() {
	wake := host.NewWakeup()
	t.analysis.Compiled.SubscribeInline(func(int) { wake.Signal() })
	t.analysis.Status.SubscribeInline(func(status roslyn.Status) {
		if status.State != roslyn.Loading {
			wake.Signal()
		}
	})
	if !t.host.GUI { // nobody watches, and List and Run ask for themselves
		return
	}
	t.host.Go(func(ctx context.Context) error {
		for wake.Wait(ctx, host.Never) {
			_ = t.relist(ctx, false) // the snapshot says what is wrong
		}
		return nil
	})
}

// List gives the tests in the code as it is now, saved or not. It builds nothing.
func (t *Tests) List(ctx context.Context) ([]*Test, error) {
	if err := t.relist(ctx, true); err != nil {
		return nil, err
	}
	t.checkFreshness(ctx, true)
	return t.publish().Tests, ctx.Err()
}

// relist brings the suites up to date. If Roslyn fails, there is still a suite for each project whose file says that
// it has tests. With settled, relist waits for the restores that Roslyn has under way.
func (t *Tests) relist(ctx context.Context, settled bool) error {
	if err := t.listTurn.take(ctx); err != nil {
		return err
	}
	defer t.listTurn.giveBack()
	projects := t.solution.Get().Available()
	request := roslyn.TestRequest{Settled: settled}
	for _, project := range projects {
		if project.Kind == workspace.KindTest {
			request.Projects = append(request.Projects, project.File)
		}
	}
	known := map[string][]roslyn.TestClass{}
	t.mu.Lock()
	for _, s := range t.suites {
		known[s.version], request.Known = s.classes, append(request.Known, s.version)
	}
	t.mu.Unlock()

	found, err := t.analysis.Tests(ctx, request)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for i, project := range found {
		if project.Classes == nil {
			found[i].Classes = known[project.Version]
		}
	}
	t.change(func() {
		t.listed, t.problem = true, ""
		if err != nil {
			t.problem = t.host.Relative(err.Error())
		}
		if err == nil || t.suites == nil {
			t.suites = t.arrange(projects, found)
		}
	})
	return err
}

// arrange makes a suite for each framework of each test project. A suite that is there already keeps its results.
func (t *Tests) arrange(projects []workspace.Project, found []roslyn.TestProject) (suites []*suite) {
	for _, project := range projects {
		listings := host.Without(found, func(listing roslyn.TestProject) bool { return listing.File != project.File })
		var main roslyn.TestProject
		if i := slices.IndexFunc(listings, func(listing roslyn.TestProject) bool { return listing.IsMain }); i >= 0 {
			main = listings[i]
		}
		if project.Kind != workspace.KindTest && len(main.Classes) == 0 && !main.IsTest {
			continue
		}
		for _, framework := range frameworksOf(project, main) {
			s := t.suiteFor(project, framework, projects)
			listing := main
			if i := slices.IndexFunc(listings, func(other roslyn.TestProject) bool { return other.Framework == framework }); i >= 0 {
				listing = listings[i]
			}
			s.setListing(listing.Version, listing.Classes)
			suites = append(suites, s)
		}
	}
	slices.SortStableFunc(suites, func(a, b *suite) int {
		return cmp.Compare(strings.ToLower(a.project.Name), strings.ToLower(b.project.Name))
	})
	return suites
}

// frameworksOf lists a project's frameworks with the main one first, or just "" if it has only one.
func frameworksOf(project workspace.Project, main roslyn.TestProject) []string {
	frameworks := project.Frameworks
	if main.Framework != "" {
		others := host.Without(main.Frameworks, func(name string) bool { return name == main.Framework })
		frameworks = append([]string{main.Framework}, others...)
	}
	if len(frameworks) < 2 {
		return []string{""}
	}
	return frameworks
}

func (t *Tests) suiteFor(project workspace.Project, framework string, all []workspace.Project) *suite {
	if i := slices.IndexFunc(t.suites, func(s *suite) bool { return s.project.File == project.File && s.framework == framework }); i >= 0 {
		return t.suites[i]
	}
	title := project.Name
	if slices.ContainsFunc(all, func(other workspace.Project) bool { return other.Name == project.Name && other.File != project.File }) {
		title = t.host.Rel(project.File)
	}
	if framework != "" {
		title += " (" + framework + ")"
	}
	return newSuite(project, framework, title)
}
