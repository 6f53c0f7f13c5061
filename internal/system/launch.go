package system

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

// Launch is a configuration with its variables replaced, its paths absolute and its env files merged in.
type Launch struct {
	Config launchjson.Config
	// Profile is set if a .NET project is to be built, and then run as the profile says.
	Profile *profiles.Profile
	// URLs are the addresses on which a launch profile tells the program to listen.
	URLs []string
	// Files are the env files and launchSettings files that the launch was read from.
	Files []string
	// OwnCwd says that cwd is written in the configuration.
	OwnCwd bool
	Notes  []string
	// Faults are lines of its env files that were left out.
	Faults []store.Problem

	problems    []Problem
	profileName string
}

// Resolve works out what a configuration starts. It only reads files.
func Resolve(written launchjson.Config, variables launchjson.Variables) (*Launch, error) {
	config, err := variables.Expand(written)
	if err != nil {
		return nil, err
	}
	folder := variables.Project.Folder
	l := &Launch{Config: config, OwnCwd: config.Text("cwd") != ""}
	config["request"] = cmp.Or(config.Text("request"), "launch")
	l.checkShapes()
	if line, ok := config["args"].(string); ok && config.Kind() == launchjson.DotNet {
		config["args"] = profiles.SplitArgs(line)
	} else if config["args"] != nil {
		config["args"] = config.List("args")
	}
	if config.Remote() {
		l.placePipe(folder)
	} else {
		l.placeProgram(folder)
	}
	for name, value := range config.Env() { // adapters accept only strings as values
		config.SetEnv(name, value)
	}
	l.mergeEnvFiles(folder)
	if config.Kind() == launchjson.DotNet && !config.Attaches() {
		l.applyLaunchSettings(folder)
	}
	return l, nil
}

// placeProgram makes the working folder and the program absolute.
func (l *Launch) placeProgram(folder string) {
	c := l.Config
	c["cwd"] = launchjson.Path(folder, cmp.Or(c.Text("cwd"), "."))
	if program := c.Text("program"); program != "" && !launchjson.Unresolved(c.Text("cwd")) {
		c["program"] = locate(c.Text("cwd"), program)
	} else if filepath.IsAbs(program) {
		c["program"] = launchjson.Path(folder, program)
	}
}

// placePipe makes the pipe program's folder and the source folders absolute. The other paths belong to the remote
// machine, and stay as written.
func (l *Launch) placePipe(folder string) {
	pipe := l.Config.Object("pipeTransport").ForThisOS()
	pipe["pipeCwd"] = launchjson.Path(folder, cmp.Or(pipe.Text("pipeCwd"), "."))
	l.Config["pipeTransport"] = pipe
	sources := l.Config.Object("sourceFileMap")
	for built := range sources {
		if written, isText := sources[built].(string); isText && !launchjson.Unresolved(written) {
			sources[built] = launchjson.Path(folder, written)
		}
	}
	ignoring := []string{launchjson.Node, launchjson.Python, launchjson.Go, launchjson.Java, launchjson.PHP}
	if slices.Contains(ignoring, l.Config.Kind()) {
		l.problems = append(l.problems, problemf(CodeInvalid,
			"the debugger of %s has no pipeTransport, and would run it on this machine: attach to its port instead",
			l.Config.Kind()))
	} else if pipe.Text("pipeProgram") == "" {
		l.problems = append(l.problems,
			problemf(CodeInvalid, "its pipeTransport has no pipeProgram: add one, such as ssh or docker"))
	}
}

// localFolder is where the configuration's relative paths on this machine start from.
func (l *Launch) localFolder(projectFolder string) string {
	if l.Config.Remote() {
		return projectFolder
	}
	return l.Config.Text("cwd")
}

// Same reports whether two launches start the same process.
func (l *Launch) Same(other *Launch) bool {
	return reflect.DeepEqual(l.Config, other.Config) && (l.Profile == nil || other.Profile != nil && l.Profile.Same(*other.Profile))
}

func (l *Launch) checkShapes() {
	c := l.Config
	invalid := func(format string, args ...any) {
		l.problems = append(l.problems, problemf(CodeInvalid, format, args...))
	}
	if request := c.Text("request"); request != "launch" && request != "attach" {
		invalid(`its request is %q: choose "launch" or "attach"`, request)
	}
	if list, isList := c["env"].([]any); isList && len(list) == 0 { // some tools write an empty table that way
		delete(c, "env")
	}
	if c["env"] != nil && c.Object("env") == nil {
		invalid(`its env must be a set of names and values, as in {"NAME": "value"}`)
	}
	if c.Object("args") != nil {
		invalid("its args must be an array or a string")
	}
}

