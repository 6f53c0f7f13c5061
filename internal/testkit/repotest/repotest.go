// Package repotest gives a test git repositories, and the real git to check them with.
package repotest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

// Isolate hides the user's git settings from this process, and gives it an author. Call it in TestMain.
func Isolate() {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "Ada", "GIT_COMMITTER_NAME": "Ada",
		"GIT_AUTHOR_EMAIL": "ada@example.com", "GIT_COMMITTER_EMAIL": "ada@example.com",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}

// Repo is a working tree.
type Repo struct {
	Dir string
	t   testing.TB
}

// At is the repository in a folder, which need not have one yet.
func At(t testing.TB, dir string) Repo { return Repo{store.Resolve(dir), t} }

// New makes a repository on the branch main. If there are files, its first commit holds them.
func New(t testing.TB, files map[string]string) Repo {
	t.Helper()
	r := At(t, rig.Dir(t, files))
	r.Git("init", "--initial-branch=main", "--template=")
	if len(files) > 0 {
		r.Commit("Start")
	}
	return r
}

// Try runs git, and returns what it printed on its standard output.
func (r Repo) Try(args ...string) (out, complaints string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Dir, &stdout, &stderr
	err = cmd.Run()
	return stdout.String(), stderr.String(), err
}

// Git is Try for a command that must succeed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, complaints, err := r.Try(args...)
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s%s", args, err, out, complaints)
	}
	return out
}

// Commit commits every change.
func (r Repo) Commit(message string) {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message", message)
}

// Path is the place of a file on disk.
func (r Repo) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// Write writes a file.
func (r Repo) Write(name, content string) { rig.Write(r.t, r.Path(name), content) }

// Read reads a file.
func (r Repo) Read(name string) string { return rig.Read(r.t, r.Path(name)) }

// Staged reads a file in the index.
func (r Repo) Staged(name string) string { return r.Git("cat-file", "blob", ":0:"+name) }

// Script writes a shell script that can be run.
func (r Repo) Script(name, body string) {
	r.Write(name, "#!/bin/sh\n"+body+"\n")
	rig.Must(r.t, os.Chmod(r.Path(name), 0o700))
}

// AddRemote makes an empty bare repository in a folder, and adds it as origin.
func (r Repo) AddRemote() (bare Repo) {
	bare = At(r.t, r.t.TempDir())
	bare.Git("init", "--bare", "--initial-branch=main", "--template=")
	r.Git("remote", "add", "origin", bare.Dir)
	return bare
}

// Clone makes a clone in another folder.
func (r Repo) Clone() Repo {
	clone := At(r.t, r.t.TempDir())
	clone.Git("clone", "--template=", r.Dir, ".")
	return clone
}
