// Launch measures the flightdeck program named by its argument: F5 beside
// `dotnet run`, with and without an edit, and how listing profiles grows with the solution.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/assets"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

const (
	rounds  = 5
	profile = "Shop.Cli/complaint"
	source  = "src/Shop.Cli/Program.cs"
	// marker is put first in the program. `dotnet run` is timed until it prints, and F5 until it stops there.
	marker = "reached"
)

func main() {
	program := benchkit.Must(filepath.Abs(os.Args[1]))
	defer benchkit.Must(rig.Isolate())()
	dir := store.Resolve(benchkit.Must(os.MkdirTemp("", "launch")))
	defer func() { _ = os.RemoveAll(dir) }()
	launching(program, filepath.Join(dir, "shop"))
	for _, projects := range []int{2, 20} {
		editing(program, filepath.Join(dir, fmt.Sprint("edit", projects)), projects)
	}
	few, many := listing(program, filepath.Join(dir, "few"), 50), listing(program, filepath.Join(dir, "many"), 500)
	report("profiles list, 500 projects", many, "50 projects", few, figure.AtMost(12))
}

func report(measure string, ours time.Duration, peer string, theirs time.Duration, target figure.Target) {
	figure.Print(measure, "ms", ours.Seconds()*1000, peer, theirs.Seconds()*1000, target)
}

// median runs measure once to warm up, and then in rounds.
func median(measure func() time.Duration) time.Duration {
	measure()
	times := make([]time.Duration, rounds)
	for i := range times {
		times[i] = measure()
	}
	slices.Sort(times)
	return times[rounds/2]
}

func launching(program, dir string) {
	benchkit.Check(assets.WriteDemo(dir))
	defer func() { _ = os.RemoveAll(store.WorkspaceCacheDir(dir)) }()
	file := filepath.Join(dir, source)
	lines := strings.SplitAfter(string(benchkit.Must(os.ReadFile(file))), "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "using ")
	})
	marked := slices.Insert(lines, first, fmt.Sprintf("System.Console.WriteLine(%q);\n", marker))
	benchkit.Check(os.WriteFile(file, []byte(strings.Join(marked, "")), 0o600))
	f5, closeSession := debugger(program, dir, profile, source, first+1)
	defer closeSession()
	dotnetRun := func() time.Duration {
		return untilMarker(benchkit.Must(dotnet.Find()).Command("run", "--project", filepath.Dir(file), "--launch-profile",
			filepath.Base(profile)))
	}
	unchanged := median(dotnetRun)
	report("F5 to a breakpoint, nothing changed", median(f5), "dotnet run", unchanged, figure.AtMost(0.1))
	report("flightdeck run to that line, nothing changed",
		median(func() time.Duration { return untilMarker(exec.Command(program, "run", profile, "-w", dir)) }),
		"dotnet run", unchanged, figure.Target{})
}

func untilMarker(cmd *exec.Cmd) time.Duration {
	started := time.Now()
	process, input, output, err := proc.Pipes(cmd)
	benchkit.Check(err)
	defer func() { _, _, _ = input.Close(), process.Wait(), output.Close() }()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), marker) {
			return time.Since(started)
		}
	}
	log.Panicf("%q never reached the line", cmd.Args)
	return 0
}

// debugger starts a headless cockpit, and gives a function that times F5 until it stops at line.
func debugger(program, dir, profile, source string, line int) (f5 func() time.Duration, end func()) {
	agent := benchkit.Open(program, dir)
	call := agent.Call
	call("add_breakpoint", map[string]any{"file": source, "line": line})
	return func() time.Duration {
		started := time.Now()
		call("debug_launch", map[string]any{"profile_name": profile})
		if stop := call("wait_for_stop",
			map[string]any{"timeout_seconds": rig.Patience.Seconds()}); stop["reason"] != "breakpoint" {
			log.Panicf("F5 did not stop at the breakpoint: %v", stop)
		}
		defer call("stop_debug", nil)
		return time.Since(started)
	}, agent.Close
}

// listing times `profiles list` on a solution of web projects, with no SDK to be found.
func listing(program, dir string, projects int) time.Duration {
	write := func(name, content string) { benchkit.Check(store.Write(filepath.Join(dir, name), []byte(content))) }
	solution := "Microsoft Visual Studio Solution File, Format Version 12.00\n"
	for i := range projects {
		solution += fmt.Sprintf("Project(\"{9A19103F}\") = \"P%[1]d\", \"src\\P%[1]d\\P%[1]d.csproj\", "+
			"\"{%[1]d}\"\nEndProject\n", i)
		write(fmt.Sprintf("src/P%[1]d/P%[1]d.csproj", i), fmt.Sprintf(
			`<Project Sdk="Microsoft.NET.Sdk.Web"><ItemGroup><ProjectReference Include="..\P%[1]d\P%[1]d.csproj"/></ItemGroup></Project>`, i/2))
		write(fmt.Sprintf("src/P%d/Properties/launchSettings.json", i),
			`{"profiles": {"http": {"commandName": "Project"}, "https": {"commandName": "Project"}}}`)
	}
	write("Big.sln", solution)
	return median(func() time.Duration {
		cmd := exec.Command(program, "profiles", "list", "-w", dir)
		cmd.Env = append(os.Environ(), "DOTNET_ROOT=", "PATH=")
		started := time.Now()
		if listed := strings.Count(string(benchkit.Must(cmd.Output())), "\n"); listed != 2*projects {
			log.Panicf("%d profiles were listed for %d projects", listed, projects)
		}
		return time.Since(started)
	})
}
