package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
)

func TestPackagesAndWithheldErrors(t *testing.T) {
	rig.Slow(t)
	s := packaged.New(t)
	agent, c := agenttest.Open(t, s.Dir)
	if strings.Contains(language.NoProblems(c.Analysis.Status.Get()), "No problems") {
		t.Error("the panel says that there are no problems before anything is checked")
	}
	agent.Call("get_diagnostics", nil).Expect(t, "message", "Diagnostics: 0.", "data.withheld", "")
	rig.Eventually(t, "the panel to say that all is well", func() bool {
		return language.NoProblems(c.Analysis.Status.Get()) == "No problems"
	})

	t.Log("A package's file is never changed, whichever way an edit arrives.")
	guard := filepath.Join(s.Packages, "acme.sources", "1.0.0", "contentFiles", "cs", "any", "Guard.cs")
	original := rig.Read(t, guard)
	document, err := c.Documents.Load(guard)
	rig.Must(t, err)
	if !document.Generated {
		t.Error("the editor would take typing")
	}
	err = c.Documents.ApplyEdit(documents.Edit{File: guard, Line: 1, Column: 1, Text: "// "})
	if host.Code(err) != "read_only_file" {
		t.Errorf("an edit gave %v", err)
	}
	document.Buffer.Apply(document.Buffer.Current(), text.Transaction{Edits: text.Edits{{Text: "// "}}})
	err = c.Documents.SaveAll()
	if host.Code(err) != "read_only_file" || rig.Read(t, guard) != original {
		t.Errorf("saving gave %v, and left:\n%s", err, rig.Read(t, guard))
	}

	t.Log("With a package missing, the person and the agent see NuGet's error and are told what is hidden.")
	packaged.Named(t, "ask for a missing version").Apply(t, s)
	agent.Call("get_diagnostics", nil).Expect(t, "data.total", "1", "data.diagnostics.0.id", "NU1102")
	answer := agent.Call("get_diagnostics", agenttest.Args{"file": "src/App/Program.cs"})
	if !strings.Contains(answer.Text("message"), "a build may report more") ||
		!strings.Contains(answer.Text("data.withheld"), "App") {
		t.Errorf("the agent is not told: %s", answer)
	}
	rig.Await(t, "Problems to hold the error and the note", func() ([]string, bool) {
		var shown []string
		for _, d := range c.Problems.Get() {
			shown = append(shown, d.Severity+" "+d.ID)
		}
		return shown, slices.Equal(shown, []string{"error NU1102", "info "})
	})
	alerts := c.Alerts.Get()
	if len(alerts) != 1 || alerts[0].Line != rig.LineOf(t, s.App, "Acme.Native") {
		t.Errorf("want one alert, at the reference's line, got %v", alerts)
	}
}
