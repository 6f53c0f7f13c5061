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

	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/large"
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
	if err := measureChain(ctx, filepath.Join(dir, "chain")); err != nil {
		return err
	}
	var small *figures
	for _, size := range []int{lines / 10, lines} {
		if size == 0 {
			continue
		}
		file, err := large.Generate(filepath.Join(dir, fmt.Sprint(size)), size)
		if err != nil {
			return err
		}
		f, err := measure(ctx, file)
		if err != nil {
			return err
		}
		f.print(fmt.Sprintf("%d lines", size), small)
		if size == lines {
			if err := measureTyping(ctx, fmt.Sprintf("%d lines", size), file); err != nil {
				return err
			}
		}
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
	const mapLimit, editLimit, memoryLimit = 50, 150, 450
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	name += ": "
	figure.Limit(name+"cursor to drawn flow map, p95", "ms", ms(f.cursor), mapLimit)
	if small == nil { // it is there to show the growth
		return
	}
	figure.Print(name+"the same, for its growth", "ms", ms(f.cursor), "small solution", ms(small.cursor), figure.AtMost(2))
	figure.Limit(name+"the same, just after loading", "ms", ms(f.busyCursor), mapLimit)
	figure.Limit(name+"the same, for each file's longest method", "ms", ms(f.longest), mapLimit)
	figure.Print(name+"the longest methods, just after loading", "ms", ms(f.busyLongest), "later", ms(f.longest), figure.Target{})
	figure.Limit(name+"edit to drawn flow map, p95", "ms", ms(f.edit), editLimit)
	if f.peer > 0 {
		figure.Print(name+"first opening to first flow map", "ms", ms(f.firstOpen), "MSBuildWorkspace", ms(f.peer), figure.Target{})
		figure.Print(name+"reopening to first flow map", "ms", ms(f.reopen), "MSBuildWorkspace", ms(f.peer), figure.AtMost(0.5))
	}
	figure.Print(name+"EFB after a structural edit", "ms", ms(f.structuralEdit), "afresh", ms(f.structure), figure.AtMost(0.05))
	figure.Limit(name+"Roslyn's peak memory", "MB", f.peakMemory, memoryLimit)
}
