package reload

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// settle lets an editor finish writing one file. The usual wait would be longer than the edit itself takes.
const settle = 2 * time.Millisecond

var (
	// compiledKinds are the kinds of file whose changes the compiler judges.
	compiledKinds = []string{".cs", ".razor", ".cshtml", ".csproj"}
	// builtKinds are the kinds of file that only a build can bring into a program.
	builtKinds = []string{".resx", ".xaml", ".axaml", ".fs", ".fsproj", ".vb", ".vbproj"}
	// skippedFolders hold no source.
	skippedFolders = []string{"bin", "obj", "node_modules", "wwwroot"}
)

func hasKind(file string, kinds []string) bool {
	return slices.Contains(kinds, strings.ToLower(filepath.Ext(file)))
}

// IsSource reports whether a file is of a kind that programs are built from.
func IsSource(file string) bool { return hasKind(file, compiledKinds) || hasKind(file, builtKinds) }

// Sources keeps the content of the projects' source files, so that the text that a program was built from is still known
// after an edit. All programs share one Sources, and their snapshots share what has not changed.
type Sources struct {
	projects func() []workspace.Project
	changed  func()

	// scanning guards the fields below it.
	scanning sync.Mutex
	watcher  *store.Watcher // nil before the first scan, and after Close
	closed   bool
	latest   snapshot
	watches  map[string]func()

	mu    sync.Mutex
	stale map[string][]string // by folder, the entries that have changed since it was read
}

// snapshot has the listing of each folder.
type snapshot map[string]*listing

type listing struct {
	files   map[string][]byte
	folders []string
}

// NewSources reads and watches nothing until a program starts. From then on it calls changed, which must not block, after
// each change in the projects' folders.
func NewSources(projects func() []workspace.Project, changed func()) *Sources {
	return &Sources{projects: projects, changed: changed, watches: map[string]func(){}, stale: map[string][]string{}}
}

// Close stops the watching.
func (s *Sources) Close() {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	if s.watcher != nil {
		s.watcher.Close()
	}
	s.watcher, s.closed = nil, true
}

// scan gives the files as they are now. It reads only what has changed.
func (s *Sources) scan(ctx context.Context) snapshot {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	if s.closed {
		return s.latest
	}
	if s.watcher == nil {
		s.watcher = store.NewQuickWatcher(settle)
	}
	s.watcher.CatchUp(ctx)
	s.mu.Lock()
	stale := s.stale
	s.stale = map[string][]string{}
	s.mu.Unlock()

	next, entered := snapshot{}, map[string]bool{}
	var visit func(dir string, deep bool)
	visit = func(dir string, deep bool) {
		if next[dir] == nil {
			next[dir] = s.list(dir, stale[dir])
		}
		if deep && !entered[dir] {
			entered[dir] = true
			for _, folder := range next[dir].folders {
				visit(folder, true)
			}
		}
	}
	for _, project := range s.projects() {
		visit(project.Dir(), !project.FileBased()) // a file-based app may lie anywhere, even in the home folder
	}
	maps.DeleteFunc(s.watches, func(dir string, cancel func()) bool {
		if next[dir] == nil {
			cancel()
		}
		return next[dir] == nil
	})
	s.latest = next
	return next
}

// list gives a folder's listing, and reads the entries that are stale or new.
func (s *Sources) list(dir string, stale []string) *listing {
	old := s.latest[dir]
	switch {
	case old == nil:
		s.watches[dir] = s.watcher.Dir(dir, func(paths []string) { s.markStale(dir, paths) })
		old = &listing{}
	case len(stale) == 0:
		return old
	case slices.Contains(stale, dir):
		old = &listing{}
	}
	now := &listing{files: map[string][]byte{}}
	entries, _ := os.ReadDir(dir) // a folder that has gone has no files
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		content, known := old.files[path]
		switch {
		case strings.HasPrefix(name, "."):
		case entry.IsDir() && !slices.Contains(skippedFolders, strings.ToLower(name)):
			now.folders = append(now.folders, path)
		case known && !slices.Contains(stale, path):
			now.files[path] = content
		case IsSource(name) && entry.Type()&^os.ModeSymlink == 0:
			now.files[path], _ = os.ReadFile(path) // the compiler reports a file that cannot be read
		}
	}
	return now
}

func (s *Sources) markStale(dir string, paths []string) {
	s.mu.Lock()
	s.stale[dir] = slices.Compact(slices.Sorted(slices.Values(append(s.stale[dir], paths...))))
	s.mu.Unlock()
	s.changed()
}

func (s snapshot) content(file string) (content []byte, exists bool) {
	if folder := s[filepath.Dir(file)]; folder != nil {
		content, exists = folder.files[file]
	}
	return content, exists
}

// differences lists, in order, the files that differ between two snapshots, or that only one of them has.
func differences(a, b snapshot) []string {
	var files []string
	for _, pair := range [][2]snapshot{{a, b}, {b, a}} {
		for dir, folder := range pair[0] {
			if folder == pair[1][dir] {
				continue
			}
			for file, content := range folder.files {
				if other, exists := pair[1].content(file); !exists || !bytes.Equal(content, other) {
					files = append(files, file)
				}
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
