package adapters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
)

// Complete fills in what VS Code's extensions choose for a configuration, so that
// it starts the same program with its debugger and without.
func Complete(c launchjson.Config, project *launchjson.Project) {
	cwd := c.Text("cwd")
	switch c.Kind() {
	case launchjson.Python:
		interpreter := []string{cmp.Or(c.Text("python"), c.Text("pythonPath"))}
		if _, several := c["python"].([]any); several {
			interpreter = append(c.List("python"), "")[:max(len(c.List("python")), 1)]
		}
		if interpreter[0] == "" || launchjson.Unresolved(interpreter[0]) {
			interpreter[0] = Interpreter(project, cwd)
		}
		interpreter[0], c["python"] = runner(interpreter[0], cwd, project.Folder), interpreter
		delete(c, "pythonPath")
		c.DefaultEnv("PYTHONUNBUFFERED", "1") // Python buffers output to a pipe, which would delay the ready pattern
	case launchjson.Node:
		if named := c.Text("runtimeExecutable"); named != "" {
			c["runtimeExecutable"] = runner(named, cwd, project.Folder)
		}
	case launchjson.Go:
		if mode := c.Text("mode"); !c.Attaches() && (mode == "" || mode == "auto") {
			c["mode"] = "debug"
			if strings.HasSuffix(c.Text("program"), "_test.go") {
				c["mode"] = "test"
			}
		}
	}
	if line, ok := c["runtimeArgs"].(string); ok {
		c["runtimeArgs"] = launchjson.Split(line)
	}
}

// runner finds a program among the packages of some folders, or by a path relative to those folders. Any other program is
// left to be found on PATH.
func runner(written string, folders ...string) string {
	for _, folder := range folders {
		file := launchjson.Path(folder, written)
		if !strings.ContainsAny(written, `/\`) {
			file = filepath.Join(folder, "node_modules", ".bin", written)
		}
		if found := executable(file); found != "" {
			return found
		}
	}
	return cmp.Or(executable(written), written)
}

// Shell is the command that has the system's shell run a line.
func Shell(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"powershell.exe", "-NoProfile", "-Command", line}
	}
	return []string{cmp.Or(program("bash"), "/bin/sh"), "-c", line}
}

// Runtime fails if the program that a configuration's language runs on is not installed.
func Runtime(c launchjson.Config) error {
	words := commandLine(c)
	if c.Kind() == launchjson.Go && c.Text("mode") != "exec" {
		words = []string{goTool()}
	}
	if c.Attaches() || c.Remote() || len(words) == 0 || executable(words[0]) != "" {
		return nil
	}
	return system.Problem{
		Code:    system.CodeProgramMissing,
		Message: fmt.Sprintf("it runs on %s, which was not found: install it, or put it on PATH", words[0]),
	}
}

// Known reports whether a configuration can run on this machine without its debugger.
func Known(c launchjson.Config) bool { return !c.Attaches() && !c.Remote() && len(commandLine(c)) > 0 }

// commandLine gives the words of the command, or none if it is not known. For Go the first word is the source to build.
func commandLine(c launchjson.Config) []string {
	var target []string
	program, args := c.Text("program"), c.List("args")
	if program != "" {
		target = []string{program}
	}
	switch c.Kind() {
	case launchjson.Node:
		if command := c.Text("command"); command != "" {
			return Shell(command)
		}
		return slices.Concat([]string{cmp.Or(c.Text("runtimeExecutable"), "node")}, c.List("runtimeArgs"), target, args)
	case launchjson.PHP:
		if len(target)+len(c.List("runtimeArgs")) == 0 {
			return nil
		}
		// Options that name the adapter's port are dropped, because no adapter runs.
		options := slices.DeleteFunc(c.List("runtimeArgs"), func(arg string) bool {
			return strings.HasPrefix(arg, "-dxdebug") && strings.Contains(arg, portVariable)
		})
		return slices.Concat([]string{cmp.Or(c.Text("runtimeExecutable"), "php")}, options, target, args)
	case launchjson.Python:
		if module := c.Text("module"); program == "" && module != "" {
			target = []string{"-m", module}
		} else if program == "" {
			target = []string{"-c", c.Text("code")}
		}
		return slices.Concat(c.List("python"), c.List("pythonArgs"), target, args)
	case launchjson.Java:
		return slices.Concat(javaCommand(c), args)
	case launchjson.DotNet:
		if sdk, err := dotnet.Find(); err == nil && strings.EqualFold(filepath.Ext(program), ".dll") {
			target = []string{sdk.Exe(), program}
		}
	case launchjson.Go:
	default:
		if executable(program) == "" {
			return nil
		}
	}
	return append(target, args...)
}

// Command prepares a Known configuration to run without a debugger. A Go program is first built into the folder scratch,
// and the compiler's output goes to build.
func Command(ctx context.Context, c launchjson.Config, scratch string, build io.Writer) (*exec.Cmd, error) {
	words := commandLine(c)
	if mode := c.Text("mode"); c.Kind() == launchjson.Go && mode != "exec" {
		verb := []string{"build"}
		if mode == "test" {
			verb = []string{"test", "-c"}
		}
		dir, target := goPackage(words[0])
		words[0] = goBinary(scratch)
		cmd := exec.Command(goTool(), slices.Concat(verb, c.List("buildFlags"), []string{"-o", words[0], target})...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, c.Environ(), build, build
		if err := proc.Run(ctx, cmd); err != nil {
			return nil, cmp.Or(ctx.Err(), error(system.Problem{Code: "build_failed", Message: "go " + verb[0] + " failed"}))
		}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = c.Text("cwd"), c.Environ()
	if sdk, err := dotnet.Find(); err == nil && c.Kind() == launchjson.DotNet { // an apphost finds its runtime by this
		cmd.Env = append([]string{"DOTNET_ROOT=" + sdk.Root}, cmd.Env...)
	}
	return cmd, nil
}

func goTool() string { return cmp.Or(program("go", goFolders()...), "go") }

// withGo adds Go's folder to the PATH of an environment, if Go's installer has not done so.
func withGo(env []string) []string {
	if tool := goTool(); executable("go") == "" && filepath.IsAbs(tool) {
		return append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(tool))
	}
	return env
}

// goPackage gives the folder to build in and the target to build, so that Go finds the right module. A file that is in a
// module stands for its whole package.
func goPackage(program string) (dir, target string) {
	if info, err := os.Stat(program); err != nil || info.IsDir() {
		return program, "."
	}
	dir = filepath.Dir(program)
	siblings, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	mains := 0
	for _, file := range siblings {
		if source, _ := os.ReadFile(file); strings.Contains(string(source), "\nfunc main()") {
			mains++
		}
	}
	for above := dir; mains < 2 && above != filepath.Dir(above); above = filepath.Dir(above) {
		if exists(filepath.Join(above, "go.mod")) {
			return dir, "."
		}
	}
	return dir, "./" + filepath.Base(program)
}

func goBinary(scratch string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(scratch, "service.exe")
	}
	return filepath.Join(scratch, "service")
}