// locate resolves a program's path. A bare name, such as dotnet, may also be a program on PATH.
func locate(cwd, written string) string {
	path := launchjson.Path(cwd, written)
	if !exists(path) && !strings.ContainsAny(written, `/\.`) {
		if found, err := exec.LookPath(written); err == nil {
			return found
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (l *Launch) mergeEnvFiles(folder string) {
	// A later env file overrides an earlier one, and "env" overrides them all.
	for _, item := range slices.Backward(l.Config.Items("envFile")) {
		written, _ := item.(string)
		if written == "" || launchjson.Unresolved(written) {
			continue
		}
		file := launchjson.Path(l.localFolder(folder), written)
		if !exists(file) {
			file = launchjson.Path(folder, written)
		}
		l.Files = append(l.Files, file)
		content, err := store.ReadText(file)
		if errors.Is(err, fs.ErrNotExist) {
			l.Notes = append(l.Notes, fmt.Sprintf("Its envFile, %s, does not exist.", store.Display(folder, file)))
		} else if err != nil {
			l.Faults = append(l.Faults, *store.AsProblem(file, err))
		}
		env, faults := launchjson.ParseEnv(l.Config.Kind(), file, content)
		l.Faults = append(l.Faults, faults...)
		for name, value := range env {
			l.Config.DefaultEnv(name, value)
		}
	}
	delete(l.Config, "envFile")
}

// Check finds what would keep the service from starting. Unless built is set, it allows for a preLaunchTask that has yet
// to build the program.
func (l *Launch) Check(built bool) []Problem {
	c, problems := l.Config, slices.Clone(l.problems)
	if c.Attaches() {
		return problems
	}
	if c.Remote() {
		if c.Text("program") == "" {
			problems = append(problems, problemf(CodeNothingToRun,
				"it names nothing to run: add program, with its path at the other end of the pipe"))
		}
		return problems
	}
	if cwd := c.Text("cwd"); !launchjson.Unresolved(cwd) {
		if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
			problems = append(problems,
				problemf(CodeCwdMissing, "the folder it runs in, %s, does not exist: create it, or correct cwd", cwd))
		}
	}
	switch program := c.Text("program"); {
	case l.Profile != nil:
		if l.Profile.Project != "" && !launchjson.Unresolved(l.Profile.Project) && !exists(l.Profile.Project) {
			problems = append(problems,
				problemf(CodeProgramMissing, "its project, %s, does not exist: correct projectPath", l.Profile.Project))
		}
	case program == "":
		if advice := l.lacks(); advice != "" {
			problems = append(problems, problemf(CodeNothingToRun, "it names nothing to run: add %s", advice))
		}
	case launchjson.Unresolved(program), !built && c["preLaunchTask"] != nil:
	case !exists(program) && (c.Kind() != launchjson.Node || !exists(program+".js")):
		problems = append(problems,
			problemf(CodeProgramMissing, "the file it runs, %s, does not exist: build it, or correct program", program))
	}
	return problems
}

// lacks names the keys that a configuration without a program should add. It gives "" if another key says what to run.
func (l *Launch) lacks() string {
	c := l.Config
	unless := func(advice string, keys ...string) string {
		if slices.ContainsFunc(keys, func(key string) bool { return len(c.Items(key)) > 0 && c[key] != "" }) {
			return ""
		}
		return advice
	}
	switch c.Kind() {
	case "":
		return "a type and a program"
	case launchjson.DotNet:
		return "program or projectPath"
	case launchjson.Go:
		return "program"
	case launchjson.Node:
		return unless("program or runtimeExecutable", "runtimeExecutable", "runtimeArgs", "args", "command")
	case launchjson.Python:
		return unless("program or module", "module", "code")
	case launchjson.Java:
		return unless("mainClass", "mainClass")
	}
	return "" // PHP's adapter then only listens, and the adapters of other types do their own checks
}

// Guess gives the address that the service seems to listen on, judging by its variables and arguments.
func (l *Launch) Guess() string {
	if l.Config.Remote() {
		return ""
	}
	env := l.Config.Env()
	candidates := append(profiles.URLs(env[urlsVariable]).List(), env["PORT"])
	args := slices.Concat(l.Config.List("runtimeArgs"), l.Config.List("args"), []string{""})
	for i, arg := range args[:len(args)-1] {
		if flag, value, _ := strings.Cut(arg,
			"="); slices.Contains([]string{"--port", "-port", "--urls", "-S", "--server.port"}, flag) {
			candidates = append(candidates, cmp.Or(value, args[i+1]))
		}
	}
	return HostAmong(candidates)
}

// HostAmong picks one of the addresses that a server listens on. It prefers plain HTTP, which needs no certificate.
func HostAmong(addresses []string) (host string) {
	for _, address := range addresses {
		if found := reachable(address); Port(found) > 0 && strings.HasPrefix(found, "http:") {
			return found
		} else if Port(found) > 0 {
			host = cmp.Or(host, found)
		}
	}
	return host
}

// Listen passes the host's port to the service in its environment, unless the configuration already sets one.
func (l *Launch) Listen(host string) {
	port := Port(host)
	if port == 0 || l.Config.Attaches() || l.Config.Remote() {
		return
	}
	l.Config.DefaultEnv("PORT", fmt.Sprint(port))
	// ASP.NET Core does not read PORT. The host replaces URLs that came from the profile, but not URLs that the
	// configuration sets.
	urls, set := l.Config.Env()[urlsVariable]
	list := profiles.URLs(urls).List()
	overridden := slices.Equal(list, l.URLs) &&
		!slices.ContainsFunc(list, func(url string) bool { return Port(reachable(url)) == port })
	if l.Config.Kind() == launchjson.DotNet && (!set || overridden) {
		l.Config.SetEnv(urlsVariable, origin(host))
	}
}
