package projectsview_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/scaffold"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/projectsview"
	"flightdeck/pfd/solutionview"
	"flightdeck/pfd/welcomeview"
)

func TestMain(m *testing.M) { rig.Main(m) }

var library = scaffold.Template{ShortName: "classlib", Language: "C#"}

func open(t *testing.T, c *cockpit.Cockpit) *viewtest.Screen {
	return viewtest.PFD(t, c, func(w *pfd.Window) {
		projectsview.Add(w, solutionview.Add(w, c.Solution, c.Explorer, c.Documents, c.Build), c.Projects, c.Solution)
		documentsview.Add(w, c.Documents, c.Preferences)
		welcomeview.Add(w, c.Documents, c.Workspaces)
	})
}

// answer waits for a question, and types an answer in place of the suggested one.
func answer(s *viewtest.Screen, question, text string) {
	s.AwaitText(question)
	s.Answer(text)
}

// awaitSolution waits until no change is under way, and the solution's projects and references are as described.
func awaitSolution(s *viewtest.Screen, c *cockpit.Cockpit, want string) {
	s.Await("the solution "+want, func() bool {
		var words []string
		for _, project := range c.Solution.Get().Projects {
			word := project.Name
			for _, reference := range project.References {
				word += ">" + filepath.Base(filepath.Dir(reference))
			}
			words = append(words, word)
		}
		for _, task := range c.Activity.Get() {
			if task.Key == "projects" {
				return false
			}
		}
		return strings.Join(words, " ") == want && c.Solution.Get().SolutionDir() != ""
	})
}

func refuses(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an error with %q", err, reason)
	}
}

func TestASolutionIsMadeInAnEmptyFolder(t *testing.T) {
	rig.Slow(t)
	dir := filepath.Join(rig.Dir(t, map[string]string{"nuget.config": rig.NoFeeds}), "My Shöp")
	rig.Must(t, os.Mkdir(dir, 0o700))
	c, err := cockpit.Open(cockpit.Options{Path: dir}) // without GUI, it loads no Roslyn, which this test has no use for
	rig.Must(t, err)
	s := open(t, c)
	s.Click("Make a new solution")
	s.Answer("console")
	answer(s, "Folder of the new solution", "")
	answer(s, "Name of its first project", "Till")
	awaitSolution(s, c, "Till")
	if shown := c.Documents.Shown.Get().File; shown != c.Abs("Till/Program.cs") || c.Solution.Get().Name != "My Shöp" {
		t.Fatalf("%s is shown, in the solution %s", shown, c.Solution.Get().Name)
	}

	refuses(t, c.Projects.NewProject(t.Context(), library, c.Root, "Core"), "not trusted")
	rig.Must(t, c.Trust.Grant())
	for name, reason := range map[string]string{
		"Till": "already exists", "Till/Inner": "inside Till.csproj", "--force": "option", "../Out": "outside", " ": "type a name",
		"a;b": "cannot be a name",
	} {
		refuses(t, c.Projects.NewProject(t.Context(), library, c.Root, name), reason)
	}
	_, err = c.Projects.NewSolution(t.Context(), library, c.Root, "Again")
	refuses(t, err, "already; choose another folder")
}

func TestLongAProjectIsMadeReferredToAndRemoved(t *testing.T) {
	rig.OnlyLong(t)
	c := viewtest.TrustedCockpit(t, rig.Dir(t, map[string]string{
		"nuget.config": rig.NoFeeds, "All.slnx": `<Solution><Project Path="Till/Till.csproj" /></Solution>`,
		"Till/Till.csproj": rig.ConsoleProject(t),
	}))
	s := open(t, c)
	s.Click("Add a new project")
	s.Answer("classlib")
	answer(s, "Name of the new project", "Core")
	awaitSolution(s, c, "Core Till")

	s.Run("project.addReference")
	s.Answer("Till")
	s.Answer("Core")
	awaitSolution(s, c, "Core Till>Core")
	s.Click("Dependencies")
	s.AwaitText("Dependencies | Core | project")
	if offered := c.Projects.Referable(c.Abs("Core/Core.csproj")); len(offered) > 0 {
		t.Errorf("Core may refer to %s, which makes a cycle", offered[0].Name)
	}

	s.Run("project.remove")
	s.Answer("Core")
	answer(s, "The references from Till go too", "Remove Core")
	awaitSolution(s, c, "Till")
	rig.Read(t, c.Abs("Core/Class1.cs"))
}

