//go:build linux

package cockpit_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/libraries"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

// libraryScene is a cockpit with windows on the program that uses the test's packages.
type libraryScene struct {
	*cockpit.Cockpit
	t     *testing.T
	world *libraries.World
}

func openLibraries(t *testing.T, world *libraries.World, userSettings string) libraryScene {
	world.Reset(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if userSettings != "" {
		rig.Write(t, settings.UserFile(), userSettings)
	}
	return libraryScene{openWith(t, cockpit.Options{Path: world.Workspace, Trusted: true, GUI: true}), t, world}
}

// goTo does what F12 does on the last name in a text of the program.
func (s libraryScene) goTo(text string) roslyn.Symbol {
	s.t.Helper()
	line := rig.LineOf(s.t, s.world.Source, text)
	column := strings.Index(strings.Split(rig.Read(s.t, s.world.Source), "\n")[line-1], text) + len(text)
	found, err := s.Analysis.Definition(s.t.Context(), roslyn.Position{File: s.world.Source, Line: line, Column: column})
	if err != nil || len(found) != 1 {
		s.t.Fatalf("the definition of %s is %v: %v", text, found, err)
	}
	rig.Must(s.t, s.Documents.Open(found[0].File, found[0].Line, found[0].Column))
	return found[0]
}

// awaitCursor waits until the editor is in a read-only copy of an author's file, at the start of a text.
func (s libraryScene) awaitCursor(original, text string) (file string) {
	s.t.Helper()
	original = s.world.Original(original)
	rig.Await(s.t, "the cursor at "+text, func() (any, bool) {
		cursor := s.Documents.Cursor.Get()
		file = cursor.File
		if filepath.Base(file) != filepath.Base(original) || rig.Read(s.t, file) != rig.Read(s.t, original) {
			return []any{cursor, s.Alerts.Get()}, false
		}
		return cursor, strings.HasPrefix(strings.Split(rig.Read(s.t, file), "\n")[cursor.Line-1][cursor.Column-1:], text)
	})
	if document, err := s.Documents.Load(file); err != nil || !document.Generated {
		s.t.Errorf("%s is not read-only: %v", file, err)
	}
	if _, err := s.Agents.Path(file); err != nil {
		s.t.Errorf("an agent cannot set a breakpoint in it: %v", err)
	}
	return file
}

func (s libraryScene) awaitAlert(text string) host.Alert {
	s.t.Helper()
	holds := func(alert host.Alert) bool { return strings.Contains(alert.Text, text) }
	alerts := rig.Await(s.t, "an alert with "+text, func() ([]host.Alert, bool) {
		alerts := s.Alerts.Get()
		return alerts, slices.ContainsFunc(alerts, holds)
	})
	return alerts[slices.IndexFunc(alerts, holds)]
}

// answer waits for the question, checks that the server has heard nothing yet, and chooses.
func (s libraryScene) answer(label string) {
	s.t.Helper()
	choices := s.awaitAlert("Download library source from 127.0.0.1").Choices
	if requests := s.world.Requests(); len(requests) > 0 {
		s.t.Errorf("%v was asked for before the answer", requests)
	}
	rig.Must(s.t, choices[slices.IndexFunc(choices, func(choice host.Choice) bool { return choice.Label == label })].Run())
}

func (s libraryScene) launch() {
	s.t.Helper()
	_, err := s.Run.Launch(s.t.Context(), run.Request{Program: &run.BuiltProgram{File: s.world.Program}})
	rig.Must(s.t, err)
}

func (s libraryScene) awaitStopIn(function string) debug.State {
	s.t.Helper()
	return rig.Await(s.t, "a stop in "+function, func() (debug.State, bool) {
		state := s.Debug.Main().Get()
		return state, len(state.Frames) > 0 && strings.Contains(state.Frames[0].Name, function)
	})
}

func TestLibrarySource(t *testing.T) {
	rig.Slow(t)
	world := libraries.New(t)
	const tank = "Fuel/Flight Plan/Tank.cs"

	t.Run("definitions, and breakpoints in them", func(t *testing.T) {
		s := openLibraries(t, world, "")
		s.goTo("Tuner.Tune")
		s.awaitCursor("Radio/Tuner.cs", "Tune(int")
		if !s.goTo("Tank.Needed").Listed {
			t.Error("there was source before the question was answered")
		}
		s.answer("Download")
		copied := s.awaitCursor(tank, "Needed(int")
		if saved := rig.Read(t, settings.UserFile()); !strings.Contains(saved, "\ndownload = true") {
			t.Errorf("the answer is not in the settings:\n%s", saved)
		}
		for _, c := range [][3]string{
			{"Tank.Fill", tank, "Fill(int"},
			{"Tank.Reserve", tank, "Reserve = 40"},
			{"Tank.Capacity", "Fuel/Gauges.cs", "Capacity"},
			{"Fuel.IGauge", "Fuel/Gauges.cs", "IGauge"},
			{"gauge.Read", "Fuel/Gauges.cs", "Read(int"},
			{"Wind.Drift", "Weather/Wind.cs", "Drift"},
		} {
			s.goTo(c[0])
			s.awaitCursor(c[1], c[2])
		}
		wind := s.Documents.Cursor.Get()
		s.goTo("Code.Squawk")
		s.awaitAlert("no symbol server has Secret.pdb; to see decompiled code, run `dotnet tool install --global ilspycmd`")
		world.InstallDecompiler(t)
		s.goTo("Code.Squawk")
		secret := s.awaitCursor("Secret/Code.cs", "Squawk")
		if got, want := world.Requests(), []string{"Gauges.cs", "Tank.cs", "Wind.cs", "fuel.pdb", "secret.pdb"}; !slices.Equal(got, want) {
			t.Errorf("the server was asked for %v, want %v", got, want)
		}

		generated := s.goTo("Patterns.Airport")
		places := []debug.Breakpoint{
			{File: copied, Line: rig.LineOf(t, copied, "return burned")},
			{File: wind.File, Line: wind.Line + 2},
			{File: secret, Line: rig.LineOf(t, secret, "return code")},
			{File: generated.File, Line: generated.Line},
		}
		for _, place := range places {
			s.Debug.Breakpoints.Toggle(place.File, place.Line)
		}
		s.launch()
		for i, function := range []string{"Tank.Needed", "Wind.Drift", "Code.Squawk", "Patterns.Airport"} {
			if frame := s.awaitStopIn(function).Frame; frame.File != places[i].File || frame.Line != places[i].Line {
				t.Errorf("stopped at %s:%d, want %v", frame.File, frame.Line, places[i])
			}
			rig.Must(t, s.Debug.Main().Move(t.Context(), 0, (*dap.Session).Continue))
		}

		// The framework's types are found through its reference assemblies and type forwards.
		s.goTo("Console.WriteLine")
		s.awaitAlert("no symbol server has System.Console.pdb")
		s.goTo("int")
		s.awaitAlert("no symbol server has System.Private.CoreLib.pdb")
	})

	stepIntoFuel := func(s libraryScene) {
		s.Debug.Breakpoints.Toggle(world.Source, rig.LineOf(s.t, world.Source, "Tank.Needed"))
		rig.Eventually(s.t, "an adapter to be ready", func() bool { return s.Debug.AdaptersReady() > 0 })
		s.launch()
		s.awaitStopIn("Main")
		rig.Must(s.t, s.Debug.Main().StepInto(s.t.Context(), 0, nil))
		s.awaitStopIn("Tank.Needed")
	}
	t.Run("a step in, without implicit evaluation", func(t *testing.T) {
		s := openLibraries(t, world, "[debug]\njust_my_code = false\nimplicit_evaluation = false\n")
		stepIntoFuel(s)
		s.answer("Download")
		s.awaitCursor(tank, "int burned")
		awaitRows(t, s.Cockpit, "miles=120")
		_, err := s.Debug.Main().Evaluate(t.Context(), 0, "System.DateTime.UtcNow", "hover")
		if err == nil || !strings.Contains(err.Error(), "implicit evaluation is off") {
			t.Errorf("a data tip ran a getter: %v", err)
		}
	})
	t.Run("never", func(t *testing.T) {
		rig.Write(t, settings.WorkspaceFile(world.Workspace), "[library_source]\ndownload = true\n")
		s := openLibraries(t, world, "[debug]\njust_my_code = false\n")
		stepIntoFuel(s)
		s.answer("Never")
		s.awaitAlert("There is no source for Fuel.dll")
		if requests := world.Requests(); len(requests) > 0 {
			t.Errorf("%v was asked for", requests)
		}
	})
}
