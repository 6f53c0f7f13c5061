//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/testkit/figure"
)

const repositoryFiles, filesPerFolder, changedFiles = 100_000, 100, 2000

func runGit(dir string, args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Bench", "-c", "user.email=bench@example.com"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	must(cmd.Run())
}

func largeRepository() string {
	dir := newFolder()
	name := func(i int) string {
		return filepath.Join(dir, "data", fmt.Sprint(i/filesPerFolder), fmt.Sprint(i, ".txt"))
	}
	for i := range repositoryFiles {
		write(name(i), fmt.Sprintln(i%filesPerFolder))
	}
	write(filepath.Join(dir, "Small.txt"), source(200))
	time.Sleep(time.Second) // git reads every file again that is as young as the index
	runGit(dir, "init", "--quiet")
	runGit(dir, "add", ".")
	runGit(dir, "commit", "--quiet", "--message", "Start")
	for i := range changedFiles {
		write(name(i*(repositoryFiles/changedFiles)), "changed\n")
	}
	return dir
}

// measureGit types with the Git panel open, first in a quiet repository and then in one that never stops changing.
func measureGit(s *screen) {
	const keys, idleFor = 200, 20 * time.Second
	dir, trace := largeRepository(), filepath.Join(newFolder(), "trace")
	must(os.Setenv("GIT_TRACE", trace))
	statuses := func() int {
		traced, _ := os.ReadFile(trace)
		return strings.Count(string(traced), "git status")
	}
	c := openCockpit(dir, "Small.txt", "3", "--trust")
	defer c.Stop(time.Second)
	xdotool("key", "End", "space", "ctrl+shift+g", "ctrl+1")
	awaitQuiet(2 * time.Second)
	idle, err := s.latencies(keys)
	must(err)
	awaitQuiet(2 * time.Second)
	// The time of the gits that have ended is counted in these fields of their parent.
	const childrenUserField, childrenSystemField = 16, 17
	gitTicks := func() float64 { return statOf(c.Pid(), childrenUserField) + statOf(c.Pid(), childrenSystemField) }
	ticks := gitTicks()
	idleLoad := load(idleFor) + (gitTicks()-ticks)/idleFor.Seconds()

	before, stop, stopped := statuses(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		// A write in git's folder has the status read again, as a git command would, and each status finds more files.
		for i := 0; ; i++ {
			write(filepath.Join(dir, fmt.Sprint("new", i, ".txt")), "")
			write(filepath.Join(dir, ".git", "FETCH_HEAD"), "")
			select {
			case <-stop:
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
	}()
	busy, err := s.latencies(keys)
	close(stop)
	<-stopped
	must(err)
	read := statuses() - before
	if read < 3 {
		must(fmt.Errorf("the status was read only %d times while the keys were timed", read))
	}
	fmt.Printf("the status was read %d times while the keys were timed\n", read)
	compare("keystroke while git's status of 100,000 files is read", busy, idle, "idle", figure.AtMost(1.5))
	figure.Print("the same, p95", "ms", percentile(busy, 95), "idle", percentile(idle, 95), figure.AtMost(1.5))
	figure.Limit("idle cockpit in that repository, with its gits", "% of a core", idleLoad, 2)
}
