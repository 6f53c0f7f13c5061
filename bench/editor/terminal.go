//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/testkit/figure"
)

const (
	floodMegabytes = 100
	longestFlood   = 3 * time.Minute
)

// writeLog writes a tenth of the flood: lines with colours, no two the same.
func writeLog(path string) {
	var lines strings.Builder
	for line := 0; lines.Len() < floodMegabytes*1_000_000/10; line++ {
		fmt.Fprintf(&lines, "\x1b[32minfo\x1b[0m GET /orders/%d answered 200 in 3 ms for the customer with number %d\n", line, line*7)
	}
	write(path, lines.String())
}

// measureTerminal types in the editor while the terminal under it is idle, and while it prints without a pause.
func measureTerminal(s *screen) {
	const idleFor = 10 * time.Second
	dir, notes := newFolder(), newFolder()
	write(filepath.Join(dir, "Small.txt"), source(200))
	writeLog(filepath.Join(notes, "log"))
	must(os.Setenv("SHELL", "/bin/sh"))
	must(os.Setenv("NOTES", notes))
	c := openCockpit(dir, "Small.txt", "3", "--trust")
	defer c.Stop(time.Second)
	xdotool("key", "End", "space")
	awaitQuiet(settle)
	withoutTerminal := load(idleFor)

	enter := func(command string) {
		xdotool("type", command)
		xdotool("key", "Return")
	}
	// printLog prints the log some times, and gives how long that took.
	printLog := func(times int) time.Duration {
		note := filepath.Join(notes, fmt.Sprint(times))
		enter(fmt.Sprintf("for i in $(seq %d); do cat $NOTES/log; done; printf 1 >$NOTES/%[1]d", times))
		start := time.Now()
		for numberIn(note) == 0 {
			if time.Since(start) > longestFlood {
				log.Panic("gave up waiting for the output's end")
			}
			time.Sleep(10 * time.Millisecond)
		}
		return time.Since(start)
	}
	xdotool("key", "ctrl+grave")
	printLog(2)
	awaitQuiet(settle)
	before := figure.Resident(c.Pid())
	took := printLog(10)
	fmt.Printf("%d MB are printed in %.1f s\n", floodMegabytes, took.Seconds())
	awaitQuiet(settle)
	figure.Print("memory after 100 MB more in a terminal", "MB", figure.Resident(c.Pid()), "with its scrollback full", before,
		figure.AtMost(1.1))
	time.Sleep(2 * settle)
	figure.Limit("what an idle terminal adds", "% of a core", max(load(idleFor)-withoutTerminal, 0), 0.3)

	xdotool("key", "ctrl+1")
	time.Sleep(settle)
	letter, err := s.learnLetter()
	must(err)
	idle, err := s.timeLetter(letter, keysPerRun)
	must(err)
	xdotool("key", "ctrl+grave")
	enter("while cat $NOTES/log; do :; done")
	xdotool("key", "ctrl+1")
	time.Sleep(settle)
	busy, err := s.timeLetter(letter, keysPerRun)
	must(err)
	compare("keystroke beside a flooding terminal", busy, idle, "idle", figure.AtMost(1.5))

	xdotool("key", "ctrl+grave", "ctrl+c")
	start := time.Now()
	printLog(0)
	fmt.Printf("Ctrl+C and the next command take %.2f s\n", time.Since(start).Seconds())
}
