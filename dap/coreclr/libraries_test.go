//go:build linux

package coreclr_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/testkit/libraries"
	"flightdeck/internal/testkit/rig"
)

// atCall launches the program that uses the packages, as another editor would, and runs to the line that holds a text.
func atCall(t *testing.T, w *libraries.World, text string, options object) *session {
	t.Helper()
	cmd, err := coreclr.Command(t.Context(), rig.SDK(t), nil)
	rig.Must(t, err)
	coreclr.AllowFetching(cmd, rig.Program())
	s := &session{fixture: fixture{program: w.Program}, client: connectTo(t, rig.SDK(t), cmd), files: map[string]bool{}}
	s.do("initialize", object{"adapterID": "coreclr"})
	s.launch(object{"justMyCode": false}, options)
	s.setIn(w.Source, object{"line": rig.LineOf(t, w.Source, text)})
	s.reach("breakpoint", "")
	return s
}

// showsSource checks that the top frame is in a text like the author's file, at the line after the one that holds a signature.
func (s *session) showsSource(original, signature string) {
	s.t.Helper()
	frame := rig.Await(s.t, "the frame's source", func() (dap.StackFrame, bool) {
		top := s.top()
		return top, top.Source != nil
	})
	var content string
	if reference := frame.Source.SourceReference; reference > 0 {
		content = call[dap.SourceResponseBody](s.client, "source", object{"sourceReference": reference}).Content
	} else {
		content = rig.Read(s.t, frame.Source.Path)
	}
	same(s.t, "the source", content, rig.Read(s.t, original))
	same(s.t, "the line", frame.Line, rig.LineOf(s.t, original, signature)+2)
}

func TestLibrarySourceForOtherEditors(t *testing.T) {
	rig.Slow(t)
	w := libraries.New(t)
	servers := object{"symbolOptions": object{"searchPaths": []string{w.SymbolServer}}}
	tank := w.Original("Fuel/Flight Plan/Tank.cs")

	t.Run("nothing is downloaded unless the launch says so", func(t *testing.T) {
		w.Reset(t)
		s := atCall(t, w, "Tuner.Tune", nil)
		s.step("stepIn", "")
		s.showsSource(w.Original("Radio/Tuner.cs"), "int Tune")
		s.gives("channel", "4")
		s.step("stepOut", "")
		s.step("next", "")
		s.stopsIn("stepIn", "step", w.Source, rig.LineOf(t, w.Source, "Tank.Fill"))
		s.finish()
		same(t, "the requests", w.Requests(), nil)
	})
	t.Run("a silent server delays no stop", func(t *testing.T) {
		w.Reset(t)
		release := w.Hold()
		defer release()
		s := atCall(t, w, "Tank.Needed", servers)
		s.step("stepIn", "Fuel.Tank.Needed(int miles)")
		s.gives("miles", "120")
		release()
		s.await("the news of the source", 0, func(m message) bool { return m.Event == "invalidated" })
		s.showsSource(tank, "Needed(int")
		s.step("next", "")
		s.gives("burned", "360")
		s.step("stepOut", "")
		s.step("next", "")
		s.step("stepIn", "")
		s.showsSource(tank, "Fill(int")
		s.finish()

		// A later run needs no server, and a breakpoint in the copy binds even under Just My Code.
		asked := w.Requests()
		s = atCall(t, w, "Tuner.Tune", object{"justMyCode": true})
		copies, _ := filepath.Glob(filepath.Join(librarysource.Dir(), "sources", "*", "Tank.cs"))
		line := rig.LineOf(t, tank, "return burned")
		s.setIn(copies[0], object{"line": line})
		s.stopsIn("continue", "breakpoint", copies[0], line)
		s.stopsIn("stepOut", "step", w.Source, rig.LineOf(t, w.Source, "Tank.Needed"))
		same(t, "the requests", w.Requests(), asked)
	})
	t.Run("an async method before its symbols arrive", func(t *testing.T) {
		w.Reset(t)
		release := w.Hold()
		defer release()
		s := atCall(t, w, "Tank.Fill", servers)
		s.step("stepIn", "")
		release()
		s.showsSource(tank, "Fill(int")
	})
	t.Run("symbols in the package", func(t *testing.T) {
		w.Reset(t)
		s := atCall(t, w, "Wind.Drift", object{"sourceLinkOptions": object{"*": object{"enabled": true}}})
		s.step("stepIn", "")
		s.showsSource(w.Original("Weather/Wind.cs"), "int Drift")
		same(t, "the requests", w.Requests(), []string{"Wind.cs"})
	})
	t.Run("source with another hash is refused", func(t *testing.T) {
		w.Reset(t)
		w.Tamper()
		s := atCall(t, w, "Wind.Drift", servers)
		s.step("stepIn", "")
		s.awaitOutput("console", "is not the one that the library was compiled from")
		same(t, "the reference", s.top().Source.SourceReference, 0)
		copies, _ := filepath.Glob(filepath.Join(librarysource.Dir(), "sources", "*", "*"))
		same(t, "the cache", copies, nil)
	})
	t.Run("decompiled code", func(t *testing.T) {
		w.Reset(t)
		w.InstallDecompiler(t)
		s := atCall(t, w, "Code.Squawk", nil)
		s.step("stepIn", "")
		s.showsSource(w.Original("Secret/Code.cs"), "int Squawk")
		same(t, "the origin", s.top().Source.Origin, "decompiled")
		s.step("next", "")
		s.gives("code", "7005")
	})
	t.Run("a step passes over a library that no server has", func(t *testing.T) {
		w.Reset(t)
		s := atCall(t, w, "Code.Squawk", servers)
		rig.Eventually(t, "the miss to be noted", func() bool {
			markers, _ := filepath.Glob(filepath.Join(librarysource.Dir(), "symbols", "*", "*.missing"))
			return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(marker, "Secret") })
		})
		s.stopsIn("stepIn", "step", w.Source, rig.LineOf(t, w.Source, "IsMatch"))
	})
}
