package tracer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// A program whose execution or coverage is recorded runs woven copies of its assemblies. The copies lie in the cache, and an extra
// deps.json, the manifest, has the host load them in place of the originals. As each one loads, the tracer gives it its
// original's path (dotnet/Hook/AssemblyLocation.cs). So the program never learns of the cache, and nothing is written
// into the program's folder. For each such folder, the cache holds:
//
//	NAME.dll/HASH/NAME.dll     the copy of one build of one assembly, if the assembly has code to record
//	NAME.dll/HASH/map.json     what the probes of a copy for coverage mean
//	NAME.dll/HASH/size         the copy's size, or 0 for no copy; it is written last
//	HASH.Flightdeck.deps.json  the manifest of one build of the program
const (
	sizeFile, mapFile, manifestSuffix  = "size", "map.json", ".Flightdeck.deps.json"
	manifestFramework, manifestLibrary = ".NETCoreApp,Version=v8.0", "Flightdeck.Copies/1.0.0"
	// keptBuilds allows for services that still run an earlier build, and load its assemblies only when they need them.
	keptBuilds = 4
)

// toolEnvironment starts the weaver quickly, and without any hook from Flightdeck's own environment.
var toolEnvironment = map[string]any{
	"DOTNET_STARTUP_HOOKS": nil, "DOTNET_ADDITIONAL_DEPS": nil,
	"DOTNET_EnableDiagnostics": "0", "DOTNET_EnableWriteXorExecute": "0",
}

