// Package baseline reads a commit from git's objects, and says which files of the working tree differ from it. It uses
// only commands that write nothing, so the working tree, the index and the refs stay as they are. Git may run the
// repository's filters on the way, so the folder must be trusted.
package baseline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"flightdeck/internal/git"
	"flightdeck/internal/proc"
)

// Head is the revision of the last commit.
const Head = "HEAD"

// ForkSuffix after a revision means the commit at which HEAD has left it, as in "main...".
const ForkSuffix = "..."

// Error says why there is nothing to compare with.
type Error struct{ code, message string }

func (e *Error) Error() string { return e.message }

// ErrorCode returns the code that scripts and agents see.
func (e *Error) ErrorCode() string { return e.code }

// Baseline is one commit of the repository around a folder.
type Baseline struct {
	// Top is the folder of the working tree.
	Top string
	// Commit is empty in a repository that has no commit yet, where every file is new.
	Commit string
}

// Open finds a revision in the repository that holds dir.
func Open(ctx context.Context, dir, revision string) (Baseline, error) {
	entry := git.Dir(dir)
	if entry == "" {
		return Baseline{}, &Error{"no_repository", "this folder is in no git repository, so there is nothing to compare it with: run `git init`"}
	}
	b := Baseline{Top: filepath.Dir(entry)}
	name, forked := strings.CutSuffix(strings.Replace(revision, ForkSuffix+Head, ForkSuffix, 1), ForkSuffix)
	commit, err := b.resolve(ctx, name)
	if err != nil {
		return b, err
	}
	if commit == "" && name != Head {
		return b, &Error{"unknown_revision", fmt.Sprintf("%q is no commit of this repository: name a branch, a tag or a commit", revision)}
	}
	if forked && commit != "" {
		fork, err := b.run(ctx, "", "merge-base", commit, Head)
		if err != nil {
			return b, &Error{"unknown_revision", fmt.Sprintf("%s and HEAD have no commit in common: compare with %[1]s itself", name)}
		}
		commit = strings.TrimSpace(string(fork))
	}
	b.Commit = commit
	return b, nil
}

// resolve gives "" for a name that is no commit. The name goes in as data, so git can take it for no option.
func (b Baseline) resolve(ctx context.Context, name string) (commit string, err error) {
	if strings.ContainsAny(name, "\n\x00") {
		return "", nil
	}
	out, err := b.run(ctx, name+"^{commit}\n", "cat-file", "--batch-check=%(objecttype) %(objectname)")
	commit, found := strings.CutPrefix(strings.TrimSpace(string(out)), "commit ")
	if !found || strings.Contains(commit, " ") || commit == "missing" {
		return "", err
	}
	return commit, err
}

// Branches lists the local and the remote branches of the repository that holds dir, the most recent first. It leaves
// out the branch that is checked out.
func Branches(ctx context.Context, dir string) (names []string, err error) {
	out, err := Baseline{Top: dir}.run(ctx, "", "for-each-ref", "--sort=-committerdate",
		"--format=%(HEAD)%(symref) %(refname:short)", "refs/heads", "refs/remotes")
	for line := range strings.Lines(string(out)) {
		if name, plain := strings.CutPrefix(line, "  "); plain {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names, err
}

func (b Baseline) run(ctx context.Context, input string, args ...string) ([]byte, error) {
	var out, complaint bytes.Buffer
	cmd := git.Reader(b.Top, append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &complaint
	switch err := proc.Run(ctx, cmd); {
	case err == nil || ctx.Err() != nil:
		return out.Bytes(), err
	case errors.Is(err, exec.ErrNotFound):
		return nil, &Error{"git_missing", "git is not installed, and the base of a comparison is read with it: install git"}
	default:
		return nil, &Error{"git_failed", fmt.Sprintf("git %s failed (%v): %s", args[0], err, strings.TrimSpace(complaint.String()))}
	}
}
