package changes_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/changes"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// workspace is two projects in a subfolder of a repository, in a headless cockpit.
type workspace struct {
	*cockpit.Cockpit
	agent *agenttest.Client
}

func TestKnownAndSeededChanges(t *testing.T) {
	rig.Slow(t)
	archive, err := txtar.ParseFile("testdata/meaning.txtar")
	rig.Must(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	project := strings.Replace(rig.ConsoleProject(t), "</PropertyGroup>", "<ImplicitUsings>enable</ImplicitUsings></PropertyGroup>", 1)
	top := rig.Dir(t, map[string]string{
		".gitignore": "*.ignored.cs\n", "elsewhere/Other.cs": "class Other { }\n", "src/nuget.config": rig.NoFeeds,
		"src/Lib/Lib.csproj": strings.Replace(project, "Exe", "Library", 1),
		"src/App/App.csproj": strings.Replace(project, "</Project>", `<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup></Project>`, 1),
	})
	dir := filepath.Join(top, "src")
	put(t, dir, files, '-')
	git(t, top, "init", "--initial-branch=main")
	commitAll(t, top)
	put(t, dir, files, '+')
	rig.Write(t, filepath.Join(top, "elsewhere/Other.cs"), "class Other { int outside; }\n")
	rig.Write(t, filepath.Join(dir, "Lib/Made.ignored.cs"), "class Made { }\n")
	git(t, dir, "add", "Lib/Kinds.cs", "Lib/NewName.cs")
	index := rig.Read(t, filepath.Join(top, ".git/index"))

	agent, c := agenttest.Open(t, dir)
	w := workspace{c, agent}
	t.Run("each kind of change is told", w.kinds)
	t.Run("a member has its diff and its steps", w.details)
	if rig.Read(t, filepath.Join(top, ".git/index")) != index {
		t.Error("comparing has written the index")
	}
	commitAll(t, top)
	for name, test := range map[string]func(*testing.T){
		"unsaved edits count": w.unsaved, "encodings and line ends do not count": w.encodings, "any revision is a base": w.revisions,
		"seeded edits are found": w.seeded,
	} {
		t.Run(name, test)
		git(t, top, "reset", "--hard")
	}
}

func (w workspace) compare(t *testing.T, base string) *changes.Review {
	t.Helper()
	review, err := w.Changes.Compare(t.Context(), base)
	rig.Must(t, err)
	return review
}

func list(review *changes.Review) (lines []string) {
	for _, m := range review.Members {
		line := fmt.Sprintf("%s:%d %s %s [%s] %s", m.File, m.Line, m.Change, m.Symbol, m.Signature, m.Story())
		if len(m.Callers) > 0 {
			line += " <- " + strings.Join(m.Callers, " ")
		}
		if len(m.UntestedLines) > 0 {
			line += fmt.Sprint(" untested ", m.UntestedLines)
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, file := range review.Files {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(file.File, file.Change, file.Note)))
	}
	for _, dependency := range review.Dependencies {
		lines = append(lines, fmt.Sprint(dependency.Change, " ", dependency.From, " -> ", dependency.To, " cycle=", dependency.Cycle))
	}
	return lines
}

func (w workspace) kinds(t *testing.T) {
	const golden = "testdata/meaning.golden"
	got := strings.Join(list(w.compare(t, "")), "\n") + "\n"
	if *update {
		rig.Write(t, golden, got)
	}
	if diff := cmp.Diff(rig.Read(t, golden), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	w.agent.Call("get_changes", nil).Expect(t, "data.base", "HEAD", "data.members.0.symbol", "Program.Main",
		"data.members.0.change", "body", "data.members.0.file", "App/Program.cs", "data.members.0.old_symbol", "",
		"data.members.0.callers", "[]", "data.members.0.tests", "[]", "data.members.0.untested_lines", "[1]")
}

func (w workspace) details(t *testing.T) {
	review := w.compare(t, "")
	steps := func(symbol string) (marked []string) {
		member := review.Members[slices.IndexFunc(review.Members, func(m changes.Member) bool { return m.Symbol == symbol })]
		detail, err := w.Changes.Detail(t.Context(), review, member)
		rig.Must(t, err)
		for _, flow := range detail.Flows {
			for _, node := range flow.Before.Nodes {
				marked = append(marked, strings.TrimSpace("old "+node.Label+" "+flow.OldMarks[node.ID]))
			}
			for _, node := range flow.After.Nodes {
				marked = append(marked, strings.TrimSpace("new "+node.Label+" "+flow.NewMarks[node.ID]))
			}
		}
		return marked
	}
	for symbol, want := range map[string][]string{
		"Lib.Overloads.UsesGone": {"old Gone removed", "new Fixed added"},
		"Lib.Square.Wide":        {"new set Wide", "new Math.Abs added"},
		"Program.Main":           {"old Twice modified", "new Twice modified"},
		"Lib.Deleted.Run":        {"old Wanderer.Steps removed"},
	} {
		got := steps(symbol)
		if slices.ContainsFunc(want, func(step string) bool { return !slices.Contains(got, step) }) {
			t.Errorf("%s has the steps %q, which lack some of %q", symbol, got, want)
		}
	}
	// The places come from the solution map, so this also shows that a dependency has that map's ids.
	uses, err := w.Changes.Uses(t.Context(), review, review.Dependencies[0])
	if err != nil || len(uses) != 1 || uses[0].Text != "public Third? Back;" {
		t.Errorf("the first dependency is made by %v: %v", uses, err)
	}
	visit := review.Members[slices.IndexFunc(review.Members, func(m changes.Member) bool { return m.Label == "Renames.Visit" })]
	var changed []string
	for _, line := range w.Changes.MemberDiff(review, visit) {
		if line.Old == 0 || line.New == 0 {
			changed = append(changed, fmt.Sprint(line.Old, line.New, " ", strings.TrimSpace(line.Text)))
		}
	}
	want := []string{"13 0 public int Walk(int[] items)", "0 13 public int Visit(int[] items)", "18 0 sum += item;", "0 18 sum += item * 2;"}
	if !slices.Equal(changed, want) {
		t.Errorf("the diff has %q", changed)
	}
}

func (w workspace) expect(t *testing.T, base string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, list(w.compare(t, base))); diff != "" {
		t.Errorf("against %q, -want +got:\n%s", base, diff)
	}
}

func (w workspace) unsaved(t *testing.T) {
	const file = "Lib/There/Wanderer.cs"
	w.expect(t, "")
	edit := agenttest.Args{"file": file, "line": 2, "column": 47, "end_line": 2, "end_column": 48, "text": "4", "expected_text": "3"}
	w.agent.Call("apply_edit", edit)
	w.expect(t, "", file+":2 body Lib.Wanderer.Steps [int Wanderer.Steps()] untested [2]")
	edit["text"], edit["expected_text"] = "(", "4"
	w.agent.Call("apply_edit", edit)
	if files := w.compare(t, "").Files; len(files) != 1 || !strings.Contains(files[0].Note, "a syntax error in line 2") {
		t.Errorf("broken code gives the files %v", files)
	}
	edit["text"], edit["expected_text"] = "3", "("
	w.agent.Call("apply_edit", edit)
	w.expect(t, "")
	w.Documents.Close(file)
}

func (w workspace) encodings(t *testing.T) {
	const code = "namespace Lib;\npublic class Layout\n{\n    string A() => @\"café\nau lait\";\n    int B() => 1;\n}\n"
	file := w.Abs("Lib/Layout.cs")
	rig.Write(t, file, strings.ReplaceAll(code, "é", "\xe9"))
	commitAll(t, w.Root)
	wide := []byte{0xff, 0xfe}
	for _, letter := range code {
		wide = append(wide, byte(letter), 0)
	}
	for _, content := range []string{code, "\ufeff" + strings.ReplaceAll(code, "\n", "\r\n"), string(wide)} {
		rig.Must(t, os.WriteFile(file, []byte(content), 0o600))
		w.expect(t, "")
		replace(t, file, "1", "2")
		w.expect(t, "", "Lib/Layout.cs:6 body Lib.Layout.B [int Layout.B()] untested [6]")
	}
}

func (w workspace) revisions(t *testing.T) {
	git(t, w.Root, "switch", "--create", "other")
	replace(t, w.Abs("Lib/Twins.cs"), "=> 1", "=> 10")
	commitAll(t, w.Root)
	git(t, w.Root, "switch", "main")
	replace(t, w.Abs("Lib/Twins.cs"), "=> 2", "=> 20")
	commitAll(t, w.Root)
	theirs := "Lib/Twins.cs:1 body Lib.Left.Clock.Now [int Clock.Now()] untested [1]"
	ours := "Lib/Twins.cs:2 body Lib.Right.Clock.Now [int Clock.Now()] <- Lib.Usings.Time untested [2]"
	w.expect(t, "other", theirs, ours)
	w.expect(t, "other...", ours)
	w.expect(t, "HEAD~1", ours)
	for _, wrong := range []string{"nowhere", "--output=written", "HEAD:./Lib", "main\nother", "commit"} {
		w.agent.Refused("unknown_revision", "get_changes", agenttest.Args{"base": wrong})
	}
}
