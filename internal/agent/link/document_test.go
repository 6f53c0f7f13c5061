package link

import (
	"errors"
	"path/filepath"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/rig"
)

func TestASourceFileOpensInItsSolutionWithThatSolutionsTrust(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"src/Shop.slnx":        `<Solution><Project Path="Core/Core.csproj"/><Project Path="App/App.csproj"/></Solution>`,
		"src/Core/Core.csproj": "<Project/>", "src/Core/Service.cs": "class Service;",
		"src/App/App.csproj": "<Project/>", "src/App/Page.razor": "",
	})
	// The project's folder was once trusted by itself, which must not take the file out of its solution.
	for _, root := range []string{filepath.Join(dir, "src/Core"), dir} {
		earlier := host.New(root, false, false)
		rig.Must(t, earlier.Trust.Grant())
		earlier.Close()
	}
	service, page := filepath.Join(dir, "src/Core/Service.cs"), filepath.Join(dir, "src/App/Page.razor")

	window, err := OpenWindow(t.Context(), configFor(service, true))
	rig.Must(t, err)
	defer window.Close()
	c := window.Cockpit
	if projects := len(c.Solution.Get().Projects); c.Root != dir || projects != 2 || !c.Trust.Get() {
		t.Errorf("%s is open with %d projects, and its trust is %v", c.Root, projects, c.Trust.Get())
	}
	if shown := c.Documents.Shown.Get().File; shown != service {
		t.Errorf("the editor shows %q", shown)
	}

	if _, err := OpenWindow(t.Context(), configFor(page, true)); !errors.Is(err, ErrAlreadyOpen) {
		t.Fatalf("a second window: %v", err)
	}
	rig.Eventually(t, "the open window to show the second file", func() bool { return c.Documents.Shown.Get().File == page })
}
