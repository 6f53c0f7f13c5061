package tracer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/metadataeditor"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const (
	oldestRuntime = 8

	// The assemblies that compiling the tracer gives. The last is missing if the SDK has no ASP.NET Core.
	hookFile, weaverFile, serverFile = "Flightdeck.Tracer.dll", "Flightdeck.Weaver.dll", "Flightdeck.Tracer.AspNetCore.dll"
)

var hooksOff = regexp.MustCompile(`"System\.StartupHookProvider\.IsSupported"\s*:\s*false`)

// instructionReaders start the names of packages that read a program's instructions as it runs, and so would see probes.
var instructionReaders = []string{"DelegateDecompiler", "Lib.Harmony", "HarmonyX", "MonoMod", "Mono.Reflection"}

// DotNet is the .NET tracer's source, for an SDK to compile.
func DotNet() dotnet.Program {
	tree, _ := fs.Sub(sources, "dotnet") // fails only for a malformed name
	return dotnet.Program{
		Name: "tracer", Source: tree, Shared: metadataeditor.Source, Project: "Weaver/Flightdeck.Weaver.csproj", Assembly: hookFile,
	}
}

// dotNetProgram is a built .NET program, as the files beside it describe it.
type dotNetProgram struct {
	dotnet.Application
	runtimeConfig []byte
	packages      []string
	// own are the assemblies that may have been built from the user's source, with the program's first.
	own []string
}

// programOf gives the file that a configuration runs, which may be an argument of the dotnet program.
func programOf(c launchjson.Config) string {
	program := c.Text("program")
	if isDotNetHost(program) {
		args := slices.DeleteFunc(c.List("args"), func(arg string) bool { return arg == "exec" })
		if len(args) > 0 {
			program = args[0]
		}
	}
	return launchjson.Path(c.Text("cwd"), program)
}

func readDotNetProgram(program string) dotNetProgram {
	p := dotNetProgram{Application: dotnet.Inspect(program)}
	p.runtimeConfig, _ = store.ReadText(p.fileWith(".runtimeconfig.json"))
	p.own = []string{p.Assembly}
	p.readDependencies()
	return p
}

func isDotNetHost(program string) bool {
	return strings.TrimSuffix(filepath.Base(program), ".exe") == "dotnet"
}

func (p *dotNetProgram) fileWith(extension string) string {
	return strings.TrimSuffix(p.Assembly, ".dll") + extension
}

// readDependencies takes only the assemblies that the host knows of. A copy of any other file in the folder, such as a
// plug-in, would make that assembly loadable by its name where it was not before.
func (p *dotNetProgram) readDependencies() {
	folder := filepath.Dir(p.Assembly)
	add := func(name string, isProject bool) {
		file := filepath.Join(folder, name)
		hasSymbols := exists(strings.TrimSuffix(file, ".dll") + ".pdb")
		if strings.HasSuffix(name, ".dll") && (isProject || hasSymbols) && exists(file) && !slices.Contains(p.own, file) {
			p.own = append(p.own, file)
		}
	}
	text, err := os.ReadFile(p.fileWith(".deps.json"))
	if err != nil { // the host then takes every assembly in the folder
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			add(entry.Name(), false)
		}
		return
	}
	var deps struct {
		Targets   map[string]map[string]struct{ Runtime, RuntimeTargets map[string]struct{} }
		Libraries map[string]struct{ Type string }
	}
	_ = json.Unmarshal(store.DecodeText(text), &deps) // the host reports a broken file better than we could
	p.packages = slices.Sorted(maps.Keys(deps.Libraries))
	for _, libraries := range deps.Targets {
		for name, library := range libraries {
			for asset := range library.Runtime {
				if len(library.RuntimeTargets) == 0 { // otherwise the host may prefer a file for this platform
					add(path.Base(asset), deps.Libraries[name].Type == "project")
				}
			}
		}
	}
	slices.Sort(p.own[1:])
}

func (p *dotNetProgram) serves() bool {
	return bytes.Contains(p.runtimeConfig, []byte("Microsoft.AspNetCore.App"))
}

// packageOf gives the first of the program's packages whose name has one of the prefixes, or "".
func (p *dotNetProgram) packageOf(prefixes ...string) string {
	for _, library := range p.packages {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(library, prefix) }) {
			return path.Dir(library) // the version follows a slash
		}
	}
	return ""
}

// mentions reports whether the metadata of the program's own assemblies has a name.
func (p *dotNetProgram) mentions(name string) bool {
	return slices.ContainsFunc(p.own, func(assembly string) bool {
		image, _ := os.ReadFile(assembly)
		return bytes.Contains(image, []byte(name+"\x00"))
	})
}

