package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
)

const urlsVariable, appHostProperty = "ASPNETCORE_URLS", "isaspirehost"

// Plan is the exact process that a profile starts. Its paths are absolute.
type Plan struct {
	Profile  string // the id; "" for a target that was named directly
	project  string // the project file, if there is one
	Program  string // an executable, or an assembly for the dotnet program to run
	Assembly string // what the project builds
	Args     []string
	Dir      string
	Env      map[string]string // additions to this process's environment
	URLs     []string          // where it is told to listen
	// Managed says that Program is a .NET program, as far as the files beside it show.
	Managed bool
	// AppHost says that MSBuild knows the project as an Aspire app host.
	AppHost bool
	// Warnings are things that the person should know, although the launch goes ahead.
	Warnings []string

	sdk           dotnet.SDK
	launchBrowser bool
	launchURL     string
}

// CommandLine is the program and its arguments.
func (p *Plan) CommandLine() []string {
	if isAssembly(p.Program) {
		return append([]string{p.sdk.Exe(), "exec", p.Program}, p.Args...)
	}
	return append([]string{p.Program}, p.Args...)
}

// Hosted reports whether the plan starts a host: another program that is to start or load what the project builds.
func (p *Plan) Hosted() bool {
	entry := p.Program
	if p.Program == p.sdk.Exe() && p.Managed {
		entry = p.Args[max(slices.IndexFunc(p.Args, isAssembly), 0)]
	}
	return p.Assembly != "" && programName(entry) != programName(p.Assembly)
}

// InBrowser reports whether the project's code runs in a browser, where the debugger cannot follow it.
func (p *Plan) InBrowser() bool {
	return p.project != "" && p.Hosted() && workspace.Describe(p.project).InBrowser
}

// programName is the name that an assembly and its launcher share.
func programName(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(file), ".dll"), ".exe")
}

// Command prepares the process for proc to start.
func (p *Plan) Command() *exec.Cmd {
	line := p.CommandLine()
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir, cmd.Env = p.Dir, os.Environ()
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		cmd.Env = append(cmd.Env, name+"="+p.Env[name])
	}
	return cmd
}

func isAssembly(file string) bool { return strings.EqualFold(filepath.Ext(file), ".dll") }

// Request says what MSBuild must build for a profile, and which properties it must report. Its Project is "" for a
// profile that only starts an executable.
func (c Catalog) Request(profile Profile) (dotnet.Request, error) {
	project, problem := c.projectOf(new(msbuild.Reader), profile)
	if problem != nil {
		return dotnet.Request{}, fail(CodeUnresolved, "%w", problem)
	}
	return dotnet.Request{
		Project: project, Configuration: profile.Configuration, Framework: profile.Framework,
		Properties: append(profile.properties(), appHostProperty),
	}, nil
}

// Plan works out the process for a profile whose project builds target. If args is not nil, it replaces the profile's
// arguments and is passed on unchanged. The program and the folder need not exist yet, since Check tests that.
func (c Catalog) Plan(sdk dotnet.SDK, profile Profile, target dotnet.Target, args []string) (*Plan, error) {
	values := expansion{"solutiondir": c.dir + string(filepath.Separator)}
	for name, value := range target.Properties {
		name = strings.ToLower(name)
		if value != "*Undefined*" {
			values[name] = cmp.Or(value, values[name])
		}
	}
	plan := &Plan{
		Profile: profile.ID, project: target.Project, Assembly: target.Assembly, sdk: sdk,
		launchBrowser: profile.LaunchBrowser, launchURL: values.text(profile.LaunchURL),
		AppHost: strings.EqualFold(values[appHostProperty], "true"),
	}
	if profile.Note != "" {
		plan.Warnings = []string{profile.Note}
	}
	if profile.SourceFault != "" {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf(
			"%s. Until that is mended, profile %q runs with the values that were last read.", profile.SourceFault, profile.ID))
	}
	plan.Dir = c.folder(values.path(profile.WorkingDirectory), target)
	plan.setEnv(profile, values)
	own := []string{}
	for _, arg := range profile.ProgramArgs {
		if profile.Executable != "" {
			arg = expandVariables(arg)
		}
		own = append(own, values.text(arg))
	}
	if profile.Executable != "" {
		plan.Program = plan.locate(values.path(profile.Executable), c.dir)
	} else if err := plan.setTarget(target); err != nil {
		return nil, fail(CodeUnresolved, "%w", c.problem(profile, err.Error()))
	}
	plan.setArgs(own, args)
	return plan, nil
}

