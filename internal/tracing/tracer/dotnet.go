package tracer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const (
	oldestRuntime = 8
	depsFile      = "Flightdeck.deps.json"
	// keptBuilds allows for services that still run on an earlier build's copies.
	keptBuilds = 4
)

var (
	hooksOff = regexp.MustCompile(`"System\.StartupHookProvider\.IsSupported"\s*:\s*false`)
	// ownLibrary finds the projects in a deps.json.
	ownLibrary = regexp.MustCompile(`"([^"/]+)/[^"]*"\s*:\s*\{\s*"type"\s*:\s*"project"`)
)

// DotNet is the .NET tracer's source, for an SDK to compile.
func DotNet() dotnet.Program {
	tree, _ := fs.Sub(sources, "dotnet") // fails only for a malformed name
	return dotnet.Program{Name: "tracer", Source: tree, Project: "Flightdeck.Tracer.csproj", Assembly: "Flightdeck.Tracer.dll"}
}

// applicationOf finds what a configuration runs, which may be an argument of the dotnet program.
func applicationOf(c launchjson.Config) dotnet.Application {
	program := c.Text("program")
	if strings.TrimSuffix(filepath.Base(program), ".exe") == "dotnet" {
		if args := slices.DeleteFunc(c.List("args"), func(arg string) bool { return arg == "exec" }); len(args) > 0 {
			program = args[0]
		}
	}
	return dotnet.Inspect(launchjson.Path(c.Text("cwd"), program))
}

func beside(assembly, extension string) []byte {
	content, _ := store.ReadText(strings.TrimSuffix(assembly, ".dll") + extension)
	return content
}

func usesOpenTelemetry(c launchjson.Config) bool {
	return bytes.Contains(beside(applicationOf(c).Assembly, ".deps.json"), []byte(`"OpenTelemetry`))
}

func injectDotNet(ctx context.Context, c launchjson.Config, run Run) (string, error) {
	app := applicationOf(c)
	runtimeConfig, own := beside(app.Assembly, ".runtimeconfig.json"), ownAssemblies(app.Assembly)
	serves := bytes.Contains(runtimeConfig, []byte("Microsoft.AspNetCore.App"))
	switch {
	case app.Type == "":
		return "", errors.New("it is no .NET program with a runtimeconfig.json beside it")
	case app.RuntimeMajor < oldestRuntime:
		return "", fmt.Errorf("the tracer needs .NET %d or later, and it is built for %d", oldestRuntime, app.RuntimeMajor)
	case hooksOff.Match(runtimeConfig):
		return "", errors.New("it has switched startup hooks off, as trimming does")
	case run.F5 && !serves && !slices.ContainsFunc(own, callsHTTP):
		return "", errors.New("it neither serves nor calls HTTP")
	}
	sdk, err := dotnet.Find()
	if err != nil {
		return "", err
	}
	hook, err := sdk.Compile(ctx, DotNet(), run.Progress)
	if err != nil {
		return "", err
	}
	c.SetEnv("DOTNET_STARTUP_HOOKS", joined(pathSeparator, variable(c, "DOTNET_STARTUP_HOOKS"), hook))
	switch {
	case !serves:
		return "it does not use ASP.NET Core, so it serves no hops", nil
	case bytes.Contains(runtimeConfig, []byte("includedFrameworks")):
		return "a self-contained program cannot be given copies of its assemblies", nil
	case !run.Execution:
		return "", nil
	}
	deps, err := weave(ctx, sdk, hook, own, ownFolders(c.Text("cwd"), run.Project))
	if err != nil {
		return err.Error(), nil
	}
	c.SetEnv("DOTNET_ADDITIONAL_DEPS", joined(pathSeparator, variable(c, "DOTNET_ADDITIONAL_DEPS"), deps))
	return "", nil
}

