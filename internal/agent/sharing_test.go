package agent_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

var openNotes = agenttest.Args{"file": "notes.txt", "line": 1}

func notes(t *testing.T) string { return rig.Dir(t, map[string]string{"notes.txt": "one\ntwo\n"}) }

func TestEditsGoThroughTheBuffer(t *testing.T) {
	dir := notes(t)
	agent, c := agenttest.Open(t, dir)
	edit := agenttest.Args{
		"file": "notes.txt", "line": 2, "column": 1, "end_line": 2, "end_column": 4, "text": "2 < 3", "expected_text": "two",
	}
	agent.Call("apply_edit", edit).Expect(t, "state", "idle", "data.line", "2", "data.column", "6")
	agent.Refused("stale_edit", "apply_edit", edit)
	agent.Call("get_cockpit_state", nil).Expect(t, "data.file", "notes.txt", "data.unsaved", `["notes.txt"]`, "data.gui", "false")
	if got := rig.Read(t, filepath.Join(dir, "notes.txt")); got != "one\ntwo\n" {
		t.Fatalf("saved unasked: %q", got)
	}
	agent.Call("save_file", agenttest.Args{"file": "notes.txt"})
	if got := rig.Read(t, filepath.Join(dir, "notes.txt")); got != "one\n2 < 3\n" {
		t.Fatalf("saved %q", got)
	}
	if calls := c.Agents.Get().Calls; len(calls) != 4 || calls[0].Failed || !calls[1].Failed || calls[3].Tool != "save_file" {
		t.Fatalf("the Agent page lists %+v", calls)
	}
}

func TestWrongArgumentsAreExplained(t *testing.T) {
	agent, _ := agenttest.Open(t, notes(t))
	for word, args := range map[string]agenttest.Args{
		"file": {}, "lien": {"file": "notes.txt", "lien": 1}, "line": {"file": "notes.txt", "line": "x"},
	} {
		if message := agent.Refused("invalid_argument", "open_file",
			args).Text("error"); !strings.Contains(strings.Split(message, "(")[0], word) {
			t.Errorf("%v gave %s", args, message)
		}
	}
	agent.Call("open_file", agenttest.Args{"file": "notes.txt", "line": 2.0, "column": nil}).Expect(t, "data.line", "2")
}

func TestTheFirstToChangeAnythingOwnsTheSession(t *testing.T) {
	_, c := agenttest.Open(t, notes(t))
	server := agenttest.NewServer(c)
	first, second := agenttest.Join(t, server), agenttest.Join(t, server)
	first.Call("open_file", openNotes)
	second.Refused("session_owned", "open_file", openNotes)
	second.Call("list_hypotheses", nil)
	rig.Must(t, c.Documents.Open("notes.txt", 2, 1)) // the person always wins

	rig.Must(t, first.Close())
	second.Mux = "a"
	second.Await("open_file", openNotes, "data.line", "1")
	second.Mux = "b"
	second.Refused("session_owned", "open_file", openNotes)
}

func TestAnIdleOwnerLosesTheSession(t *testing.T) {
	t.Setenv("NETCOREDBG_SESSION_TIMEOUT", "0.05")
	agent, _ := agenttest.Open(t, notes(t))
	agent.Call("open_file", openNotes)
	agent.Mux = "another"
	agent.Await("open_file", openNotes, "data.line", "1")
}

func TestReadOnlyBarsEveryToolThatChangesOrEvaluates(t *testing.T) {
	dir := notes(t)
	agent, c := agenttest.Open(t, dir)
	rig.Must(t, c.Agents.SetReadOnly(true))
	for tool, args := range map[string]agenttest.Args{
		"apply_edit":          {"file": "notes.txt", "line": 1, "column": 1, "text": "x"},
		"debug_launch":        {},
		"evaluate_expression": {"expression": "1"},
		"quick_evaluate":      {"expression": "1"},
		"add_breakpoint":      {"file": "notes.txt", "line": 1, "condition": "Run()"},
		"add_tracepoint":      {"file": "notes.txt", "line": 1, "expression": "Run()"},
		"add_hypothesis":      {"text": "x"},
	} {
		agent.Refused("read_only", tool, args)
	}
	// An agent that can write files must not get code run that way either.
	rig.Write(t, filepath.Join(dir, ".cascade-ide", "debug-hypotheses.json"),
		`{"version": 1, "hypotheses": [{"id": "a", "text": "x", "probes": [{"file": "notes.txt", "line": 1, "condition": "Run()"}]}]}`)
	agent.Call("list_hypotheses", nil).Expect(t, "data.hypotheses.0.probes.0.problem", "paused while agents are read-only")

	c.Close()
	later, _ := agenttest.Open(t, dir)
	later.Refused("read_only", "open_file", openNotes)
}

