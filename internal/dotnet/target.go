package dotnet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"flightdeck/internal/proc"
)

// Target is what MSBuild says a project builds, and how dotnet run would start it.
type Target struct {
	Project   string
	Assembly  string
	Framework string
	// Chosen says that the project has several frameworks, and that Flightdeck chose Framework because none was asked for.
	Chosen bool
	// RunCommand is "" for a library.
	RunCommand, RunArguments, RunDirectory string
	// Properties holds the values that the Request asked for, by lower-case name.
	Properties map[string]string
}

func (t Target) names() []string { return slices.Sorted(maps.Keys(t.Properties)) }

// holds reports whether the target is known, with all of these properties.
func (t Target) holds(names []string) bool {
	return t.Project != "" && !slices.ContainsFunc(names, func(name string) bool {
		_, known := t.Properties[strings.ToLower(name)]
		return !known
	})
}

type unknownFramework struct{ error }

// ErrorCode is the code for scripts and agents.
func (unknownFramework) ErrorCode() string { return "profile_target_unresolved" }

// settle chooses the framework of a project that may have several. It gives a Target in which only the framework is known.
func (b Builder) settle(ctx context.Context, request Request) (Target, error) {
	values, err := b.properties(ctx, request, "", false)
	if err != nil {
		return Target{}, err
	}
	return b.SDK.chooseFramework(request, values)
}

func (s SDK) chooseFramework(request Request, values map[string]string) (Target, error) {
	frameworks := strings.FieldsFunc(values["targetframeworks"], func(r rune) bool { return strings.ContainsRune("; \t\r\n", r) })
	if single := values["targetframework"]; single != "" && (request.Framework == "" || len(frameworks) == 0) {
		frameworks = []string{single}
	}
	if request.Framework == "" {
		return Target{Framework: s.runnableFramework(frameworks), Chosen: len(frameworks) > 1}, nil
	}
	i := slices.IndexFunc(frameworks, func(name string) bool { return strings.EqualFold(name, request.Framework) })
	if i < 0 {
		return Target{}, unknownFramework{fmt.Errorf("%s does not target %s; set the profile's framework to one of %s",
			filepath.Base(request.Project), request.Framework, strings.Join(frameworks, ", "))}
	}
	return Target{Framework: frameworks[i]}, nil
}

// evaluate asks MSBuild for a project's target. settled gives the framework, if that is known.
func (b Builder) evaluate(ctx context.Context, request Request, settled Target) (Target, error) {
	values, err := b.properties(ctx, request, settled.Framework, true)
	if err == nil && settled.Framework == "" {
		settled, err = b.SDK.chooseFramework(request, values)
		if err == nil && settled.Framework != values["targetframework"] {
			return b.evaluate(ctx, request, settled)
		}
	}
	if err != nil {
		return Target{}, err
	}
	target := Target{
		Project: request.Project, Assembly: values["targetpath"], Framework: settled.Framework, Chosen: settled.Chosen,
		RunCommand: values["runcommand"], RunArguments: values["runarguments"], RunDirectory: values["runworkingdirectory"],
		Properties: map[string]string{},
	}
	for _, name := range request.Properties {
		target.Properties[strings.ToLower(name)] = values[strings.ToLower(name)]
	}
	return target, nil
}

// properties evaluates a project. If run is set, MSBuild first executes the target with which packages adjust the run
// command. SDK 8 does not have that target.
func (b Builder) properties(ctx context.Context, request Request, framework string, run bool) (map[string]string, error) {
	names := []string{"targetpath", "targetframework", "targetframeworks", "runcommand", "runarguments", "runworkingdirectory"}
	for _, name := range request.Properties {
		names = append(names, strings.ToLower(name))
	}
	slices.Sort(names)
	args := []string{request.Project, "-getProperty:" + strings.Join(slices.Compact(names), ",")}
	if framework != "" {
		args = append(args, property("TargetFramework", framework))
	}
	const firstWithRunTarget = 9
	run = run && b.SDK.Major() >= firstWithRunTarget
	if run {
		args = append(args, "-target:ComputeRunArguments")
	}
	var output bytes.Buffer
	err := b.query(ctx, request, args, &output)
	if err != nil && run && ctx.Err() == nil { // a global.json chose SDK 8, or nothing is restored yet
		return b.properties(ctx, request, framework, false)
	}
	if err != nil {
		log := &buildLog{project: request.Project}
		_, _ = log.Write(output.Bytes())
		return nil, b.failure(ctx, VerbBuild, log, err)
	}
	var result struct{ Properties map[string]string }
	// The SDK may print notices and warnings first.
	start := max(0, bytes.Index(append([]byte("\n"), output.Bytes()...), []byte("\n{")))
	if err := json.NewDecoder(bytes.NewReader(output.Bytes()[start:])).Decode(&result); err != nil {
		return nil, fmt.Errorf("ask MSBuild what %s builds (it takes SDK 8 or later): %w", filepath.Base(request.Project), err)
	}
	return result.Properties, nil
}

// query runs MSBuild only to read its output.
func (b Builder) query(ctx context.Context, request Request, args []string, output io.Writer) error {
	if b.hostAssembly != "" {
		_, err := b.callHost(ctx, request, hostRequest{Arguments: args}, output)
		return err
	}
	command := []string{"msbuild"}
	if isFileApp(request.Project) { // only dotnet build can turn a C# file into a project
		command = []string{"build", "--no-restore"}
	}
	cmd := b.command(request, append(command, args...)...)
	cmd.Stdout, cmd.Stderr = output, output
	return proc.Run(ctx, cmd)
}

var frameworkName = regexp.MustCompile(`^net(?:coreapp)?(\d+\.\d+)(?:-([a-z]+))?`)

// runnableFramework takes the first framework, as Visual Studio does, but passes
// over those that cannot run on this machine.
func (s SDK) runnableFramework(frameworks []string) string {
	entries, _ := os.ReadDir(filepath.Join(s.Root, "shared", "Microsoft.NETCore.App"))
	obstacles := func(framework string) int {
		match := frameworkName.FindStringSubmatch(strings.ToLower(framework))
		switch {
		case match == nil, match[2] != "" && match[2] != runtime.GOOS:
			return 2
		case !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), match[1]+".") }):
			return 1
		}
		return 0
	}
	if len(frameworks) == 0 {
		return ""
	}
	return slices.MinFunc(frameworks, func(a, b string) int { return obstacles(a) - obstacles(b) })
}