func shortHash(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%s\x00", part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// checkRuntime makes sure that a copy can take its original's path on the runtime that the program will get.
// also names the weaver's further checks.
// A success is remembered until the program asks for another runtime, or another is installed.
func checkRuntime(ctx context.Context, c launchjson.Config, sdk dotnet.SDK, tracer string, p *dotNetProgram, also ...string) error {
	root, rollForward := cmp.Or(variable(c, "DOTNET_ROOT"), sdk.Root), variable(c, "DOTNET_ROLL_FORWARD")
	if program := c.Text("program"); isDotNetHost(program) && filepath.IsAbs(program) {
		root = filepath.Dir(store.Resolve(program))
	}
	host := dotnet.SDK{Root: root}.Exe()
	if !exists(host) {
		root, host = sdk.Root, sdk.Exe()
	}
	installed, _ := os.ReadDir(filepath.Join(root, "shared", "Microsoft.NETCore.App"))
	passed := cacheDir("runtimes", shortHash(tracer, root, installed, rollForward, p.runtimeConfig, also))
	if exists(passed) {
		return nil
	}
	tool := launchjson.Config{"env": toolEnvironment}
	if rollForward != "" {
		tool.SetEnv("DOTNET_ROLL_FORWARD", rollForward)
	}
	settings, weaver := p.fileWith(".runtimeconfig.json"), filepath.Join(tracer, weaverFile)
	command := append([]string{host, "exec", "--runtimeconfig", settings, weaver, "check"}, also...)
	if _, err := runTool(ctx, tool, tracer, command...); err != nil {
		return fmt.Errorf("it could tell that it runs copies of its assemblies (%w)", err)
	}
	return store.Write(passed, nil)
}

// A weaving is one kind of probes: the weaver's verb, and the cache's folder for its copies.
type weaving struct{ verb, folder string }

var forExecution, forCoverage = weaving{"weave", "woven"}, weaving{"cover", "covered"}

// weave makes the copies that are missing. It gives the manifest, and the copies, which have their originals' names.
func (w weaving) weave(ctx context.Context, sdk dotnet.SDK, tracer string, assemblies, roots []string) (string, []string, error) {
	built := filepath.Dir(store.Resolve(assemblies[0]))
	dir := cacheDir(w.folder, store.Key(built))
	if filepath.VolumeName(built) != filepath.VolumeName(dir) {
		return "", nil, errors.New("it is on another drive than the cache, where the copies of its assemblies would be")
	}
	unlock, err := store.Lock(ctx, dir)
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	var copies, missing, pairs []string
	for _, assembly := range assemblies {
		name := filepath.Base(assembly)
		image, err := os.ReadFile(assembly)
		if err != nil {
			return "", nil, err
		}
		symbols := strconv.FormatBool(exists(strings.TrimSuffix(assembly, ".dll") + ".pdb"))
		woven := filepath.Join(dir, name, shortHash(tracer, roots, symbols, image), name)
		copies = append(copies, woven)
		if recorded, _ := os.ReadFile(sizeFileOf(woven)); string(recorded) != sizeOf(woven) {
			missing, pairs = append(missing, woven), append(pairs, filepath.Join(built, name), woven)
		}
	}
	if err := w.run(ctx, sdk, tracer, roots, missing, pairs); err != nil {
		return "", nil, fmt.Errorf("its assemblies could not be copied: %w", err)
	}
	for _, woven := range copies {
		dropOldCopies(woven)
	}
	copies = slices.DeleteFunc(copies, func(woven string) bool { return !exists(woven) })
	if len(copies) == 0 {
		return "", nil, fmt.Errorf("its assemblies have no portable symbols for source under %s", strings.Join(roots, " or "))
	}
	manifest, err := writeManifest(dir, built, append(slices.Clip(copies), store.Resolve(filepath.Join(tracer, hookFile))))
	return manifest, copies, err
}

// run makes the missing copies. pairs has each one's original, and then the copy.
func (w weaving) run(ctx context.Context, sdk dotnet.SDK, tracer string, roots, missing, pairs []string) error {
	if len(missing) == 0 {
		return nil
	}
	for _, woven := range missing {
		_ = os.Remove(woven) // a damaged copy, if there is any
		if err := store.MakeDir(filepath.Dir(woven)); err != nil {
			return err
		}
	}
	command := append([]string{sdk.Exe(), filepath.Join(tracer, weaverFile), w.verb, strings.Join(roots, "\n")}, pairs...)
	if _, err := runTool(ctx, launchjson.Config{"env": toolEnvironment}, tracer, command...); err != nil {
		return err
	}
	for _, woven := range missing {
		if err := os.WriteFile(sizeFileOf(woven), []byte(sizeOf(woven)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func sizeFileOf(woven string) string { return filepath.Join(filepath.Dir(woven), sizeFile) }

func sizeOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return "0"
	}
	return strconv.FormatInt(info.Size(), 10)
}

// writeManifest lists the files for the host. Of two assemblies with one name, the host takes the one that is said to
// be newer. Only an asset for a particular platform can have a path, which starts from the program's folder.
func writeManifest(dir, built string, files []string) (string, error) {
	type object = map[string]any
	const framework, library, newest = manifestFramework, manifestLibrary, "65534.0.0.0"
	assets := object{}
	for _, file := range files {
		relative, err := filepath.Rel(built, file)
		if err != nil {
			return "", err
		}
		assets[filepath.ToSlash(relative)] = object{
			"rid": "any", "assetType": "runtime", "assemblyVersion": newest, "fileVersion": newest,
		}
	}
	text, err := json.Marshal(object{
		"runtimeTarget": object{"name": framework},
		"targets":       object{framework: object{library: object{"runtimeTargets": assets}}},
		"libraries":     object{library: object{"type": "project", "serviceable": false, "sha512": ""}},
	})
	if err != nil {
		return "", err
	}
	manifest := filepath.Join(dir, shortHash(text)+manifestSuffix)
	if err := writeIfChanged(manifest, text); err != nil {
		return "", err
	}
	for _, old := range leastUsed(manifest, manifestSuffix) {
		_ = os.Remove(old)
	}
	return manifest, nil
}

// dropOldCopies removes earlier copies of the same assembly. It removes only the files that weave wrote, so a folder
// that holds anything else stays.
func dropOldCopies(woven string) {
	for _, old := range leastUsed(filepath.Dir(woven), "") {
		for _, name := range []string{sizeFile, mapFile, filepath.Base(woven), ""} {
			_ = os.Remove(filepath.Join(old, name))
		}
	}
}

// leastUsed marks a path as used now. It gives the others in the same folder that have the suffix, except for the most
// recently used.
func leastUsed(used, suffix string) []string {
	_ = os.Chtimes(used, time.Time{}, time.Now())
	entries, _ := os.ReadDir(filepath.Dir(used))
	var others []string
	lastUse := map[string]time.Time{}
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(used), entry.Name())
		if info, err := entry.Info(); err == nil && path != used && strings.HasSuffix(path, suffix) {
			others, lastUse[path] = append(others, path), info.ModTime()
		}
	}
	slices.SortFunc(others, func(a, b string) int { return lastUse[b].Compare(lastUse[a]) })
	return others[min(len(others), keptBuilds-1):]
}