// folder resolves a working directory from the solution's folder, or from the
// project's if it exists only there.
func (c Catalog) folder(written string, target dotnet.Target) string {
	projectDir := c.dir
	if target.Project != "" {
		projectDir = filepath.Dir(target.Project)
	}
	if written == "" {
		return msbuild.Join(projectDir, target.RunDirectory)
	}
	var reader msbuild.Reader
	for _, base := range []string{c.dir, projectDir} {
		if dir, found := reader.Find(base, written); found {
			return dir
		}
	}
	return msbuild.Join(c.dir, written)
}

func (p *Plan) setEnv(profile Profile, values expansion) {
	p.Env = map[string]string{}
	if os.Getenv(rootVariable()) == "" {
		p.Env[rootVariable()] = p.sdk.Root
	}
	if profile.ApplicationURLs != "" {
		p.Env[urlsVariable] = values.text(string(profile.ApplicationURLs))
	}
	if profile.Name != "" {
		p.Env["DOTNET_LAUNCH_PROFILE"] = profile.Name
	}
	for name, value := range profile.Env {
		p.Env[name] = values.text(expandVariables(value))
	}
}

func (p *Plan) setTarget(target dotnet.Target) error {
	if target.RunCommand == "" {
		return fmt.Errorf("%s builds a library, not a program; its OutputType is not Exe", filepath.Base(target.Project))
	}
	p.Program, p.Args = p.locate(target.RunCommand, p.Dir), SplitArgs(target.RunArguments)
	if p.Program == p.sdk.Exe() && len(p.Args) > 1 && p.Args[0] == "exec" && isAssembly(p.Args[1]) {
		p.Program, p.Args = p.Args[1], p.Args[2:]
	}
	if target.Chosen {
		p.Warnings = append(p.Warnings,
			fmt.Sprintf("%s has several target frameworks, and %s is used. The profile's framework key chooses another.",
				filepath.Base(target.Project), target.Framework))
	}
	return nil
}

// setArgs follows dotnet run. The project's RunArguments come before any given arguments, and replace the profile's own.
func (p *Plan) setArgs(own, given []string) {
	switch {
	case given != nil:
		p.Args = append(append([]string{}, p.Args...), given...)
	case len(p.Args) == 0:
		p.Args = own
	case len(own) > 0:
		p.Warnings = append(p.Warnings, "The project sets RunArguments, so the profile's arguments are not used, as in dotnet run.")
	}
	p.findURLs()
	p.Managed = p.isManaged()
}

// Override sets variables as they are, over those of the profile.
func (p *Plan) Override(env map[string]string) {
	maps.Copy(p.Env, env)
	p.findURLs()
}

func (p *Plan) findURLs() {
	urls, set := p.Env[urlsVariable]
	if !set {
		urls = os.Getenv(urlsVariable)
	}
	for i, arg := range p.Args { // the command line's URLs override the environment's
		if value, ok := strings.CutPrefix(arg, "--urls="); ok {
			urls = value
		} else if arg == "--urls" && i+1 < len(p.Args) {
			urls = p.Args[i+1]
		}
	}
	p.URLs = URLs(urls).List()
}

// locate finds a program. A bare name is looked for on PATH, and otherwise in the folders that a profile may mean.
func (p *Plan) locate(written, solutionDir string) string {
	if bare := strings.ToLower(written); bare == "dotnet" || bare == "dotnet.exe" {
		return p.sdk.Exe()
	}
	if filepath.Base(written) == written {
		if file, err := exec.LookPath(written); err == nil {
			return file
		}
	}
	var reader msbuild.Reader
	for _, base := range []string{p.Dir, filepath.Dir(p.project), solutionDir, filepath.Dir(p.Assembly)} {
		// A launcher has the suffix .exe only on Windows.
		for _, name := range []string{written, strings.TrimSuffix(written, ".exe")} {
			if file, found := reader.Find(base, name); found && filepath.IsAbs(file) && isFile(file) {
				return file
			}
		}
	}
	return written
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (p *Plan) isManaged() bool {
	if p.Program == p.sdk.Exe() { // `dotnet watch` and the like would put the SDK itself under the debugger
		return len(p.Args) > 0 && (p.Args[0] == "exec" || isAssembly(p.Args[0]))
	}
	return isAssembly(p.Program) || isFile(p.runtimeConfig())
}

func (p *Plan) runtimeConfig() string {
	return strings.TrimSuffix(strings.TrimSuffix(p.Program, ".dll"), ".exe") + ".runtimeconfig.json"
}
