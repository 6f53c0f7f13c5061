package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Branch is a local branch, or a remote's branch that no local one follows.
type Branch struct {
	Name    string
	Remote  bool
	Subject string // of its last commit
}

// Branches lists the local branches and then the remote ones, the most recently changed first.
func (r Repository) Branches(ctx context.Context) ([]Branch, error) {
	out, err := r.read(ctx, "for-each-ref", "--sort=-committerdate",
		"--format=%(refname)%00%(symref)%00%(upstream)%00%(subject)", "refs/heads", "refs/remotes")
	var local, remote []Branch
	followed := map[string]bool{}
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(fields) != 4 || fields[1] != "" {
			continue
		}
		if name, is := strings.CutPrefix(fields[0], "refs/heads/"); is {
			local, followed[fields[2]] = append(local, Branch{Name: name, Subject: fields[3]}), true
		} else {
			remote = append(remote, Branch{strings.TrimPrefix(fields[0], "refs/remotes/"), true, fields[3]})
		}
	}
	return append(local, slices.DeleteFunc(remote, func(b Branch) bool { return followed["refs/remotes/"+b.Name] })...), err
}

// Switch checks a branch out. A remote's branch gets a local one that follows it. Git refuses if a change or an
// ignored file would be overwritten.
func (r Repository) Switch(ctx context.Context, branch Branch) error {
	target := []string{"--no-guess", "--", branch.Name}
	if branch.Remote {
		target = []string{"--track", "--", "refs/remotes/" + branch.Name}
	}
	_, err := r.change(ctx, "", append([]string{"switch", "--quiet", "--no-overwrite-ignore"}, target...)...)
	return err
}

// CreateBranch starts a branch at HEAD, and switches to it.
func (r Repository) CreateBranch(ctx context.Context, name string) error {
	_, err := r.change(ctx, "", "switch", "--quiet", "--create="+name)
	return err
}

// Fetch learns what the remotes hold.
func (r Repository) Fetch(ctx context.Context) error {
	_, err := r.change(ctx, "", "fetch", "--quiet", "--all")
	return err
}

// Pull brings the upstream's commits in. It merges, unless git's settings ask for something else.
func (r Repository) Pull(ctx context.Context, head Head) error {
	if head.Upstream == "" {
		return errors.New("this branch follows no remote branch, so there is nothing to pull; push it first")
	}
	rebase, err := r.setting(ctx, "pull.rebase")
	if err != nil {
		return err
	}
	pull := command{args: []string{"pull", "--quiet", "--no-edit"}}
	if rebase == "" {
		pull.options = []string{"-c", "pull.rebase=false"}
	}
	_, err = r.changeWith(ctx, pull)
	return err
}

// Push sends the branch's commits. A branch with no upstream is published under its own name, and then follows it.
func (r Repository) Push(ctx context.Context, head Head) error {
	switch {
	case head.Commit == "":
		return errors.New("there is no commit to push yet")
	case head.Branch == "":
		return errors.New("no branch is checked out; create one to push these commits")
	}
	args := []string{"push", "--quiet"}
	if head.Upstream == "" {
		remote, err := r.pushRemote(ctx, head.Branch)
		if err != nil {
			return err
		}
		args = append(args, "--set-upstream", "--", remote, "refs/heads/"+head.Branch)
	}
	_, err := r.change(ctx, "", args...)
	return err
}

func (r Repository) pushRemote(ctx context.Context, branch string) (string, error) {
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault"} {
		if remote, err := r.setting(ctx, key); remote != "" || err != nil {
			return remote, err
		}
	}
	out, err := r.read(ctx, "remote")
	switch remotes := strings.Fields(out); {
	case err != nil:
		return "", err
	case len(remotes) == 0:
		return "", errors.New("this repository has no remote; add one with `git remote add origin ADDRESS`")
	case len(remotes) == 1:
		return remotes[0], nil
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	default:
		return "", fmt.Errorf("choose among the remotes %s with `git config remote.pushDefault NAME`", strings.Join(remotes, ", "))
	}
}
