// Changes measures how long get_changes takes in the flightdeck program named by its argument. Each round makes another
// change of 20 files, one in each project, so no answer can be kept from the round before.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/large"
	"flightdeck/internal/testkit/rig"
)

const files, few, many = 20, 20_000, 200_000

var rounds = flag.Int("rounds", 7, "how many changes are listed in each solution, after the first; at most 9")

func main() {
	flag.Parse()
	program := benchkit.Must(filepath.Abs(flag.Arg(0)))
	defer benchkit.Must(rig.Isolate())()
	small, big := measure(program, few), measure(program, many)
	figure.Limit("listing a change of 20 files in 200,000 lines", "s", big, 1)
	figure.Print("the same, beside a smaller solution", "s", big, "20,000 lines", small, figure.AtMost(2))
}

func measure(program string, lines int) float64 {
	dir := store.Resolve(benchkit.Must(os.MkdirTemp("", "changes")))
	defer func() { _, _ = os.RemoveAll(store.WorkspaceCacheDir(dir)), os.RemoveAll(dir) }()
	git := func(args ...string) {
		identity := []string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "commit.gpgsign=false"}
		benchkit.Check(exec.Command("git", append(identity, args...)...).Run())
	}
	benchkit.Must(large.Generate(dir, lines))
	benchkit.Check(os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("bin/\nobj/\n"), 0o600))
	git("init")
	git("add", "--all")
	git("commit", "--message", "base")

	agent := benchkit.Open(program, dir)
	defer agent.Close()
	agent.Call("get_solution_map", map[string]any{"level": "type"})
	var samples []float64
	for round := range *rounds + 1 {
		for project := range files {
			edit(filepath.Join(dir, fmt.Sprintf("P%d/Service%[1]dx%d.cs", project, round)), project)
		}
		started := time.Now()
		listed := agent.Call("get_changes", nil)["data"].(map[string]any)["members"].([]any)
		samples = append(samples, time.Since(started).Seconds())
		if len(listed) != 3*files {
			log.Panicf("%d members are listed, and %d were changed", len(listed), 3*files)
		}
		git("commit", "--all", "--message", "round")
	}
	fmt.Printf("%d lines: the first list took %.2f s, and the others %.2f\n", lines, samples[0], samples[1:])
	return figure.Median(samples[1:])
}

// edit changes three members: the body of one that other projects call, one whose name every class has, and a new one.
func edit(file string, project int) {
	added := fmt.Sprintf("    public int Spare() => new P%d.Area0.Service%[1]dx9Item(1, \"\", 2, []).Id;\n\n    public int Count =>", project)
	edits := strings.NewReplacer("total > 100", "total > Math.Max(id, 200)", "Count + 1", "Count + 2", "    public int Count =>", added)
	benchkit.Check(os.WriteFile(file, []byte(edits.Replace(string(benchkit.Must(os.ReadFile(file))))), 0o600))
}
