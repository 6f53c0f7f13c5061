package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

var insertNote = agenttest.Args{"file": "notes.txt", "line": 1, "column": 1, "text": "agent "}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got := rig.Read(t, path); got != want {
		t.Fatalf("%s holds %q, want %q", filepath.Base(path), got, want)
	}
}

func TestAnEditMeetsTheFileAsItIsOnDiskNow(t *testing.T) {
	dir := notes(t)
	agent, _ := agenttest.Open(t, dir)
	for _, word := range []string{"aaa", "bbb", "ccc"} { // of one size, and within one tick of the file system's clock
		agent.Call("open_file", openNotes)
		rig.Must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte(word), 0o644))
		agent.Call("apply_edit", agenttest.Args{
			"file": "notes.txt", "line": 1, "column": 1, "end_column": 4, "expected_text": word, "text": "new",
		})
		agent.Call("save_file", nil).Expect(t, "data.files", `["notes.txt"]`)
	}
}

func TestAConflictNamesItsTwoWaysOut(t *testing.T) {
	dir := notes(t)
	file := filepath.Join(dir, "notes.txt")
	agent, _ := agenttest.Open(t, dir)
	conflict := func(onDisk string) {
		agent.Call("apply_edit", insertNote)
		rig.Write(t, file, onDisk)
		for _, tool := range []string{"save_file", "build"} {
			refusal := agent.Refused("save_conflict", tool, nil)
			refusal.Expect(t, "next_actions", `["save_file","revert_file"]`)
			if text := refusal.Text("error"); !strings.Contains(text, "overwrite") || !strings.Contains(text, "revert_file") {
				t.Fatal(text)
			}
		}
		if message := agent.Call("get_cockpit_state", nil).Text("message"); !strings.Contains(message, "changed on disk") {
			t.Fatal(message)
		}
	}
	conflict("first\n")
	agent.Call("save_file", agenttest.Args{"file": "notes.txt", "overwrite": true})
	expectFile(t, file, "agent one\ntwo\n")

	conflict("second\n")
	agent.Call("revert_file", agenttest.Args{"file": "notes.txt"})
	agent.Call("save_file", nil).Expect(t, "data.files", "[]", "message", "There were no unsaved changes, so nothing was written.")
	expectFile(t, file, "second\n")
}

func TestAnEditThatTheUserDiscardedIsNotCalledSaved(t *testing.T) {
	agent, c := agenttest.Open(t, notes(t))
	for _, discard := range []func(){
		func() { c.Documents.Close("notes.txt") }, func() { rig.Must(t, c.Documents.Revert("notes.txt")) },
	} {
		agent.Call("apply_edit", insertNote)
		discard()
		agent.Refused("edit_discarded", "save_file", nil)
		agent.Call("save_file", nil)
	}
}

