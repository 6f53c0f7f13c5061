package services

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/services/launchjson"
	"flightdeck/internal/store"
	"flightdeck/internal/workspace"
)

// maxFolders keeps a service that runs in a huge tree from using up the system's watches.
const maxFolders = 2000

var (
	code = map[string]string{
		launchjson.DotNet: ".cs .fs .vb .razor .cshtml .csproj .fsproj .vbproj .props .targets .resx",
		launchjson.Node:   ".js .cjs .mjs .jsx .ts .cts .mts .tsx .vue .svelte .astro",
		launchjson.Python: ".py .pyw .pyx",
		launchjson.Go:     ".go .mod .sum .work .s",
		launchjson.Java:   ".java .kt .kts .scala .groovy .gradle",
		launchjson.PHP:    ".php .phtml .inc .twig",
	}
	// resources are what a program of any language may read at its start.
	resources = ".json .yaml .yml .toml .ini .cfg .conf .config .env .properties .xml .html .css .tmpl .jinja .j2 .ejs .hbs .sql .proto .graphql"
	// products are what programs write as they run.
	products = ".log .txt .out .tmp .pid .lock .db .sqlite .sqlite3 .swp .swx"
)

func among(extensions, file string) bool {
	extension := strings.ToLower(filepath.Ext(file))
	return extension != "" && strings.Contains(extensions+" ", extension+" ")
}

// Foreign reports whether a file is the code of another language than a kind's.
func Foreign(kind, file string) bool {
	for other, extensions := range code {
		if _, known := code[kind]; known && other != kind && among(extensions, file) {
			return true
		}
	}
	return false
}

// isSource tells a service's own files from what it, or an editor, writes beside them.
func isSource(kind, file string) bool {
	if name := filepath.Base(file); strings.HasPrefix(name, ".") {
		return strings.HasPrefix(name, ".env") && !among(products, file)
	} else if extensions, known := code[kind]; known {
		return among(extensions, file) || among(resources, file)
	}
	return !among(products, file) && !strings.HasSuffix(file, "~")
}

// Folders are those that hold its own code. For .NET they are those of its project and of what that refers to.
func (l *Launch) Folders(solution *workspace.Solution) (folders []string) {
	program, cwd := l.Config.Text("program"), l.Config.Text("cwd")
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
		for _, reference := range workspace.Describe(projects[i]).References {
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
	// Without a cwd the whole project would count, so the program's folder does, unless a build or a package made that.
	made := slices.ContainsFunc(strings.Split(store.Display(cwd, program), "/"), launchjson.Foreign)
	switch {
	case program == "" || program == cwd:
		return []string{cwd}
	case !l.OwnCwd && !made && store.Within(cwd, program):
		return []string{program}
	}
	return []string{cwd, program}
}

// WatchEdits calls edited after a source file under the folders has changed, until stop.
func WatchEdits(watcher *store.Watcher, kind, program string, folders []string, edited func()) (stop func()) {
	w := &editWatch{watcher: watcher, kind: kind, program: program, edited: edited, cancels: map[string]func(){}}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, folder := range folders {
		w.add(folder)
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, cancel := range w.cancels {
			cancel()
		}
		w.cancels = nil
	}
}

type editWatch struct {
	watcher       *store.Watcher
	kind, program string
	edited        func()

	mu      sync.Mutex
	cancels map[string]func() // by folder; nil once stopped
}

// add watches a tree, and reports whether it holds source.
func (w *editWatch) add(root string) (source bool) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			source = source || isSource(w.kind, path)
		case len(w.cancels) == maxFolders:
			return fs.SkipAll
		case w.cancels[path] != nil || path != root && launchjson.Foreign(entry.Name()):
			return fs.SkipDir
		default:
			w.cancels[path] = w.watcher.Dir(path, w.changed)
		}
		return nil
	})
	return source
}

func (w *editWatch) changed(paths []string) {
	w.mu.Lock()
	edited := false
	for _, path := range paths {
		if w.cancels == nil {
			break
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			edited = !launchjson.Foreign(info.Name()) && w.add(path) || edited
		} else {
			edited = edited || path == w.program || isSource(w.kind, path)
		}
	}
	w.mu.Unlock()
	if edited {
		w.edited()
	}
}
