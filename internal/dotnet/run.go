package dotnet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// tailLines is how many of MSBuild's last lines are shown for a failure that gave no diagnostic.
const tailLines = 12

// Diagnostic is an error or warning of a build. File is absolute, or empty.
type Diagnostic struct {
	ID, Severity, Message, File      string
	Line, Column, EndLine, EndColumn int

	inGenerated bool // it was reported in the code that is generated from File
}

// BuildError is a run of MSBuild that failed. It has at least one error.
type BuildError struct {
	Verb        Verb
	Project     string
	Diagnostics []Diagnostic

	root  string
	cause string // if set, it explains the failure better than the first error does
}

// ErrorCode is the code for scripts and agents.
func (*BuildError) ErrorCode() string { return "build_failed" }

func (e *BuildError) Error() string {
	if e.cause != "" {
		return fmt.Sprintf("the packages of %s cannot be restored: %s", filepath.Base(e.Project), e.cause)
	}
	failures := slices.DeleteFunc(slices.Clone(e.Diagnostics), func(d Diagnostic) bool { return d.Severity != "error" })
	first := failures[0]
	cause := &store.Problem{
		File: store.Display(e.root, first.File), Line: first.Line, Message: strings.TrimSpace(first.ID + " " + first.Message),
	}
	message := fmt.Sprintf("the %s of %s failed: %v", e.Verb, filepath.Base(e.Project), cause)
	if len(failures) > 1 {
		message += fmt.Sprintf(" (and %d more)", len(failures)-1)
	}
	return message
}

// run runs a verb with the dotnet program, without a restore. The run is not recorded.
func (b Builder) run(ctx context.Context, verb Verb, request Request) ([]Diagnostic, error) {
	args := []string{string(verb), request.Project}
	if verb == VerbRebuild {
		args = []string{"build", request.Project, "--no-incremental"}
	}
	if request.Framework != "" {
		args = append(args, "--framework", request.Framework)
	}
	if verb != VerbClean {
		args = slices.Concat(args, []string{"--no-restore"}, b.Servers.options(b.SDK))
	}
	cmd := b.command(request, append(args, "--verbosity", "minimal")...)
	log := &buildLog{project: request.Project}
	cmd.Stdout = io.MultiWriter(b.Output, log)
	cmd.Stderr = cmd.Stdout
	err := b.failure(ctx, verb, log, proc.Run(ctx, cmd))
	return log.diagnostics, err
}

// command prepares MSBuild in the project's folder, where the SDK looks for a global.json.
func (b Builder) command(request Request, args ...string) *exec.Cmd {
	if !isFileApp(request.Project) { // given one of MSBuild's options, dotnet would treat the C# file as a project file
		args = append(args, "-nologo")
	}
	cmd := b.SDK.Command(append(args, property("Configuration", request.Configuration))...)
	// Worker nodes that stayed on would be killed with the process tree, perhaps while another build was using them.
	cmd.Dir, cmd.Env = filepath.Dir(request.Project), append(b.environ(), "MSBUILDDISABLENODEREUSE=1")
	return cmd
}

// environ is the environment of every run of MSBuild.
func (b Builder) environ() []string {
	env := b.SDK.Command().Env
	if b.SolutionDir != "" {
		env = append(env, "SolutionDir="+b.SolutionDir+string(filepath.Separator))
	}
	return env
}

func property(name, value string) string {
	return "-property:" + name + "=" + strings.NewReplacer("%", "%25", ";", "%3B", ",", "%2C", `"`, "%22").Replace(value)
}

// exit is the error of a run of MSBuild that started and did not succeed. Exited is false if it was killed.
type exit interface {
	error
	Exited() bool
}

