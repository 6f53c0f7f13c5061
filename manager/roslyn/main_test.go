package roslyn_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// shared is the solution of testdata/solution.txtar, for tests that change nothing on disk.
var shared *workbench

func TestMain(m *testing.M) {
	cleanUp, err := rig.Isolate()
	if err != nil {
		panic(err)
	}
	status := m.Run()
	if shared != nil {
		shared.Close()
		_ = os.RemoveAll(filepath.Dir(shared.root))
	}
	cleanUp()
	os.Exit(status)
}

// workbench is a client with the editor's side of it: buffers, and the last status.
type workbench struct {
	*roslyn.Client
	t    testing.TB
	root string

	mu       sync.Mutex
	buffers  map[string]string
	statuses []roslyn.Status
}

// solution gives the shared workbench, with no buffer open. Tests that use it do not run in parallel.
func solution(t testing.TB) *workbench {
	t.Helper()
	if shared == nil {
		dir, err := os.MkdirTemp("", "roslyn")
		rig.Must(t, err)
		// Every character of the folder's name means something to MSBuild or a shell.
		shared = connect(t, unpack(t, filepath.Join(dir, "a b (1) $x, é"), "solution.txtar"), roslyn.Options{})
	}
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.t, shared.buffers = t, map[string]string{}
	return shared
}

func unpack(t testing.TB, root, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	rig.Must(t, err)
	for _, file := range archive.Files {
		rig.Write(t, filepath.Join(root, file.Name), string(file.Data))
	}
	return root
}

// open gives a workbench of the test's own, on the projects one folder down from root.
func open(t testing.TB, root string, options roslyn.Options) *workbench {
	t.Helper()
	w := connect(t, root, options)
	t.Cleanup(w.Close)
	return w
}

func projectsAt(root, pattern string) func(context.Context) ([]string, error) {
	return func(context.Context) ([]string, error) { return filepath.Glob(filepath.Join(root, pattern)) }
}

func connect(t testing.TB, root string, options roslyn.Options) *workbench {
	w := &workbench{t: t, root: root, buffers: map[string]string{}}
	options.Root, options.Cache = root, filepath.Join(root, ".cache")
	if options.Projects == nil {
		options.Projects = projectsAt(root, "*/*.csproj")
	}
	options.Buffers = func() (buffers []roslyn.Buffer) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for file, content := range w.buffers {
			buffers = append(buffers, roslyn.Buffer{File: file, Revision: content, Text: func() string { return content }})
		}
		return buffers
	}
	options.OnStatus = func(status roslyn.Status) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.statuses = append(w.statuses, status)
	}
	w.Client = roslyn.New(options)
	rig.Must(t, w.Start())
	return w
}

func (w *workbench) history() []roslyn.Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.statuses)
}

func (w *workbench) await(state roslyn.State) roslyn.Status {
	w.t.Helper()
	return rig.Await(w.t, "the analysis to be "+string(state), func() (roslyn.Status, bool) {
		history := append([]roslyn.Status{{}}, w.history()...)
		last := history[len(history)-1]
		if last.State == roslyn.Failed && state != roslyn.Failed {
			w.t.Fatal(last.Problem)
		}
		return last, last.State == state
	})
}

// said reports whether any progress message has begun with these words.
func (w *workbench) said(progress string) bool {
	return slices.ContainsFunc(w.history(), func(s roslyn.Status) bool { return strings.HasPrefix(s.Progress, progress) })
}

// write changes a file on disk.
func (w *workbench) write(file, content string) {
	w.t.Helper()
	rig.Write(w.t, filepath.Join(w.root, file), content)
}

// rewrite replaces the first occurrence of old in a file on disk.
func (w *workbench) rewrite(file, old, with string) {
	w.t.Helper()
	content := rig.Read(w.t, filepath.Join(w.root, file))
	if !strings.Contains(content, old) {
		w.t.Fatalf("%s does not hold %q", file, old)
	}
	w.write(file, strings.Replace(content, old, with, 1))
}

func (w *workbench) read(file string) string {
	w.mu.Lock()
	content, isOpen := w.buffers[file]
	w.mu.Unlock()
	if isOpen {
		return content
	}
	return rig.Read(w.t, filepath.Join(w.root, file))
}

// set gives a file unsaved text, and returns the place of the cursor, which ‸ marks.
func (w *workbench) set(file, content string) roslyn.Position {
	before, after, _ := strings.Cut(content, "‸")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buffers[file] = before + after
	at := text.New(before + after).Position(len(before))
	return roslyn.Position{File: file, Line: at.Line, Column: at.Column}
}

// edit replaces the first occurrence of old.
func (w *workbench) edit(file, old, with string) roslyn.Position {
	w.t.Helper()
	content := w.read(file)
	if !strings.Contains(content, old) {
		w.t.Fatalf("%s does not hold %q", file, old)
	}
	return w.set(file, strings.Replace(content, old, with, 1))
}

// at finds some text, and returns the place of the ‸ in it, or else of its start.
func (w *workbench) at(file, marked string) roslyn.Position {
	w.t.Helper()
	content := w.read(file)
	offset := strings.Index(content, strings.Replace(marked, "‸", "", 1))
	if offset < 0 {
		w.t.Fatalf("%s does not hold %q", file, marked)
	}
	at := text.New(content).Position(offset + max(0, strings.Index(marked, "‸")))
	return roslyn.Position{File: file, Line: at.Line, Column: at.Column}
}

// apply makes edits one by one, as an editor does.
func (w *workbench) apply(edits []roslyn.Edit) {
	for _, edit := range edits {
		content := w.read(edit.File)
		snapshot := text.New(content)
		start := snapshot.Offset(text.Position{Line: edit.Line, Column: edit.Column})
		end := snapshot.Offset(text.Position{Line: edit.EndLine, Column: edit.EndColumn})
		w.set(edit.File, content[:start]+edit.Text+content[end:])
	}
}

// errors lists the diagnostics of a file, or of the solution, as "file:line id".
func (w *workbench) errors(file string) []string {
	w.t.Helper()
	return each(w.check(file).Diagnostics, func(d roslyn.Diagnostic) string {
		return fmt.Sprintf("%s:%d %s", d.File, d.Line, d.ID)
	})
}

func (w *workbench) check(file string) roslyn.Report {
	return must(w.Check(w.t.Context(), file))
}

// must fails by a panic, which keeps a call and its use on one line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func each[T any](items []T, describe func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, describe(item))
	}
	return texts
}

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func holds(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		rig.Write(t, path, got)
	}
	if diff := cmp.Diff(rig.Read(t, path), got); diff != "" {
		t.Errorf("%s differs (-want +got); -update rewrites it:\n%s", name, diff)
	}
}
