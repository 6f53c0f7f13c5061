package system

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const (
	// maxFolders keeps a service that runs in a huge tree from using up the system's watches.
	maxFolders = 2000
	// maxWritten bounds how many files are remembered for a service that keeps writing new ones.
	maxWritten = 10_000
)

var (
	code = map[string]string{
		launchjson.DotNet: ".cs .fs .vb .razor .cshtml .csproj .fsproj .vbproj .props .targets .resx",
		launchjson.Node:   ".js .cjs .mjs .jsx .ts .cts .mts .tsx .vue .svelte .astro",
		launchjson.Python: ".py .pyw .pyx",
		launchjson.Go:     ".go .mod .sum .work .s",
		launchjson.Java:   ".java .kt .kts .scala .groovy .gradle",
		launchjson.PHP:    ".php .phtml .inc .twig",
	}
	// products are the kinds of file that programs write as they run.
	products = ".log .out .tmp .pid .lock .db .db-wal .db-shm .sqlite .sqlite3 .pyc .swp"
)

func among(extensions, file string) bool {
	extension := strings.ToLower(filepath.Ext(file))
	return extension != "" && strings.Contains(extensions+" ", extension+" ")
}

// Foreign reports whether a file is source code in a language that this kind of service does not use.
func Foreign(kind, file string) bool {
	for other, extensions := range code {
		if _, known := code[kind]; known && other != kind && among(extensions, file) {
			return true
		}
	}
	return false
}

// mayBeRead reports whether a service of a kind could depend on a file that is not its code.
func mayBeRead(kind, file string) bool {
	name := filepath.Base(file)
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(name, ".env") || strings.HasSuffix(name, "~")
	return !hidden && !among(products, file) && !Foreign(kind, file)
}

// Folders lists the folders that hold the launch's own code. For .NET those are the folders of its project and of
// the projects that it refers to.
func (l *Launch) Folders(solution *workspace.Solution) (folders []string) {
	program, cwd := l.Config.Text("program"), l.Config.Text("cwd")
	if l.Config.Remote() {
		sources := l.Config.Object("sourceFileMap")
		for built := range sources {
			if folder := sources.Text(built); filepath.IsAbs(folder) {
				folders = append(folders, folder)
			}
		}
		return folders
	}
	var projects []string
	if l.Profile != nil && l.Profile.Project != "" {
		projects = []string{l.Profile.Project}
	} else if l.Config.Kind() == launchjson.DotNet {
		for _, project := range solution.Available() {
			if store.Within(filepath.Join(project.Dir(), "bin"), program) {
				projects = append(projects, project.File)
			}
		}
	}
	for i := 0; i < len(projects); i++ {
		folders = append(folders, filepath.Dir(projects[i]))
		for _, reference := range workspace.Describe(projects[i]).Linked() {
			if !slices.Contains(projects, reference) {
				projects = append(projects, reference)
			}
		}
	}
	if len(folders) > 0 {
		return folders
	}
	if info, err := os.Stat(program); err == nil && !info.IsDir() {
		program = filepath.Dir(program)
	}
	// Without a cwd, the whole project would be watched. The program's folder is watched instead, unless a build or a
	// package manager made that folder.
	made := slices.ContainsFunc(strings.Split(store.Display(cwd, program), "/"), launchjson.Foreign)
	switch {
	case program == "" || program == cwd:
		return []string{cwd}
	case !l.OwnCwd && !made && store.Within(cwd, program):
		return []string{program}
	}
	return []string{cwd, program}
}

// Edits watches the files of running services. A change to source code always counts as an edit. A change to any other
// file counts if the file existed when the service started. But a file that first appeared while a service ran is taken
// to be a service's output, and never counts.
type Edits struct {
	watcher *store.Watcher

	mu      sync.Mutex
	written map[string]bool
}

// NewEdits makes an Edits that lasts until the watcher is closed.
func NewEdits(watcher *store.Watcher) *Edits {
	return &Edits{watcher: watcher, written: map[string]bool{}}
}

// Watch calls edited after a file of a launch has changed, until stop is called. The files are those under the folders,
// and the inputs of the launch's build, wherever those lie.
func (e *Edits) Watch(config launchjson.Config, folders []string, inputs dotnet.Inputs, edited func()) (stop func()) {
	w := &editWatch{
		Edits: e, kind: config.Kind(), edited: edited, cancels: map[string]func(){}, read: map[string]bool{
			config.Text("program"): true,
		},
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, folder := range folders {
		w.add(folder, func(file string) {
			if mayBeRead(w.kind, file) && !e.written[file] {
				w.read[file] = true
			}
		})
	}
	w.addInputs(inputs)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		for _, cancel := range w.cancels {
			cancel()
		}
		w.cancels = nil
	}
}

type editWatch struct {
	*Edits
	kind    string
	edited  func()
	read    map[string]bool   // the files other than source code whose changes count
	cancels map[string]func() // by folder; nil once stopped
}

// add watches a folder and its subfolders, and reports each file that is there now.
func (w *editWatch) add(root string, found func(file string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			found(path)
		case len(w.cancels) == maxFolders:
			return fs.SkipAll
		case w.cancels[path] != nil || path != root && launchjson.Foreign(entry.Name()):
			return fs.SkipDir
		default:
			w.cancels[path] = w.watcher.Dir(path, w.changed)
		}
		return nil
	})
}

// addInputs watches the inputs of a build. Outside the launch's own folders, no other file counts.
func (w *editWatch) addInputs(inputs dotnet.Inputs) {
	for file := range inputs.Files {
		w.read[file] = w.read[file] || !w.written[file]
	}
	isInput := func(file string) bool { return inputs.Files[file] || inputs.WouldTake(file) }
	for _, folder := range inputs.Folders() {
		if w.cancels[folder] != nil || len(w.cancels) >= maxFolders {
			continue
		}
		w.cancels[folder] = w.watcher.Dir(folder, func(paths []string) {
			if slices.ContainsFunc(paths, isInput) {
				w.edited()
			}
		})
	}
}

func (w *editWatch) changed(paths []string) {
	edited := false
	judge := func(file string) {
		if w.read[file] || among(code[w.kind], file) && !strings.HasPrefix(filepath.Base(file), ".") {
			edited = true
		} else if len(w.written) < maxWritten {
			w.written[file] = true
		}
	}
	w.mu.Lock()
	for i := 0; i < len(paths) && w.cancels != nil; i++ {
		if info, err := os.Stat(paths[i]); err != nil || !info.IsDir() {
			judge(paths[i])
		} else if !launchjson.Foreign(info.Name()) {
			w.add(paths[i], judge)
		}
	}
	w.mu.Unlock()
	if edited {
		w.edited()
	}
}