// failure turns the end of a run into a BuildError, unless it succeeded or was cancelled.
func (b Builder) failure(ctx context.Context, verb Verb, log *buildLog, err error) error {
	if _, ended := errors.AsType[exit](err); ctx.Err() != nil || !ended {
		return cmp.Or(ctx.Err(), err)
	}
	_, _ = log.Write([]byte("\n"))
	if !slices.ContainsFunc(log.diagnostics, func(d Diagnostic) bool { return d.Severity == "error" }) {
		log.diagnostics = append(log.diagnostics, b.explain(log, err))
	}
	return &BuildError{Verb: verb, Project: log.project, Diagnostics: log.diagnostics, root: b.Root}
}

// explain makes a diagnostic of a failure that came before MSBuild started.
func (b Builder) explain(log *buildLog, err error) Diagnostic {
	if log.pin != "" {
		return Diagnostic{Severity: "error", File: log.pin, Message: fmt.Sprintf(
			"it asks for a .NET SDK that is not installed (there is %s); install that SDK, or change its version or rollForward",
			strings.Join(b.SDK.Installed(), ", "))}
	}
	if end, _ := errors.AsType[exit](err); !end.Exited() {
		return Diagnostic{
			Severity: "error", File: log.project,
			Message: fmt.Sprintf("MSBuild was stopped from outside, or for lack of memory (%v); build again", err),
		}
	}
	return Diagnostic{
		Severity: "error", File: log.project, Message: strings.TrimSpace(fmt.Sprintf("%v. %s", err, strings.Join(log.tail, " "))),
	}
}

// buildLog picks the diagnostics out of MSBuild's output.
type buildLog struct {
	project     string
	diagnostics []Diagnostic
	seen        map[Diagnostic]bool
	pin         string // the global.json that the host could not satisfy
	tail        []string
	partial     []byte
}

func (l *buildLog) Write(data []byte) (int, error) {
	l.partial = append(l.partial, data...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		l.take(strings.TrimSpace(string(line)))
		l.partial = rest
	}
}

func (l *buildLog) take(line string) {
	if pin, ok := strings.CutPrefix(line, "global.json file: "); ok {
		l.pin = pin
	}
	if line != "" {
		l.tail = append(l.tail[max(0, len(l.tail)-tailLines+1):], line)
	}
	// MSBuild repeats each diagnostic in its summary, and once for each target framework.
	if diagnostic, ok := parseDiagnostic(line, l.project); ok && !l.seen[diagnostic] {
		if l.seen == nil {
			l.seen = map[Diagnostic]bool{}
		}
		l.seen[diagnostic], l.diagnostics = true, append(l.diagnostics, diagnostic)
		if extension := filepath.Ext(diagnostic.File); extension == ".razor" || extension == ".cshtml" {
			l.diagnostics = withoutRazorCopies(l.diagnostics)
		}
	}
}

var (
	// canonical is MSBuild's form: origin(place): category severity code: message [project].
	canonical = regexp.MustCompile(`^(?:\d+>)?(.*?)(?:\((\d+)(?:,(\d+))?(?:,(\d+),(\d+)|-\d+)?\))?\s*:\s+(?:[\w ]+ )??(error|warning)(?: ([^\s:]*))?\s*:\s*(.*)$`)
	ownerTag  = regexp.MustCompile(` \[((?:/|[A-Za-z]:\\|\\\\).*?(?:proj|\.sln[xf]?))(?:::[^\]]*)?\]$`)
)

func parseDiagnostic(line, project string) (Diagnostic, bool) {
	if tag := ownerTag.FindStringSubmatch(line); tag != nil {
		line, project = strings.TrimSuffix(line, tag[0]), tag[1]
	}
	match := canonical.FindStringSubmatch(line)
	if match == nil {
		return Diagnostic{}, false
	}
	d := Diagnostic{File: msbuild.Join(filepath.Dir(project), match[1]), Severity: match[6], ID: match[7], Message: match[8]}
	if filepath.Ext(match[1]) == "" { // a tool, such as CSC
		d.File = project
		return d, true
	}
	for i, place := range []*int{&d.Line, &d.Column, &d.EndLine, &d.EndColumn} {
		*place, _ = strconv.Atoi(match[2+i])
	}
	return atRazorLine(d, project), true
}
