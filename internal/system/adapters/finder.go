// Package adapters finds and starts the debug adapters for languages other than .NET. It also knows the command that runs
// a configuration without a debugger.
package adapters

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
)

// Finder finds adapters. The zero Finder is ready to use.
type Finder struct {
	mu         sync.Mutex
	commands   map[string][]string // from settings, by type
	pythons    map[string]python
	extensions []extension // nil until they have been read
}

// Configure takes the [services.adapters.TYPE] tables of the settings.
func (f *Finder) Configure(layers settings.Layers) error {
	commands := map[string][]string{}
	for _, layer := range layers {
		var file struct {
			Services struct {
				Adapters map[string]struct{ Command []string }
			}
		}
		if err := layer.Decode(&file); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(file.Services.Adapters)) {
			command := file.Services.Adapters[name].Command
			if len(command) == 0 {
				return &store.Problem{File: layer.File, Line: layer.LineOf("services.adapters." + name),
					Message: fmt.Sprintf(`services.adapters.%s needs a command, as in command = ["program", "argument"]`, name)}
			}
			commands[launchjson.Config{"type": name}.Kind()] = command
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.commands = commands
	return nil
}

// Forget makes the next search see what has been installed since the last.
func (f *Finder) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.extensions = nil
	maps.DeleteFunc(f.pythons, func(_ string, p python) bool { return p.debugpy == "" && time.Since(p.asked) > probeLifetime })
}

// jsDebugTypes are the configuration types that js-debug serves in addition to Node.
var jsDebugTypes = []string{"chrome", "pwa-chrome", "msedge", "pwa-msedge"}

// Find gives the adapter of a completed configuration, or an adapter_missing problem that says what to install. For
// Python it runs the interpreter.
func (f *Finder) Find(ctx context.Context, c launchjson.Config) (*Adapter, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a, kind := &Adapter{Type: c.Text("type")}, c.Kind()
	a.address = listeningAt(c)
	if a.address != "" {
		return a, nil
	}
	if command := f.commands[kind]; command != nil {
		a.command = slices.Clone(command)
		if filepath.Base(command[0]) != command[0] {
			a.command[0] = launchjson.Path(c.Text("cwd"), command[0])
		}
		if _, err := exec.LookPath(a.command[0]); err != nil {
			return nil, missing("its debug adapter, %s, does not exist: correct services.adapters in settings.toml", command[0])
		}
		return a, nil
	}
	if f.extensions == nil {
		f.extensions = installedExtensions()
	}
	switch {
	case kind == launchjson.Go:
		if dlv := program("dlv", goFolders()...); dlv != "" {
			a.command, a.announces = []string{dlv, "dap", "--listen", delveAddress(ctx, dlv), "--check-go-version=false"}, true
			a.socketFile = true
			return a, nil
		}
		return nil, missing("for breakpoints, install delve: go install github.com/go-delve/delve/cmd/dlv@latest")
	case kind == launchjson.Java:
		return a, f.findJava(a)
	case kind == launchjson.Python:
		return a, f.findDebugpy(ctx, c, a)
	case kind == launchjson.Node || slices.Contains(jsDebugTypes, kind):
		a.command, a.announces = f.jsDebug(), true
		if a.command != nil {
			return a, nil
		}
		return nil, missing("for breakpoints, install js-debug: unpack a js-debug-dap release of " +
			"microsoft/vscode-js-debug, and put its src folder on PATH")
	}
	a.command = f.contributed(c.Text("type"))
	if a.command != nil {
		return a, nil
	} else if wrapper := program(kind + "-debug-adapter"); wrapper != "" && kind == launchjson.PHP {
		a.command = []string{wrapper}
		return a, nil
	} else if kind == launchjson.PHP {
		return nil, missing("for breakpoints, install Xdebug, and VS Code's PHP Debug extension (xdebug.php-debug)")
	}
	return nil, missing("there is no debug adapter for the type %q: install its VS Code extension, "+
		"or name a command under [services.adapters.%s] in settings.toml", a.Type, a.Type)
}

func missing(format string, args ...any) error {
	return system.Problem{Code: system.CodeAdapterMissing, Message: fmt.Sprintf(format, args...)}
}

// listeningAt is the address of an adapter that runs already, as in a program that waits to be attached to.
func listeningAt(c launchjson.Config) string {
	at := launchjson.Config{"port": c["debugServer"]}
	switch {
	case !c.Attaches():
	case c.Kind() == launchjson.Python && c.Object("connect") != nil:
		at = c.Object("connect")
	case c.Kind() == launchjson.Python, c.Kind() == launchjson.Go && c.Text("mode") == "remote":
		at = c
	}
	if at.Text("port") == "" {
		return ""
	}
	return net.JoinHostPort(cmp.Or(at.Text("host"), "127.0.0.1"), at.Text("port"))
}

// program looks for a program on PATH, in the given folders, and where Neovim's Mason installs adapters.
func program(name string, folders ...string) string {
	if found, err := exec.LookPath(name); err == nil {
		return found
	}
	home, _ := os.UserHomeDir()
	for _, folder := range append(folders, filepath.Join(home, ".local", "share", "nvim", "mason", "bin")) {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(found) {
			return found
		}
	}
	return ""
}

// delveAddress is a private socket if this delve can listen on one. On a port, delve itself takes only one connection,
// and on Linux only from its own user.
func delveAddress(ctx context.Context, dlv string) string {
	var help strings.Builder
	cmd := exec.Command(dlv, "dap", "--help")
	cmd.Stdout = &help
	_ = proc.Run(ctx, cmd) // a delve that cannot run fails again when it is started, and is reported then
	if strings.Contains(help.String(), "unix:") {
		return "unix:" + socketVariable
	}
	return "127.0.0.1:0"
}

func goFolders() []string {
	home, _ := os.UserHomeDir()
	folders := []string{
		os.Getenv("GOBIN"), filepath.Join(home, "go", "bin"), filepath.Join(os.Getenv("GOROOT"), "bin"), "/usr/local/go/bin",
	}
	for _, folder := range filepath.SplitList(os.Getenv("GOPATH")) {
		folders = append(folders, filepath.Join(folder, "bin"))
	}
	return folders
}

func (f *Finder) jsDebug() []string {
	address := []string{socketVariable}
	if wrapper := cmp.Or(program("js-debug-adapter"), program("js-debug"), program("js-debug-dap")); wrapper != "" {
		return append([]string{wrapper}, address...)
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, e := range f.extensions {
		if strings.Contains(e.Name, "js-debug") {
			folders = append(folders, filepath.Join(e.folder, "src"), filepath.Join(e.folder, "dist", "src"), e.folder)
		}
	}
	for _, folder := range folders {
		for _, name := range []string{"dapDebugServer.js", "vsDebugServer.cjs"} {
			if file := filepath.Join(folder, name); filepath.IsAbs(file) && exists(file) && program("node") != "" {
				return append([]string{program("node"), store.Resolve(file)}, address...)
			}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
