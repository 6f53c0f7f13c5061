package reaper_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/proc/reaper"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

func TestTheReaperEndsOrphansAndNothingElse(t *testing.T) {
	sleeper := func() proc.Identity {
		process, err := proc.Start(exec.Command("sleep", "600"))
		rig.Must(t, err)
		t.Cleanup(process.Kill)
		id, _ := proc.Identify(process.Pid())
		return id
	}
	orphan, reused, owned, own, living := sleeper(), sleeper(), sleeper(), sleeper(), sleeper()
	gone := proc.Identity{Pid: os.Getpid(), Started: 1}
	file := store.Record[[]reaper.Process]{Path: filepath.Join(t.TempDir(), "processes.json"), Version: 1}
	rig.Must(t, file.Save([]reaper.Process{
		{Identity: orphan, Owner: gone},
		{Identity: proc.Identity{Pid: reused.Pid, Started: reused.Started - 1}, Owner: gone},
		{Identity: owned, Owner: living},
	}))
	registry := reaper.NewRegistry(file.Path)
	registry.Add(own.Pid, "debuggee", "sleep", "1")
	rig.Must(t, registry.Reap())

	rig.Eventually(t, "the orphan to end", func() bool { return !orphan.Alive() })
	if !reused.Alive() || !owned.Alive() || !own.Alive() {
		t.Errorf("alive: with a reused id %v, another Flightdeck's %v, our own %v", reused.Alive(), owned.Alive(), own.Alive())
	}
	rig.Must(t, registry.Save())
	listed, err := registry.List()
	rig.Must(t, err)
	if len(listed) != 1 || listed[0].Identity != own {
		t.Errorf("listed %+v", listed)
	}
}