func TestPathsStayInsideWhatIsAllowed(t *testing.T) {
	dir, outside, allowed := notes(t), notes(t), notes(t)
	tree := filepath.Join(t.TempDir(), "tree")
	for _, git := range [][]string{
		{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t"}, {
			"worktree", "add", tree,
		},
	} {
		rig.Must(t, exec.Command("git", append([]string{"-C", dir}, git...)...).Run())
	}
	rig.Write(t, filepath.Join(dir, ".git", "worktrees", "forged", "gitdir"), filepath.Join(outside, ".git"))
	rig.Write(t, settings.WorkspaceFile(dir), "[agent]\nallowed_paths = ['"+outside+"']")
	rig.Write(t, settings.UserFile(), "[agent]\nallowed_paths = ['"+allowed+"']")
	t.Cleanup(func() { _ = os.Remove(settings.UserFile()) })
	rig.Must(t, errors.Join(os.Symlink(outside, filepath.Join(dir, "link")),
		os.Symlink(filepath.Join(outside, "new"), filepath.Join(dir, "dangling"))))

	agent, _ := agenttest.Open(t, dir)
	for _, file := range []string{filepath.Join(tree, "notes.txt"), filepath.Join(allowed, "notes.txt")} {
		agent.Call("open_file", agenttest.Args{"file": file})
	}
	for _, file := range []string{
		filepath.Join(outside, "notes.txt"), "../" + filepath.Base(outside) + "/notes.txt", "link/notes.txt", "dangling",
		dir + "2/x",
	} {
		agent.Refused("path_not_allowed", "open_file", agenttest.Args{"file": file})
		agent.Refused("path_not_allowed", "add_hypothesis",
			agenttest.Args{"text": "x", "probes": []any{agenttest.Args{"file": file, "line": 1}}})
	}
	fromTree, _ := agenttest.Open(t, tree)
	fromTree.Call("open_file", agenttest.Args{"file": filepath.Join(dir, "notes.txt")})
}

func TestJoiningNeverRaisesTrust(t *testing.T) {
	c, err := cockpit.Open(cockpit.Options{Path: rig.Demo(t)})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	agent := agenttest.Join(t, agenttest.NewServer(c))
	agent.Refused("untrusted", "debug_launch", nil)
	agent.Refused("untrusted", "get_diagnostics", nil)
	agent.Call("get_cockpit_state", nil).Expect(t, "data.trusted", "false")
}

func TestPromptsNameOnlyRealTools(t *testing.T) {
	agent, _ := agenttest.Open(t, notes(t))
	known := []string{"stop_at_entry", "exit_code"}
	for tool, err := range agent.Tools(t.Context(), nil) {
		rig.Must(t, err)
		known = append(known, tool.Name)
	}
	const symptom = "null invalid operation cancel dispose hang crash slow"
	count := 0
	for prompt, err := range agent.Prompts(t.Context(), nil) {
		rig.Must(t, err)
		count++
		result, err := agent.GetPrompt(t.Context(),
			&mcp.GetPromptParams{Name: prompt.Name, Arguments: map[string]string{"symptom": symptom, "problem": symptom}})
		rig.Must(t, err)
		text := result.Messages[0].Content.(*mcp.TextContent).Text
		if strings.Contains(text, symptom) != (len(prompt.Arguments) > 0) {
			t.Errorf("%s does not use its argument: %s", prompt.Name, text)
		}
		for _, name := range regexp.MustCompile("`([a-z]+_[a-z_]+)").FindAllStringSubmatch(text, -1) {
			if !slices.Contains(known, name[1]) {
				t.Errorf("%s names %s, which is no tool", prompt.Name, name[1])
			}
		}
	}
	if count != 8 {
		t.Errorf("%d prompts", count)
	}
}
