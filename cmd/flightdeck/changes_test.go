package main

import (
	"os/exec"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestChangesNeedsARepositoryAndARevision(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"notes.txt": "new"})
	status, stdout, _ := flightdeck(t, dir, "changes", "--json")
	if decoded(t, stdout).Expect(t, "error.code", "no_repository"); status != exitFailure {
		t.Errorf("outside a repository, the status is %d", status)
	}
	rig.Must(t, exec.Command("git", "init", dir).Run())
	_, stdout, _ = flightdeck(t, dir, "changes", "nowhere", "--json")
	decoded(t, stdout).Expect(t, "error.code", "unknown_revision")
	if status, _, _ := flightdeck(t, dir, "changes", "one", "two"); status != exitUsage {
		t.Errorf("with two bases, the status is %d", status)
	}
	_, stdout, _ = flightdeck(t, dir, "changes", "--json")
	decoded(t, stdout).Expect(t, "members", "[]", "dependencies", "[]", "files.0.file", "notes.txt", "files.0.change", "added")
	if _, stdout, _ = flightdeck(t, dir, "changes"); !strings.HasPrefix(stdout, "added  notes.txt\n") {
		t.Errorf("it has printed %q", stdout)
	}
}
