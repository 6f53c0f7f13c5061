// Command adapter measures .NET debug adapters over the Debug Adapter Protocol: the launch to a breakpoint, a step,
// listing locals, an evaluation, false conditions and caught exceptions. Every timed answer is also checked.
//
//	go run ./bench/adapter [-runs N] [-- COMMAND...]
//
// It measures `$FLIGHTDECK_BIN dap` in turns with each of these, so that a busy machine affects all of them alike:
//
//   - netcoredbg, if NETCOREDBG_PATH names it;
//   - another Flightdeck, if FLIGHTDECK_BASELINE names its binary or a git revision to build it from;
//   - the adapter that COMMAND starts, which must speak the protocol on its standard input and output.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/figure"
)

// adapter is a debug adapter, and the figures of each of its runs.
type adapter struct {
	name    string
	command []string // nil if the adapter is not installed
	// spare, if set, starts the adapter as the cockpit does, in place of command.
	spare   func() *exec.Cmd
	targets map[measure]figure.Target
	// warmTarget is what the cockpit's adapter is to reach beside this one.
	warmTarget figure.Target
	runs       []figures
}

func (a *adapter) median(m measure) float64 {
	var samples []float64
	for _, run := range a.runs {
		samples = append(samples, run[m])
	}
	return figure.Median(samples)
}

var targetsBesideNetcoredbg = map[measure]figure.Target{
	launch: figure.AtMost(1), step: figure.AtMost(1), evaluation: figure.AtMost(1), falseConditions: figure.AtLeast(10),
}

func main() {
	runs := flag.Int("runs", 11, "how many times to start each adapter")
	flag.Parse()
	log.SetFlags(0)
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	if err := run(*runs, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, otherCommand []string) error {
	scratch, err := os.MkdirTemp("", "adapter")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	peers, err := findPeers(scratch, otherCommand)
	if err != nil {
		return err
	}
	debuggee, err := buildProgram(filepath.Join(scratch, "program"))
	if err != nil {
		return err
	}
	ours := &adapter{name: "Flightdeck", command: []string{cmp.Or(os.Getenv("FLIGHTDECK_BIN"), "bin/flightdeck"), "dap"}}
	warm, err := cockpitAdapter(debuggee.sdk)
	if err != nil {
		return err
	}
	// Round 0 is not counted, because an adapter may have to compile itself or be read from the disk.
	for round := range runs + 1 {
		for _, a := range append([]*adapter{ours, warm}, peers...) {
			if a.command == nil {
				continue
			}
			measured, err := measureOnce(a, debuggee)
			if err != nil {
				return fmt.Errorf("%s cannot be measured: %w", a.name, err)
			}
			if round > 0 {
				a.runs = append(a.runs, measured)
			}
		}
	}
	undebugged, err := debuggee.runWithoutDebugger()
	if err != nil {
		return err
	}
	report(ours, peers)
	reportWarm(warm, append([]*adapter{ours}, peers...))
	figure.Print(caughtException.name, caughtException.unit, ours.median(caughtException),
		"no debugger", undebugged[caughtException], figure.Target{})
	return nil
}

func report(ours *adapter, peers []*adapter) {
	for _, m := range measures {
		for _, peer := range peers {
			if peer.command == nil {
				figure.Absent(m.name, m.unit, ours.median(m), peer.name)
			} else {
				figure.Print(m.name, m.unit, ours.median(m), peer.name, peer.median(m), peer.targets[m])
			}
		}
	}
}

// cockpitAdapter is the adapter of this source tree, started ahead of F5.
func cockpitAdapter(sdk dotnet.SDK) (*adapter, error) {
	assembly, err := sdk.Compile(context.Background(), coreclr.Program(), nil)
	spare := func() *exec.Cmd { return coreclr.AsSpare(coreclr.CommandFor(sdk, assembly)) }
	return &adapter{name: "the cockpit's adapter", command: spare().Args, spare: spare}, err
}

// reportWarm compares the cockpit's waiting adapter with the cold start of each adapter.
func reportWarm(warm *adapter, cold []*adapter) {
	for _, m := range []measure{launch, firstLocals} {
		for _, peer := range cold {
			if peer.command != nil {
				figure.Print(m.name+", in the cockpit", m.unit, warm.median(m), peer.name+", cold", peer.median(m), peer.warmTarget)
			}
		}
	}
}

func findPeers(scratch string, otherCommand []string) ([]*adapter, error) {
	netcoredbg := &adapter{name: "netcoredbg", targets: targetsBesideNetcoredbg}
	if path := os.Getenv("NETCOREDBG_PATH"); path != "" {
		netcoredbg.command = []string{path, "--interpreter=vscode"}
	}
	peers := []*adapter{netcoredbg}
	if baseline := os.Getenv("FLIGHTDECK_BASELINE"); baseline != "" {
		binary, err := baselineBinary(baseline, filepath.Join(scratch, "baseline"))
		if err != nil {
			return nil, fmt.Errorf("FLIGHTDECK_BASELINE is neither a file nor a git revision that builds: %w", err)
		}
		peers = append(peers, &adapter{
			name: "baseline " + filepath.Base(baseline), command: []string{binary, "dap"}, warmTarget: figure.AtMost(0.5),
		})
	}
	if len(otherCommand) > 0 {
		peers = append(peers, &adapter{name: filepath.Base(otherCommand[0]), command: otherCommand})
	}
	return peers, nil
}

// baselineBinary returns baseline if it is a file. Otherwise it builds that git revision in dir.
func baselineBinary(baseline, dir string) (string, error) {
	if info, err := os.Stat(baseline); err == nil && info.Mode().IsRegular() {
		return filepath.Abs(baseline)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	archive, binary := dir+".tar", filepath.Join(dir, "flightdeck")
	for _, cmd := range []*exec.Cmd{
		exec.Command("git", "archive", "--output", archive, "--end-of-options", baseline),
		exec.Command("tar", "-xf", archive, "-C", dir),
		exec.Command("go", "build", "-C", dir, "-tags", "headless", "-o", binary, "./cmd/flightdeck"),
	} {
		if err := runTool(cmd); err != nil {
			return "", err
		}
	}
	return binary, nil
}

// runTool runs a command, and shows its output only if it fails.
func runTool(cmd *exec.Cmd) error {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := proc.Run(context.Background(), cmd); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &output)
	}
	return nil
}