// This test edits files as agents do with their own tools, and asks at once. Its long form also builds and runs them.
func TestSeededEveryAnswerIsForTheDiskAsItIsNow(t *testing.T) {
	rig.Slow(t)
	const program = "class Program\n{\n    static void Main()\n    {\n        Greet();\n    }\n\n    static void Greet() { }\n}\n"
	project := rig.ConsoleProject(t)
	dir := rig.Dir(t, map[string]string{
		"nuget.config": rig.NoFeeds, "App.csproj": project, "Program.cs": program, "Old.cs": "class Old { }\n",
	})
	write := func(name, content string) {
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	agent, c := agenttest.Open(t, dir)
	mentions := func(tool string, args agenttest.Args, text string, want bool) {
		t.Helper()
		if answer := agent.Call(tool, args).Text("data"); strings.Contains(answer, text) != want {
			t.Fatalf("%s mentions %s: want %v, in %s", tool, text, want, answer)
		}
	}
	types, greet := agenttest.Args{"level": "type"}, agenttest.Args{"file": "Program.cs", "line": 8}
	agent.Call("open_file", agenttest.Args{"file": "Old.cs"})
	agent.Call("open_file", agenttest.Args{"file": "Program.cs", "line": 5})
	agent.Call("get_diagnostics", nil).Expect(t, "data.total", "0")
	mentions("get_solution_map", types, "Old", true)

	write("Program.cs", strings.Replace(program, "Greet();", "Gone();", 1))
	agent.Call("get_diagnostics", nil).Expect(t, "data.diagnostics.0.id", "CS0103")
	write("Program.cs", strings.Replace(program, "static void Greet", "internal static void Greet", 1))
	write("Caller.cs", "class Caller\n{\n#if EXTRA\n    void Extra() { Program.Greet(); }\n#endif\n    void Call() { Program.Greet(); }\n}\n")
	write("App.csproj", strings.Replace(project, "</PropertyGroup>", "<DefineConstants>EXTRA</DefineConstants></PropertyGroup>", 1))
	rig.Must(t, os.Rename(filepath.Join(dir, "Old.cs"), filepath.Join(dir, "Old.txt")))
	agent.Call("find_references", greet).Expect(t, "data.references.0.file", "Caller.cs", "data.references.0.line", "4")
	mentions("get_semantic_map", greet, "Extra", true)
	mentions("get_solution_map", types, "Old", false)

	agent.Call("rename_symbol", agenttest.Args{"file": "Program.cs", "line": 5, "column": 9, "new_name": "Hail"}).
		Expect(t, "data.files", `["Caller.cs","Program.cs"]`)
	agent.Call("get_cockpit_state", nil).Expect(t, "data.unsaved", `["Program.cs","Caller.cs"]`)
	agent.Refused("project_not_found", "build", agenttest.Args{"project": "Nothing"})
	if !rig.Long() {
		return
	}

	agent.Call("apply_edit", agenttest.Args{"file": "Program.cs", "line": 5, "column": 9, "text": "Un"})
	agent.Call("build", agenttest.Args{"project": "App"}).Expect(t, "data.succeeded", "false",
		"data.diagnostics.0.id", "CS0103", "data.diagnostics.0.file", "Program.cs", "data.diagnostics.0.line", "5")

	write("Program.cs", "class Program\n{\n    static int Main()\n    {\n        var name = System.Console.ReadLine();\n"+
		"        var counter = new Program();\n        return name.Length + counter.n;\n    }\n\n"+
		"    int n;\n    public int Next => ++n;\n    internal static void Hail() { }\n}\n")
	agent.Call("run_to", agenttest.Args{"file": "Program.cs", "line": 5}).Expect(t, "state", "stopped", "location.line", "5")
	agent.Call("send_input", agenttest.Args{"text": "Ada\n"})
	agent.Call("run_to", agenttest.Args{"file": "Program.cs", "line": 7}).Expect(t, "location.line", "7")
	rig.Must(t, c.Agents.SetReadOnly(true)) // so that opening the counter must not call its getter, which the exit code would show
	locals := agenttest.Args{"variables_reference": agent.Call("get_scopes", nil).Int("data.0.variablesReference")}
	for _, tool := range []string{"get_variables", "summarize_object"} {
		mentions(tool, agenttest.Args{"variables_reference": agent.Call("get_variables", locals).Int("data.1.variablesReference")}, "Next", true)
	}
	rig.Must(t, c.Agents.SetReadOnly(false))
	agent.Call("list_breakpoints", nil).Expect(t, "data", "{}")
	agent.Call("continue_execution", nil).Expect(t, "exit_code", "3")
	agent.Call("build", agenttest.Args{"project": "App.csproj"}).Expect(t, "data.succeeded", "true", "data.diagnostics", "[]")
}

func TestWithWindowsAnEditLeavesTheCursorAlone(t *testing.T) {
	c, err := cockpit.Open(cockpit.Options{Path: rig.Dir(t, map[string]string{"notes.txt": "one\n", "mine.txt": "mine\n"}), GUI: true})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	agent := agenttest.Join(t, agenttest.NewServer(c))
	agent.Call("open_file", agenttest.Args{"file": "mine.txt", "line": 1, "column": 3})
	agent.Call("apply_edit", insertNote).Expect(t, "data.file", "notes.txt", "data.column", "7")
	agent.Call("get_cockpit_state", nil).Expect(t, "data.file", "mine.txt", "data.column", "3")
}