func TestAnUntrustedFolderLendsNoBuildFileToANewSolution(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"nuget.config": rig.NoFeeds, "Directory.Build.targets": "<Project/>"}))
	_, err := c.Projects.NewSolution(t.Context(), library, "deep/New", "New")
	if _, missing := os.Stat(c.Abs("deep")); host.Code(err) != host.CodeUntrusted || missing == nil {
		t.Errorf("got %v, and a folder: %v", err, missing == nil)
	}
}

func TestLongAProjectGetsItemsAndSecretsAndIsRun(t *testing.T) {
	rig.OnlyLong(t)
	t.Setenv("HOME", t.TempDir())
	project := rig.ConsoleProject(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{
		"All.slnx":         `<Solution><Project Path="App/App.csproj" /></Solution>`,
		"App/Program.cs":   `System.Console.WriteLine("app");`,
		"Tool/Tool.csproj": project, "Tool/Program.cs": `System.Console.WriteLine("tool");`,
		"Bad/Bad.csproj": "<Project",
	}))
	s := open(t, c)
	refuses(t, c.Projects.AddProject(t.Context(), c.Abs("Bad/Bad.csproj")), "dotnet sln")
	s.Run("project.add")
	s.Answer("Tool")
	awaitSolution(s, c, "App Tool")

	s.Await("Tool's profile", func() bool { return len(c.Projects.ProfilesOf(c.Abs("Tool/Tool.csproj"))) > 0 })
	s.Run("project.run")
	s.Answer("Tool")
	s.Await("Tool to run", func() bool { return strings.Contains(c.Output.Text(), "tool\nTool exited with code 0") })
	if active := c.Profiles.Current().Active; active != "App" {
		t.Errorf("running a project has made %s active", active)
	}
	s.Run("project.makeActive")
	s.Answer("Tool")
	s.Await("Tool to be active", func() bool { return c.Profiles.Current().Active == "Tool" })

	rig.Must(t, c.Documents.Open(c.Abs("Tool/Program.cs"), 1, 1))
	s.AwaitText("Ln 1")
	s.Run("project.newItem")
	s.Answer("record")
	answer(s, "Name of the new Record in Tool", "Rules/Tax.cs")
	s.Await("the item", func() bool { return c.Documents.Shown.Get().File == c.Abs("Tool/Rules/Tax.cs") })
	rig.Write(t, c.Abs("Tool/Rules/Tax.cs"), "// mine")
	record := scaffold.Template{ShortName: "record", Language: "C#"}
	refuses(t, c.Projects.NewItem(t.Context(), record, c.Abs("Tool/Rules"), "Tax"), "overwrite")
	if text := rig.Read(t, c.Abs("Tool/Rules/Tax.cs")); text != "// mine" {
		t.Errorf("the file now holds %q", text)
	}

	s.Run("project.userSecrets")
	s.Answer("Tool")
	s.AwaitText("secrets.json")
	fyne.CurrentApp().Clipboard().SetContent(`{"Key": "hush"}`)
	s.Press("Ctrl+A", "Ctrl+V", "Ctrl+S")
	secrets := c.Documents.Shown.Get().File
	s.Await("the secrets to be saved", func() bool { return strings.Contains(rig.Read(t, secrets), "hush") })
	var listed strings.Builder
	list := rig.SDK(t).Command("user-secrets", "list", "--project", c.Abs("Tool/Tool.csproj"))
	list.Stdout = &listed
	rig.Must(t, proc.Run(t.Context(), list))
	if info, _ := os.Stat(secrets); !strings.Contains(listed.String(), "Key = hush") || info.Mode().Perm() != 0o600 {
		t.Errorf("dotnet lists %q, from a file of mode %v", listed.String(), info.Mode())
	}
}
