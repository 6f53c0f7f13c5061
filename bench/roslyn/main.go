// Command roslyn measures the maps of a headless cockpit on large solutions, beside MSBuildWorkspace.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

// patience ends a run that has stalled.
const patience = 15 * time.Minute

func main() {
	lines := flag.Int("lines", 200_000, "the size of the larger generated solution, or 0 to leave both out")
	solution := flag.String("real", "", "a real solution file to measure as well")
	flag.Parse()
	if err := run(*lines, *solution); err != nil {
		log.Fatal(err)
	}
}

func run(lines int, solution string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	dir, err := os.MkdirTemp("", "flightdeck-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config")); err != nil {
		return err
	}
	var small *figures
	for _, size := range []int{lines / 10, lines} {
		if size == 0 {
			continue
		}
		file, err := generate(filepath.Join(dir, fmt.Sprint(size)), size)
		if err != nil {
			return err
		}
		f, err := measure(ctx, file)
		if err != nil {
			return err
		}
		f.print(fmt.Sprintf("%d lines", size), small)
		small = cmp.Or(small, f)
	}
	if solution == "" {
		return nil
	}
	f, err := measure(ctx, solution)
	if err == nil {
		f.print(filepath.Base(solution), small)
	}
	return err
}

func (f *figures) print(name string, small *figures) {
	line := func(measure string, ours time.Duration, baseline string, other time.Duration, target string) {
		beside := ""
		if other > 0 {
			beside = fmt.Sprintf("; %s %.1f ms; ratio %.3f", baseline, other.Seconds()*1000, ours.Seconds()/other.Seconds())
		}
		fmt.Printf("%s, %s: %.1f ms%s; target %s\n", name, measure, ours.Seconds()*1000, beside, target)
	}
	small = cmp.Or(small, &figures{})
	line("cursor to drawn flow map, p95", f.cursor, "small solution", small.cursor, "50 ms, ratio 2")
	line("the same during background compilation", f.busyCursor, "idle", f.cursor, "50 ms")
	line("edit to drawn flow map, p95", f.edit, "small solution", small.edit, "150 ms")
	line("first opening to first flow map", f.firstOpen, "MSBuildWorkspace", f.peer, "none")
	line("reopening to first flow map", f.reopen, "MSBuildWorkspace", f.peer, "ratio 0.5")
	line("EFB after a structural edit", f.structuralEdit, "afresh", f.structure, "ratio 0.05")
	fmt.Printf("%s, Roslyn's resident memory: %d MB; peak %d MB; target 450 MB\n", name, f.memory, f.peakMemory)
}