// checkHook says why the program cannot load the startup hook.
func (p *dotNetProgram) checkHook() error {
	switch {
	case p.Type == "":
		return errors.New("it is no .NET program with a runtimeconfig.json beside it")
	case p.RuntimeMajor < oldestRuntime:
		return fmt.Errorf("the tracer needs .NET %d or later, and it is built for %d", oldestRuntime, p.RuntimeMajor)
	case hooksOff.Match(p.runtimeConfig):
		return errors.New("it has switched startup hooks off, as trimming does")
	}
	return nil
}

// whyNoCopies says why the program must run its own assemblies, or gives "" if it can run woven copies.
func (p *dotNetProgram) whyNoCopies() string {
	switch reader := p.packageOf(instructionReaders...); {
	case bytes.Contains(p.runtimeConfig, []byte("includedFrameworks")):
		return "a self-contained program cannot be given copies of its assemblies"
	case reader != "":
		return "it uses " + reader + ", which reads its compiled code and would see the probes"
	case p.mentions("GetILAsByteArray"):
		return "it reads its own compiled code with GetILAsByteArray, and would see the probes"
	}
	return ""
}

func injectDotNet(ctx context.Context, c launchjson.Config, run Run) (string, error) {
	p := readDotNetProgram(programOf(c))
	if err := p.checkHook(); err != nil {
		return "", err
	}
	if run.F5 && !p.serves() && p.packageOf("OpenTelemetry") == "" && !p.mentions("System.Net.Http") {
		return "", errors.New("it neither serves nor calls HTTP")
	}
	sdk, err := dotnet.Find()
	if err != nil {
		return "", err
	}
	tracer, err := compileDotNet(ctx, sdk, run.Progress)
	if err != nil {
		return "", err
	}
	if !isRecorded(c) {
		addHook(c, tracer)
	}
	if p.serves() && !exists(filepath.Join(tracer, serverFile)) {
		return "only the calls that it makes are traced, since the SDK in " + sdk.Root + " has no ASP.NET Core targeting pack", nil
	}
	if !p.serves() {
		return "it does not use ASP.NET Core, so it serves no hops", nil
	}
	if reason := p.whyNoCopies(); reason != "" || !run.Execution || isRecorded(c) {
		return reason, nil
	}
	if err := checkRuntime(ctx, c, sdk, tracer, &p); err != nil {
		return err.Error(), nil
	}
	manifest, _, err := forExecution.weave(ctx, sdk, tracer, p.own, ownFolders(c.Text("cwd"), run.Project))
	if err != nil {
		return err.Error(), nil
	}
	addCopies(c, manifest)
	return "", nil
}

// addHook puts our hook first, so that the program's own hooks find everything as it would be without us.
func addHook(c launchjson.Config, tracer string) {
	c.SetEnv("DOTNET_STARTUP_HOOKS", joined(pathSeparator, filepath.Join(tracer, hookFile), variable(c, "DOTNET_STARTUP_HOOKS")))
}

func addCopies(c launchjson.Config, manifest string) {
	c.SetEnv("DOTNET_ADDITIONAL_DEPS", joined(pathSeparator, variable(c, "DOTNET_ADDITIONAL_DEPS"), manifest))
}

// compileDotNet gives the folder of the compiled tracer. It compiles again once the SDK has gained ASP.NET Core.
func compileDotNet(ctx context.Context, sdk dotnet.SDK, progress func(string)) (folder string, err error) {
	hook, compiled := sdk.Compiled(DotNet())
	folder = filepath.Dir(hook)
	if compiled && (exists(filepath.Join(folder, serverFile)) || !hasAspNetCorePack(sdk)) {
		return folder, nil
	}
	if compiled {
		_ = os.Remove(hook) // if a running program holds the file, the old tracer serves once more
	}
	_, err = sdk.Compile(ctx, DotNet(), progress)
	return folder, err
}

// hasAspNetCorePack looks where dotnet/AspNetCore/Pack.props does.
func hasAspNetCorePack(sdk dotnet.SDK) bool {
	pattern := fmt.Sprintf("packs/Microsoft.AspNetCore.App.Ref/%d.*/ref/*/Microsoft.AspNetCore.Http.*.dll", sdk.Major())
	found, _ := fs.Glob(os.DirFS(sdk.Root), pattern) // fails only for a malformed pattern
	return len(found) > 0
}

// ownFolders gives where the service's own source lies. The cwd alone would leave out its libraries, whose projects
// are usually beside its own. Symbols name a file as it was built, which may or may not be through a symbolic link.
func ownFolders(cwd, project string) (folders []string) {
	cwd = cmp.Or(cwd, project)
	for _, folder := range []string{project, store.Resolve(project), cwd, store.Resolve(cwd)} {
		if !slices.ContainsFunc(folders, func(known string) bool { return store.Within(known, folder) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
