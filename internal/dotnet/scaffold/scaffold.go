// Package scaffold makes and changes solutions and projects by running the SDK's own commands.
package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
)

// Tool runs the commands. The paths that it is given must be absolute, so that none is taken for an option.
type Tool struct {
	SDK dotnet.SDK
	// Dir is where the commands run. A global.json there or above it chooses the SDK.
	Dir string
	// Log gets the command line and the output of each command that changes something.
	Log io.Writer
}

// failure is a command that has ended with an exit code.
type failure struct {
	command, reason string
	code            int
}

func (f *failure) Error() string { return fmt.Sprintf("dotnet %s failed: %s", f.command, f.reason) }

func exitedWith(err error, code int) bool {
	failed, is := errors.AsType[*failure](err)
	return is && failed.code == code
}

// ask runs a command and gives its output.
func (t Tool) ask(ctx context.Context, args ...string) (string, error) {
	var output, complaints bytes.Buffer
	cmd := t.SDK.Command(args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.Dir, &output, &complaints
	cmd.Env = append(cmd.Env, "MSBUILDDISABLENODEREUSE=1")
	err := proc.Run(ctx, cmd)
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		return output.String() + complaints.String(), &failure{args[0], gist(complaints.String(), output.String()), exit.ExitCode()}
	}
	return output.String(), err
}

func (t Tool) run(ctx context.Context, args ...string) error {
	_, _ = fmt.Fprintln(t.Log, "> dotnet", strings.Join(args, " "))
	output, err := t.ask(ctx, args...)
	_, _ = io.WriteString(t.Log, output)
	return err
}

// gist gives the start of the first of some texts that says anything, as one line.
func gist(texts ...string) string {
	const longest = 300
	for _, text := range texts {
		text, _, _ = strings.Cut(text, "For details on the exit code")
		if line := []rune(strings.Join(strings.Fields(text), " ")); len(line) > 0 {
			return string(line[:min(len(line), longest)])
		}
	}
	return "it gave no reason"
}

// AddProjects adds projects to a solution. With a nil folder, their solution folders follow their paths.
func (t Tool) AddProjects(ctx context.Context, solution string, folder *string, projects ...string) error {
	args := append([]string{"sln", solution, "add"}, projects...)
	if folder != nil && *folder == "" {
		args = append(args, "--in-root")
	} else if folder != nil {
		args = append(args, "--solution-folder="+*folder)
	}
	return t.run(ctx, args...)
}

// RemoveProject takes a project out of a solution, and leaves its files.
func (t Tool) RemoveProject(ctx context.Context, solution, project string) error {
	return t.run(ctx, "sln", solution, "remove", project)
}

// AddReference has a project refer to another.
func (t Tool) AddReference(ctx context.Context, project, reference string) error {
	return t.run(ctx, "add", project, "reference", reference)
}

// RemoveReference removes a reference from a project's own file. It is no error if the file has none.
func (t Tool) RemoveReference(ctx context.Context, project, reference string) error {
	return t.run(ctx, "remove", project, "reference", reference)
}
