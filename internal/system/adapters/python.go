package adapters

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const (
	probeTimeout = 20 * time.Second
	// probeLifetime is how long an interpreter's answer is cached, so that services that start together ask it only once.
	probeLifetime = 10 * time.Second
	probeScript   = `import importlib.util, sys
found = importlib.util.find_spec("debugpy")
print("%d.%d" % sys.version_info[:2])
print(found.submodule_search_locations[0] if found else "")`
)

// python is what an interpreter has reported about itself.
type python struct {
	version, debugpy string
	asked            time.Time
}

// Interpreter is the Python of a project: the one that its settings name, else
// that of a virtual environment in one of the folders, else the one on PATH.
func Interpreter(project *launchjson.Project, folders ...string) string {
	named, _ := launchjson.Variables{Project: project}.Expand(launchjson.Config{"path": "${config:python.defaultInterpreterPath}"})
	if file := launchjson.Path(project.Folder, named.Text("path")); exists(file) {
		if found := cmp.Or(executable(file), inEnvironment(file)); found != "" {
			return found
		}
	}
	for _, folder := range append(folders, project.Folder) {
		if found := cmp.Or(inEnvironment(filepath.Join(folder, ".venv")),
			inEnvironment(filepath.Join(folder, "venv"))); found != "" {
			return found
		}
	}
	if runtime.GOOS == "windows" { // Python's installer makes no python3.exe, and Windows' own only opens its store
		return cmp.Or(program("python"), program("python3"), "python")
	}
	return cmp.Or(program("python3"), program("python"), "python3")
}

func inEnvironment(folder string) string {
	return cmp.Or(executable(filepath.Join(folder, "bin", "python")), executable(filepath.Join(folder, "Scripts", "python.exe")))
}

func executable(file string) string {
	if found, err := exec.LookPath(file); err == nil {
		return found
	}
	return ""
}

func (f *Finder) probe(ctx context.Context, interpreter string) python {
	if known, ok := f.pythons[interpreter]; ok {
		return known
	}
	limited, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var out strings.Builder
	cmd := exec.Command(interpreter, "-c", probeScript)
	cmd.Dir, cmd.Stdout = filepath.Dir(interpreter), &out // in the project's folder, Python would import the project's files
	found := python{asked: time.Now()}
	if proc.Run(limited, cmd) == nil {
		version, folder, _ := strings.Cut(out.String(), "\n")
		found.version, found.debugpy = strings.TrimSpace(version), strings.TrimSpace(folder)
	}
	if f.pythons == nil {
		f.pythons = map[string]python{}
	}
	if ctx.Err() == nil {
		f.pythons[interpreter] = found
	}
	return found
}

// findDebugpy looks for debugpy in the interpreter, then in an extension, and then in
// another Python of the same version. The program always runs on its own interpreter.
func (f *Finder) findDebugpy(ctx context.Context, c launchjson.Config, a *Adapter) error {
	interpreter := append(c.List("python"), "python3")[0]
	own := f.probe(ctx, interpreter)
	use := func(python, debugpy string) error {
		a.command = []string{python, filepath.Join(debugpy, "adapter")}
		return nil
	}
	if own.debugpy != "" {
		return use(interpreter, own.debugpy)
	}
	for _, e := range f.extensions {
		for _, within := range []string{"bundled/libs", "python_files/lib/python", "pythonFiles/lib/python"} {
			if folder := filepath.Join(e.folder, within, "debugpy"); exists(folder) && own.version != "" {
				return use(interpreter, folder)
			}
		}
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		other := executable(filepath.Join(folder, "python3"))
		if !filepath.IsAbs(other) {
			continue
		}
		if found := f.probe(ctx, other); found.debugpy != "" && found.version == own.version {
			a.borrowed = filepath.Dir(found.debugpy)
			return use(other, found.debugpy)
		}
	}
	return missing("for breakpoints, install debugpy: %s -m pip install debugpy", interpreter)
}

// lend makes one package available to the program: bytecode, which a Linux distribution's debugpy imports from its own
// packages folder. The other packages in that folder stay hidden.
func (a *Adapter) lend(c launchjson.Config) {
	const needed = "bytecode"
	folder := filepath.Join(store.CacheDir(), "debugpy", store.Key(a.borrowed))
	if a.borrowed == "" || !exists(filepath.Join(a.borrowed, needed)) || store.MakeDir(folder) != nil {
		return
	}
	_ = os.Symlink(filepath.Join(a.borrowed, needed), filepath.Join(folder, needed)) // after the first run the link exists
	if path := cmp.Or(c.Env()["PYTHONPATH"], os.Getenv("PYTHONPATH")); path != "" {
		folder = path + string(os.PathListSeparator) + folder
	}
	c.SetEnv("PYTHONPATH", folder)
}
