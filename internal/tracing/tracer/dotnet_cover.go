package tracer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// testLibraries get a copy too, in which the calls that would lose track of a test go to the hook. The test server
// drops the execution context, and NUnit's engine loads the tests by their path.
var testLibraries = []string{"Microsoft.AspNetCore.TestHost.dll", "nunit.engine.core.dll"}

// DotNetVersion names the source of the tracer, and so the fingerprints that its weaver gives to methods.
func DotNetVersion() string {
	_, version := sourcesOf("dotnet")
	return version
}

// TestProgram is a built test assembly, whose host can run copies that record what each test covers.
type TestProgram struct {
	program dotNetProgram
	roots   []string
}

// ReadTestProgram describes a test assembly whose source lies under root. Its error says why no coverage can be recorded.
func ReadTestProgram(assembly, root string) (*TestProgram, error) {
	p := readDotNetProgram(assembly)
	if err := p.checkHook(); err != nil {
		return nil, err
	}
	if reason := p.whyNoCopies(); reason != "" {
		return nil, errors.New(reason)
	}
	for _, name := range testLibraries {
		if file := filepath.Join(filepath.Dir(assembly), name); exists(file) && !slices.Contains(p.own, file) {
			p.own = append(p.own, file)
		}
	}
	return &TestProgram{p, ownFolders(root, root)}, nil
}

// Assemblies lists the assemblies that may have been built from the workspace's source, with the tests' own first.
func (t *TestProgram) Assemblies() []string { return t.program.own }

// Covered is a test program whose copies are in the cache.
type Covered struct {
	// Maps names the weaver's map for each assembly that has probes.
	Maps map[string]string

	program          *dotNetProgram
	sdk              dotnet.SDK
	tracer, manifest string
}

// Cover makes the copies that are missing. progress is told of slow steps.
func (t *TestProgram) Cover(ctx context.Context, progress func(string)) (Covered, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return Covered{}, err
	}
	tracer, err := compileDotNet(ctx, sdk, progress)
	if err != nil {
		return Covered{}, err
	}
	manifest, copies, err := forCoverage.weave(ctx, sdk, tracer, t.program.own, t.roots)
	covered := Covered{Maps: map[string]string{}, program: &t.program, sdk: sdk, tracer: tracer, manifest: manifest}
	for _, woven := range copies {
		if file := filepath.Join(filepath.Dir(woven), mapFile); exists(file) {
			covered.Maps[filepath.Join(filepath.Dir(t.program.Assembly), filepath.Base(woven))] = file
		}
	}
	return covered, err
}

// Inject has a test host run the copies, and write its log of hits into a folder. After an error, the launch is as it was.
func (c Covered) Inject(ctx context.Context, host launchjson.Config, folder string) error {
	// The paths in the manifest start from the folder of the program that the host runs.
	if started := filepath.Dir(store.Resolve(hostProgram(host))); started != filepath.Dir(store.Resolve(c.program.Assembly)) {
		return fmt.Errorf("its test host is in %s, and not beside the tests", started)
	}
	if err := checkRuntime(ctx, host, c.sdk, c.tracer, c.program); err != nil {
		return err
	}
	addHook(host, c.tracer)
	addCopies(host, c.manifest)
	host.SetEnv("FLIGHTDECK_COVERAGE", folder)
	return nil
}

// hostProgram gives the file that a test host runs. VSTest puts options of dotnet exec before that file.
func hostProgram(c launchjson.Config) string {
	args := c.List("args")
	assembly := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".dll") })
	if assembly < 0 || !isDotNetHost(c.Text("program")) {
		return programOf(c)
	}
	return launchjson.Path(c.Text("cwd"), args[assembly])
}
