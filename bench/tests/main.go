// Tests measures the flightdeck program named by its argument: full runs and runs after an edit, beside `dotnet test`,
// and how listing grows with the number of tests.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

const few, many = 2000, 20_000

var (
	rounds = flag.Int("rounds", 3, "how often each figure is measured, after a round that warms up")
	only   = flag.String("only", "", "measure just `running` or `listing`")
)

func main() {
	flag.Parse()
	program := benchkit.Must(filepath.Abs(flag.Arg(0)))
	defer benchkit.Must(rig.Isolate())()
	parent := store.Resolve(benchkit.Must(os.MkdirTemp("", "tests")))
	defer func() { _ = os.RemoveAll(parent) }()
	small, large := filepath.Join(parent, "few"), filepath.Join(parent, "many")
	defer func() {
		_, _ = os.RemoveAll(store.WorkspaceCacheDir(small)), os.RemoveAll(store.WorkspaceCacheDir(large))
	}()
	generate(small, few)
	if *only != "listing" {
		running(program, small)
	}
	if *only != "running" {
		generate(large, many)
		figure.Print("flightdeck test --list, 20,000 tests", "s", listing(program, large, many),
			"2,000 tests", listing(program, small, few), figure.AtMost(12))
	}
}

// median runs work once to warm up, and gives its time in seconds over the rounds after that.
func median(work func()) float64 {
	work()
	return medianWarm(work)
}

func medianWarm(work func()) float64 {
	var samples []float64
	for range *rounds {
		started := time.Now()
		work()
		samples = append(samples, time.Since(started).Seconds())
	}
	return figure.Median(samples)
}

func output(cmd *exec.Cmd, dir string) string {
	var printed, complaints strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &printed, &complaints
	if err := proc.Run(context.Background(), cmd); err != nil {
		log.Panicf("%q: %v\n%s%s", cmd.Args, err, printed.String(), complaints.String())
	}
	return printed.String()
}

// expectPassed adds up the counts of passed tests in an output, so that a quick run which did nothing cannot count.
func expectPassed(printed, pattern string, want int) {
	got := 0
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(printed, -1) {
		got += benchkit.Must(strconv.Atoi(match[1]))
	}
	if got != want {
		log.Panicf("%d tests have passed, not %d:\n%s", got, want, printed)
	}
}

func listing(program, dir string, tests int) float64 {
	return median(func() {
		if got := strings.Count(output(exec.Command(program, "test", "--list"), dir), "\n"); got != tests {
			log.Panicf("%d tests are listed, not %d", got, tests)
		}
	})
}

func running(program, dir string) {
	sdk, revision := benchkit.Must(dotnet.Find()), 0
	edit := func() {
		revision++
		benchkit.Check(store.Write(filepath.Join(dir, edited), []byte(rules("Area3", 3, revision))))
	}
	// The peer keeps its servers warm, as it does for a user. They end with this program.
	servers := benchkit.Must(proc.NewFamily())
	defer servers.Stop(time.Second)
	dotnetTest := func(want int, args ...string) {
		cmd := sdk.Command(append([]string{"test"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "MSBUILDDISABLENODEREUSE=0", proc.FamilyVariable+"="+servers.Mark)
		printed := benchkit.Must(os.Create(filepath.Join(dir, "..", "printed.txt"))) // the servers would hold a pipe open
		cmd.Stdout, cmd.Stderr = printed, printed
		_, _ = cmd.Run(), printed.Close()
		expectPassed(string(benchkit.Must(os.ReadFile(printed.Name()))), `Passed: +(\d+)`, want)
	}
	full := median(func() { dotnetTest(few) })
	fullAfterEdit := medianWarm(func() { edit(); dotnetTest(few) })
	filtered := medianWarm(func() { edit(); dotnetTest(testsOfClass, "--filter", "FullyQualifiedName~"+editedTests) })

	settings := filepath.Join(dir, store.SharedFolder, "settings.toml")
	flightdeckTest := func() { expectPassed(output(exec.Command(program, "test"), dir), `(\d+) passed`, few) }
	benchkit.Check(store.Write(settings, []byte("[coverage]\noff = true\n")))
	figure.Print("flightdeck test, without coverage", "s", median(flightdeckTest), "dotnet test", full, figure.AtMost(1))
	benchkit.Check(os.Remove(settings))
	figure.Print("flightdeck test, with coverage", "s", median(flightdeckTest), "dotnet test", full, figure.AtMost(1.5))

	runTests, end := agent(program, dir)
	defer end()
	figure.Print("all tests in an open cockpit, with coverage", "s", median(func() { runTests(false) }), "dotnet test", full, figure.AtMost(1.5))
	ran := 0
	affected := median(func() { edit(); ran = runTests(true) })
	if ran < testsOfClass {
		log.Panicf("%d affected tests have passed, and the edit reaches %d", ran, testsOfClass)
	}
	measure := fmt.Sprintf("an edit to the verdict of its %d affected tests", ran)
	figure.Print(measure, "s", affected, "dotnet test", fullAfterEdit, figure.AtMost(0.25))
	figure.Print(measure, "s", affected, "dotnet test --filter", filtered, figure.AtMost(0.5))
}

// agent starts a headless cockpit, and gives a function that runs tests in it and counts those that pass.
func agent(program, dir string) (runTests func(affected bool) int, end func()) {
	agent := benchkit.Open(program, dir)
	return func(affected bool) int {
		data, _ := agent.Call("run_tests", map[string]any{"affected": affected})["data"].(map[string]any)
		if data["failed"] != 0.0 || !affected && data["passed"] != float64(few) {
			log.Panicf("run_tests: %.2000v", data)
		}
		return int(data["passed"].(float64))
	}, agent.Close
}
