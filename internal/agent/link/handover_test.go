package link

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

var insert = agenttest.Args{"file": "a.txt", "line": 1, "column": 1, "text": "new "}

func TestAnEditOutlivesTheAgentThatHosts(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"a.txt": "old"})
	var second *agenttest.Client
	t.Run("the first agent", func(first *testing.T) { // whose relay has ended by the time that this returns
		startAgent(first, dir)
		second = startAgent(t, dir)
		second.Call("apply_edit", insert)
	})
	// A call that crosses the news of the host's end is refused.
	second.Await("save_file", nil, "data.files", `["a.txt"]`)
	if got := rig.Read(t, filepath.Join(dir, "a.txt")); got != "new old" {
		t.Fatalf("the file holds %q", got)
	}
}

func TestAnEditOutlivesItsWindowAndTheUsersOwnTextStaysTheirs(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"a.txt": "old", "mine.txt": "old"})
	window, err := OpenWindow(t.Context(), configFor(dir, true))
	rig.Must(t, err)
	agent := startAgent(t, dir)
	agent.Call("apply_edit", insert)
	rig.Must(t, window.Cockpit.Documents.ApplyEdit(documents.Edit{File: "mine.txt", Line: 1, Column: 1, Text: "my "}))
	window.Close()
	agent.Refused("cockpit_closed", "save_file", nil)
	agent.Call("save_file", nil).Expect(t, "data.files", `["a.txt"]`)
	if got := rig.Read(t, filepath.Join(dir, "a.txt")) + ", " + rig.Read(t, filepath.Join(dir, "mine.txt")); got != "new old, old" {
		t.Fatalf("the files hold %q", got)
	}

	window, err = OpenWindow(t.Context(), configFor(dir, true))
	rig.Must(t, err)
	defer window.Close()
	agent.Await("get_cockpit_state", nil, "data.gui", "true").Expect(t, "data.unsaved", `["mine.txt"]`)
}

func TestTrustThatWasWithheldStaysSoWithoutTheWindow(t *testing.T) {
	dir := rig.Dir(t, nil)
	config := configFor(dir, false)
	config.Cockpit.Trusted = true
	agent := connect(t, relayWith(t, config))
	agent.Call("get_cockpit_state", nil).Expect(t, "data.trusted", "true")
	visit := func(grant bool) {
		window, err := OpenWindow(t.Context(), configFor(dir, true))
		rig.Must(t, err)
		agent.Await("get_cockpit_state", nil, "data.gui", "true")
		if grant {
			rig.Must(t, window.Cockpit.Trust.Grant())
		}
		window.Close()
		agent.Await("get_cockpit_state", nil, "data.gui", "false")
	}
	visit(false)
	agent.Refused("untrusted", "get_diagnostics", nil)
	rig.Must(t, agent.Close())
	agent = connect(t, relayWith(t, config))
	agent.Await("get_diagnostics", nil, "code", "untrusted") // it may first join the cockpit that is just closing
	visit(true)
	agent.Call("get_cockpit_state", nil).Expect(t, "data.trusted", "true")
}
