// Package packaged gives a test a solution that uses NuGet packages, with a folder feed and a package cache of its
// own, so that the real restore machinery runs with no network. The packages imitate what popular ones do to a build.
package packaged

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

// Solution is one test's copy of the fixture. It is a git repository with one commit, tagged 1.0.0.
type Solution struct {
	Dir      string // the workspace
	File     string // Depot.sln
	App      string // the project file of the program
	Feed     string // the only package source, beside the workspace
	Packages string // the package cache, beside the workspace

	shelves string // the shared folder of packed packages
	edits   int    // how many values the changes have made up
}

// New makes a copy of the fixture that has never been restored or built.
func New(t testing.TB) *Solution {
	t.Helper()
	return NewIn(t, t.TempDir())
}

// NewIn is New in a given folder, for a copy that outlives one test.
func NewIn(t testing.TB, top string) *Solution {
	t.Helper()
	top = store.Resolve(top)
	s := &Solution{
		Dir: filepath.Join(top, "depot"), Feed: filepath.Join(top, "feed"), Packages: filepath.Join(top, "packages"),
		shelves: packed(t),
	}
	s.File, s.App = s.Path("Depot.sln"), s.Path("src/App/App.csproj")
	t.Cleanup(func() { _ = os.RemoveAll(store.WorkspaceCacheDir(s.Dir)) })
	unpack(t, solutionSource, s.Dir)
	rig.Must(t, os.CopyFS(s.Feed, os.DirFS(filepath.Join(s.shelves, "feed"))))
	rig.Write(t, s.Path(lockFile), rig.Read(t, filepath.Join(s.shelves, filepath.Base(lockFile))))
	s.Git(t, "init")
	s.Git(t, "add", ".")
	s.Git(t, "commit", "--message", "Start")
	s.Git(t, "tag", "1.0.0")
	return s
}

// Path is the absolute path of a file of the workspace, whose name uses forward slashes.
func (s *Solution) Path(name string) string { return filepath.Join(s.Dir, filepath.FromSlash(name)) }

// Replace edits a file of the workspace, and fails the test if the file does not hold the old text.
func (s *Solution) Replace(t testing.TB, name, old, replacement string) {
	t.Helper()
	content := rig.Read(t, s.Path(name))
	if !strings.Contains(content, old) {
		t.Fatalf("%s does not hold %q", name, old)
	}
	rig.Write(t, s.Path(name), strings.Replace(content, old, replacement, 1))
}

// Git runs git in the workspace, without the user's settings.
func (s *Solution) Git(t testing.TB, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	const date = "2024-01-01T00:00:00Z" // so that two copies have the same commits
	cmd.Dir = s.Dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

// Dotnet runs the SDK's own command in the workspace. The error says that the command failed.
func (s *Solution) Dotnet(t testing.TB, args ...string) (output string, err error) {
	t.Helper()
	return runDotnet(t, s.Dir, args...)
}

// Restore runs dotnet restore on the solution, and fails the test if that fails.
func (s *Solution) Restore(t testing.TB, options ...string) {
	t.Helper()
	mustRunDotnet(t, s.Dir, append([]string{"restore", s.File}, options...)...)
}

// Shelf names a package that is packed, but is not in the feed at first.
type Shelf string

// The shelves.
const (
	// Newer holds Acme.Text 1.1.0, which the solution's floating version takes at the next forced restore.
	Newer Shelf = "newer"
	// Repacked holds an Acme.Text 1.0.0 with other code.
	Repacked Shelf = "repacked"
)

// Publish copies a shelf's package to the feed.
func (s *Solution) Publish(t testing.TB, shelf Shelf) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(s.shelves, string(shelf), "*.nupkg"))
	rig.Must(t, err)
	for _, file := range files {
		rig.Write(t, filepath.Join(s.Feed, filepath.Base(file)), rig.Read(t, file))
	}
}

// Values reads the name=value lines that the program prints.
func Values(output string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if found && !strings.Contains(name, " ") {
			values[name] = value
		}
	}
	return values
}

func runDotnet(t testing.TB, dir string, args ...string) (string, error) {
	t.Helper()
	var output bytes.Buffer
	cmd := rig.SDK(t).Command(args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.Env = append(cmd.Env, "MSBUILDDISABLENODEREUSE=1")
	err := proc.Run(t.Context(), cmd)
	return output.String(), err
}

func mustRunDotnet(t testing.TB, dir string, args ...string) {
	t.Helper()
	output, err := runDotnet(t, dir, args...)
	if err != nil {
		t.Fatalf("dotnet %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}