// ownFolders gives where the service's own source lies. The cwd alone would leave out its libraries, whose projects
// are usually beside its own. Symbols name a file as it was built, which may be through a link or not.
func ownFolders(cwd, project string) (folders []string) {
	cwd = cmp.Or(cwd, project)
	for _, folder := range []string{project, store.Resolve(project), cwd, store.Resolve(cwd)} {
		if !slices.ContainsFunc(folders, func(known string) bool { return store.Within(known, folder) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// ownAssemblies gives the program's assembly first, and then those of the projects that it refers to.
func ownAssemblies(assembly string) []string {
	own := []string{assembly}
	for _, found := range ownLibrary.FindAllSubmatch(beside(assembly, ".deps.json"), -1) {
		own = append(own, filepath.Join(filepath.Dir(assembly), string(found[1])+".dll"))
	}
	// A project's assembly may go by another name than the project.
	entries, _ := os.ReadDir(filepath.Dir(assembly))
	for _, entry := range entries {
		if name, symbols := strings.CutSuffix(entry.Name(), ".pdb"); symbols {
			own = append(own, filepath.Join(filepath.Dir(assembly), name+".dll"))
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(own, func(file string) bool {
		_, err := os.Stat(file)
		again := seen[file]
		seen[file] = true
		return err != nil || again
	})
}

func callsHTTP(assembly string) bool {
	image, _ := os.ReadFile(assembly)
	return bytes.Contains(image, []byte("System.Net.Http\x00"))
}

// weave makes copies of the assemblies with probes in them, once for each build, and gives the file that has the host prefer them.
func weave(ctx context.Context, sdk dotnet.SDK, hook string, assemblies, roots []string) (string, error) {
	built, hash := filepath.Dir(store.Resolve(assemblies[0])), sha256.New()
	if filepath.VolumeName(built) != filepath.VolumeName(store.Resolve(hook)) {
		return "", errors.New("it is on another drive than the cache, where the copies of its assemblies would be")
	}
	_, _ = fmt.Fprintln(hash, hook, roots)
	for _, assembly := range assemblies {
		image, err := os.ReadFile(assembly)
		if err != nil {
			return "", err
		}
		_, _ = hash.Write(image)
	}
	builds := cacheDir("copies", store.Key(built))
	dir := filepath.Join(builds, fmt.Sprintf("%x", hash.Sum(nil)[:8]))
	unlock, err := store.Lock(ctx, builds)
	if err != nil {
		return "", err
	}
	defer unlock()
	deps := filepath.Join(dir, depsFile)
	if old, err := os.ReadFile(deps); err != nil || !bytes.Equal(old, preferring(built, dir, hook, assemblies)) {
		if err := errors.Join(os.RemoveAll(dir), store.MakeDir(dir)); err != nil {
			return "", err
		}
		dropOldBuilds(builds)
		quick := launchjson.Config{"env": map[string]any{"DOTNET_STARTUP_HOOKS": nil, "DOTNET_EnableDiagnostics": "0", "DOTNET_EnableWriteXorExecute": "0"}}
		if _, err := ask(ctx, quick, dir, slices.Concat([]string{sdk.Exe(), hook, "weave", strings.Join(roots, "\n"), dir}, assemblies)...); err != nil {
			return "", fmt.Errorf("its assemblies could not be copied: %w", err)
		}
		if copies, _ := os.ReadDir(dir); len(copies) == 0 {
			return "", fmt.Errorf("its assemblies have no portable symbols for source under %s", strings.Join(roots, " or "))
		}
		if err := store.Write(deps, preferring(built, dir, hook, assemblies)); err != nil {
			return "", err
		}
	}
	// Code that looks beside its own assembly finds what it would have.
	entries, err := os.ReadDir(built)
	for _, entry := range entries {
		if original, link := filepath.Join(built, entry.Name()), filepath.Join(dir, entry.Name()); os.Symlink(original, link) != nil {
			_ = os.Link(original, link) // it is there already, or Windows allows no symbolic link
		}
	}
	return deps, err
}

// preferring gives a deps.json that lists the copies in dir. Of two assemblies of one name the host takes the one that
// is said to be newer, and only an asset for a particular platform can have a path, from the built folder. The sizes tell of a damaged cache.
func preferring(built, dir, hook string, assemblies []string) []byte {
	type object = map[string]any
	const framework, library, newest = ".NETCoreApp,Version=v8.0", "Flightdeck.Copies/1.0.0", "65534.0.0.0"
	assets := object{}
	for _, assembly := range append([]string{hook}, assemblies...) {
		file := hook
		if assembly != hook {
			file = filepath.Join(dir, filepath.Base(assembly))
		}
		original, _ := os.Stat(assembly)
		if info, err := os.Stat(file); err == nil && (file == hook || !os.SameFile(info, original)) {
			way, _ := filepath.Rel(built, store.Resolve(file))
			assets[filepath.ToSlash(way)] = object{"rid": "any", "assetType": "runtime", "assemblyVersion": newest, "fileVersion": newest, "size": fmt.Sprint(info.Size())}
		}
	}
	text, _ := json.Marshal(object{
		"runtimeTarget": object{"name": framework},
		"targets":       object{framework: object{library: object{"runtimeTargets": assets}}},
		"libraries":     object{library: object{"type": "project", "serviceable": false, "sha512": ""}},
	})
	return text
}

func dropOldBuilds(builds string) {
	entries, _ := os.ReadDir(builds)
	changed := func(entry fs.DirEntry) (at time.Time) {
		if info, err := entry.Info(); err == nil {
			at = info.ModTime()
		}
		return at
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return changed(b).Compare(changed(a)) })
	for _, old := range entries[min(len(entries), keptBuilds):] {
		_ = os.RemoveAll(filepath.Join(builds, old.Name()))
	}
}
