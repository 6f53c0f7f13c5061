// Package repository works a git repository through the real git: its status, its index, its branches and its history.
//
// Paths are relative to the top of the working tree, with forward slashes. A repository's settings can name programs,
// such as hooks and filters. Until the repository is trusted, it can only be read, and none of those programs starts.
package repository

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/git"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// stopGrace lets a git that is cancelled remove its lock files.
const stopGrace = 3 * time.Second

// emptyVariable is an environment variable with no value, by which a setting is emptied.
const emptyVariable = "FLIGHTDECK_EMPTY"

// ErrUntrusted refuses a change to a repository that is not trusted.
var ErrUntrusted = errors.New("git changes nothing in a folder that is not trusted")

// Repository is one working tree.
type Repository struct {
	// Top is the working tree's folder, and GitDir the folder with its index and its HEAD.
	Top, GitDir string
	// Trusted lets the programs that the repository's settings name run.
	Trusted bool
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (Repository, error) {
	ask := func(question string) (string, error) {
		out, err := execute(ctx, dir, command{args: []string{"rev-parse", question}})
		return store.Resolve(filepath.FromSlash(strings.TrimSuffix(out, "\n"))), err
	}
	top, err := ask("--show-toplevel")
	if err != nil {
		return Repository{}, err
	}
	if !store.Within(top, dir) {
		return Repository{}, fmt.Errorf("git's setting core.worktree names %s, which does not hold this folder", top)
	}
	gitDir, err := ask("--absolute-git-dir")
	return Repository{Top: top, GitDir: gitDir}, err
}

// Init makes a repository in dir.
func Init(ctx context.Context, dir string) error {
	_, err := execute(ctx, dir, command{args: []string{"init", "--quiet"}})
	return err
}

// Abs gives the place of a path on disk.
func (r Repository) Abs(path string) string { return filepath.Join(r.Top, filepath.FromSlash(path)) }

// Error is a git command that has failed.
type Error struct {
	Command string
	// Output is all that git and its hooks printed.
	Output string
	status int
}

// Error gives the lines that name the cause, without git's advice.
func (e *Error) Error() string {
	const mostLines = 6
	var lines []string
	for line := range strings.Lines(text.StripTerminalCodes(e.Output)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "hint:") {
			lines = append(lines, strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
		}
	}
	cause := strings.Join(lines[max(len(lines)-mostLines, 0):], " ")
	return "git " + e.Command + ": " + cmp.Or(cause, fmt.Sprint("it ended with status ", e.status))
}

// answeredNo reports whether git has answered a question with status 1, which means that it found nothing.
func answeredNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.status == 1
}

// command is one run of git.
type command struct {
	// options stand before the subcommand, which is the first of args.
	options, args []string
	input         string
	env           []string
	// changes marks a command that may run hooks or reach a remote.
	changes bool
	// background marks a command that runs unasked, and so must not slow the person down.
	background bool
}

func execute(ctx context.Context, dir string, c command) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var out, complaints bytes.Buffer
	cmd := git.Command(dir, slices.Concat(c.options, c.args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.input), &out, &complaints
	// Nobody could answer on a terminal. A credential helper or an askpass program with a window of its own still works.
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=force", "GIT_EDITOR=:"}, c.env)
	if c.changes {
		leaveTerminal(cmd)
	}
	process, err := proc.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not installed, or is not on PATH")
	}
	if err != nil {
		return "", err
	}
	if c.background {
		giveWay(process.Pid())
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
		process.Stop(stopGrace)
		return "", ctx.Err()
	}
	if status := process.ExitCode(); status != 0 {
		return "", &Error{Command: c.args[0], Output: out.String() + complaints.String(), status: status}
	}
	return out.String(), nil
}

// read runs a command that changes nothing, takes no lock and reaches no remote.
func (r Repository) read(ctx context.Context, args ...string) (string, error) {
	return r.readWith(ctx, command{args: args})
}

func (r Repository) readWith(ctx context.Context, c command) (string, error) {
	c.options = append(c.options, "--no-optional-locks")
	if !r.Trusted {
		disarming, err := r.disarm(ctx)
		if err != nil {
			return "", err
		}
		c.options = append(c.options, disarming...)
		c.env = []string{emptyVariable + "=", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
	}
	return execute(ctx, r.Top, c)
}

// disarm gives the options that switch off the hooks and every filter. Unlike -c, --config-env takes any name.
func (r Repository) disarm(ctx context.Context) ([]string, error) {
	keys, err := execute(ctx, r.Top, command{args: []string{"config", "-z", "--name-only", "--get-regexp", `^filter\.`}})
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	options := []string{"-c", "core.hooksPath=" + os.DevNull}
	for _, key := range records(keys) {
		options = append(options, "--config-env="+key+"="+emptyVariable)
	}
	return options, nil
}

// change runs a command that needs trust, and gives it input.
func (r Repository) change(ctx context.Context, input string, args ...string) (string, error) {
	return r.changeWith(ctx, command{args: args, input: input})
}

func (r Repository) changeWith(ctx context.Context, c command) (string, error) {
	if !r.Trusted {
		return "", ErrUntrusted
	}
	c.changes = true
	return execute(ctx, r.Top, c)
}

// setting returns one of git's settings, or "" if it is not set.
func (r Repository) setting(ctx context.Context, key string, options ...string) (string, error) {
	out, err := r.read(ctx, slices.Concat([]string{"config"}, options, []string{"--get", key})...)
	if answeredNo(err) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// literal makes a path match itself alone, whatever characters it has.
func literal(path string) string { return ":(literal)" + path }

// records splits the output of a command that ends each record with a NUL.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// asRecords is the reverse of records.
func asRecords(items []string) string { return strings.Join(items, "\x00") + "\x00" }
