//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"flightdeck/assets"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/figure"
)

// cockpit is a running Flightdeck.
type cockpit struct {
	*proc.Process
	log string
}

// openCockpit starts Flightdeck, and opens a file at "line" or "line:column" from the keyboard.
func openCockpit(dir, file, place string, flags ...string) cockpit {
	home := newFolder()
	c := cockpit{log: filepath.Join(home, "log")}
	cmd := exec.Command(cmp.Or(os.Getenv("FLIGHTDECK_BIN"), "bin/flightdeck"), append([]string{dir}, flags...)...)
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_RUNTIME_DIR="+home, "FYNE_SCALE=1", "LOG_LEVEL=debug",
		"LOG_FILE="+c.log)
	var err error
	c.Process, err = proc.Start(cmd)
	must(err)
	must(maximise("PFD"))
	awaitQuiet(settle)
	xdotool("key", "ctrl+p")
	xdotool("type", file+":"+place)
	xdotool("key", "Return")
	awaitQuiet(settle)
	return c
}

func measureFile(s *screen, file, place string, after func(cockpit)) []time.Duration {
	c := openCockpit(filepath.Dir(file), filepath.Base(file), place)
	defer c.Stop(time.Second)
	if strings.Contains(place, ":") {
		xdotool("key", "--repeat", "24", "Left") // away from the edge, where typing scrolls
	} else {
		xdotool("key", "End")
	}
	xdotool("key", "space")
	time.Sleep(settle)
	times, err := s.latencies(keysPerRun)
	must(err)
	if after != nil {
		after(c)
	}
	return times
}

func reportPaging(c cockpit) {
	const warmUp, pages = 100, 400
	page := func(times int) float64 {
		xdotool("key", "--repeat", strconv.Itoa(times), "--delay", "25", "Page_Down")
		time.Sleep(settle)
		return figure.Resident(c.Pid())
	}
	before, after := page(warmUp), page(pages)
	figure.Print(fmt.Sprintf("memory after %d more pages of it", pages), "MB", after, "before", before, figure.AtMost(1.1))
}

// The fields of /proc/PID/stat, counted as in its manual.
const userField, systemField = 14, 15

func statOf(pid, field int) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, found := strings.Cut(string(data), ") ")
	if !found {
		return 0 // it has ended
	}
	value, _ := strconv.ParseFloat(strings.Fields(rest)[field-3], 64)
	return value
}

// load measures the percentage of one core that the programs under test use during an interval.
func load(while time.Duration) float64 {
	ticks := func() float64 { // hundredths of a second
		total := 0.0
		for _, child := range proc.Descendants(os.Getpid()) {
			total += statOf(child.Pid, userField) + statOf(child.Pid, systemField)
		}
		return total
	}
	before := ticks()
	time.Sleep(while)
	return (ticks() - before) / while.Seconds()
}

// awaitQuiet waits for the start-up work to end. A program that never becomes idle is measured anyway.
func awaitQuiet(while time.Duration) {
	const quiet, rounds = 8, 20 // the load that counts as idle, in percent, and the most intervals to wait
	for range rounds {
		if now := load(while); now >= 0 && now < quiet {
			return
		}
	}
}

func signalDescendants(parent int, signal syscall.Signal) {
	for _, process := range proc.Descendants(parent) {
		_ = syscall.Kill(process.Pid, signal) // it may have ended
	}
}

var handlerTime = regexp.MustCompile(`msg="key handled" took=(\S+)`)

// measureDemo types in a method of the demo, where each key makes Roslyn complete, colour, check and map the code.
func measureDemo(s *screen, small []time.Duration) {
	// After the last key, the Manager changes mode and Roslyn compiles, and each draws a frame.
	const keys, comesToRest, idleFor = 200, 10 * time.Second, 20 * time.Second
	dir := newFolder()
	must(assets.WriteDemo(dir))
	c := openCockpit(dir, "Pricing.cs", "19", "--trust")
	defer c.Stop(time.Second)
	awaitQuiet(2 * time.Second)
	xdotool("key", "End", "space")
	// Roslyn is stopped meanwhile, because its completions or its error mark could be mistaken for the letter.
	signalDescendants(c.Pid(), syscall.SIGSTOP)
	l, err := s.learnLetter()
	signalDescendants(c.Pid(), syscall.SIGCONT)
	must(err)
	must(os.Truncate(c.log, 0))
	times, err := s.timeLetter(l, keys)
	must(err)
	compare("keystroke while Roslyn is busy", times, small, "without Roslyn", figure.Target{})

	log, err := os.ReadFile(c.log)
	must(err)
	var handler []time.Duration
	for _, match := range handlerTime.FindAllStringSubmatch(string(log), -1) {
		took, err := time.ParseDuration(strings.Trim(match[1], `"`))
		must(err)
		handler = append(handler, took)
	}
	fmt.Printf("key handler while Roslyn is busy: %s\n", spread(handler))
	figure.Limit("key handler while Roslyn is busy, p99", "ms", percentile(handler, 99), 2)
	time.Sleep(comesToRest)
	figure.Limit("idle cockpit with Roslyn", "% of a core", load(idleFor), 2)
	figure.Limit("its windows' memory", "MB", figure.Resident(c.Pid()), 250)
}
