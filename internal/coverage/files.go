package coverage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/text/search"
)

// A digest stands for some content. It is 0 for none. The digest of a set is the sum of those of its members.
type digest uint64

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(binary.LittleEndian.Uint64(sum[:]))
}

func combine(parts ...any) digest { return digestOf(fmt.Appendln(nil, parts...)) }

const (
	// largestRead is the size beyond which a file is known only by its size and time.
	largestRead = 16 << 20
	// clockGrain is how long after a change a file may change again and still have the same time.
	clockGrain = 2 * time.Second
)

// toolFolders hold what editors and test runners write, and no test reads.
var toolFolders = []string{store.SharedFolder, ".vscode", "TestResults"}

var sourceEndings = []string{".cs", ".fs", ".fsi", ".vb", ".razor", ".cshtml"}

// A scanner gives the digests of files, and reads only the files that have changed since it last did.
type scanner struct {
	mu    sync.Mutex
	Known map[string]scanned
}

type scanned struct {
	Size, Time int64
	Digest     digest
}

func (s *scanner) digest(path string) digest {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	now := scanned{Size: info.Size(), Time: info.ModTime().UnixNano()}
	s.mu.Lock()
	known, found := s.Known[path]
	s.mu.Unlock()
	if found && known.Size == now.Size && known.Time == now.Time {
		return known.Digest
	}
	now.Digest = combine(now.Size, now.Time)
	if now.Size <= largestRead {
		data, err := os.ReadFile(path)
		if bytes.HasPrefix(data, []byte(coberturaStart)) { // an export of ours is the result of tests, and no input
			now.Digest = 0
		} else if err == nil {
			now.Digest = digestOf(data)
		}
	}
	if time.Since(info.ModTime()) > clockGrain {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Known[path] = now
	}
	return now.Digest
}

// Files are the workspace's files at one moment, without build output and what git ignores.
type Files struct {
	scanner  *scanner
	byPath   map[string]file
	projects map[string]bool // the folders that hold a project file
	unsaved  map[string]string
	// others holds the files that were asked for although the scan has left them out.
	others *sync.Map
}

type file struct {
	// content is the digest of the file's bytes, and entry that of its path and bytes.
	content, entry digest
	// project is the folder of the project that a source file lies in. It is "" for any other file.
	project string
}

// Scan looks at the workspace's files as they are on disk now.
func (l *Ledger) Scan(ctx context.Context) (Files, error) {
	l.load()
	f := Files{scanner: &l.scanner, byPath: map[string]file{}, projects: map[string]bool{}, others: &sync.Map{}}
	paths := slices.DeleteFunc(search.Files(ctx, l.root), func(path string) bool {
		parts := strings.Split(strings.TrimPrefix(path, l.root), string(filepath.Separator))
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(toolFolders, part) })
	})
	for _, path := range paths {
		if workspace.IsProject(path) {
			f.projects[filepath.Dir(path)] = true
		}
	}
	for _, path := range paths {
		f.byPath[path] = f.describe(path)
	}
	return f, ctx.Err()
}

func (f Files) describe(path string) file {
	described := file{content: f.scanner.digest(path)}
	if described.content != 0 {
		described.entry = combine(path, described.content)
	}
	if slices.Contains(sourceEndings, strings.ToLower(filepath.Ext(path))) {
		described.project = f.projectOf(path)
	}
	return described
}

// projectOf gives the nearest folder above a file that holds a project file, or "".
func (f Files) projectOf(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if f.projects[dir] {
			return dir
		}
	}
	return ""
}

// get also looks at a file that the scan has left out.
func (f Files) get(path string) file {
	if known, found := f.byPath[path]; found {
		return known
	}
	other, found := f.others.Load(path)
	if !found {
		other, _ = f.others.LoadOrStore(path, f.describe(path))
	}
	return other.(file)
}

// WithUnsaved gives the files with the text of some buffers in place of what is on disk.
func (f Files) WithUnsaved(texts map[string]string) Files {
	f.unsaved = texts
	return f
}

// Folders lists the folders that hold the files.
func (f Files) Folders() []string {
	var folders []string
	for path := range f.byPath {
		folders = append(folders, filepath.Dir(path))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// sum gives one digest for the files that count, among those of the scan and some extra ones.
func (f Files) sum(extra []string, counts func(path string, described file) bool) (sum digest) {
	add := func(path string, described file) {
		if !counts(path, described) {
			return
		}
		sum += described.entry
		if unsaved, found := f.unsaved[path]; found {
			sum += digestOf([]byte(unsaved))
		}
	}
	for path, described := range f.byPath {
		add(path, described)
	}
	for _, path := range extra {
		if _, scanned := f.byPath[path]; !scanned {
			add(path, f.get(path))
		}
	}
	return sum
}
