//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	model "flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/figure"
)

const (
	serviceCount   = 20
	linesPerSecond = 100_000
)

// actAsService runs when this program is started as a service. The service either floods its output, or is a server
// that notes when it became ready.
func actAsService(role string) {
	if role == "flood" {
		flood()
	}
	time.Sleep(100*time.Millisecond + time.Duration(os.Getpid()%20)*time.Millisecond) // out of step with any polling
	write(role, strconv.FormatInt(time.Now().UnixNano(), 10))
	fmt.Println("\x1b[32mready\x1b[0m")
	if port := os.Getenv("PORT"); port != "" {
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		must(err)
		defer func() { _ = listener.Close() }()
	}
	time.Sleep(time.Hour)
}

// flood writes each line by itself, as a logger does, and notes how many it has written.
func flood() {
	start, noted := time.Now(), 0
	for line := 0; ; time.Sleep(2 * time.Millisecond) {
		for due := int(time.Since(start).Seconds() * linesPerSecond); line < due; line++ {
			fmt.Printf("\x1b[32minfo\x1b[0m GET /orders/%d answered 200 in 3 ms for the customer with number %d\n",
				line, line*7)
		}
		if line-noted > linesPerSecond {
			noted = line
			write("rate", fmt.Sprint(float64(line)/time.Since(start).Seconds()))
		}
	}
}

func servicesWorkspace() string {
	self, err := os.Executable()
	must(err)
	dir, names := newFolder(), []string{"flood"}
	for i := 1; i < serviceCount; i++ {
		names = append(names, fmt.Sprint("service", i))
	}
	var configurations []any
	for _, name := range names {
		configurations = append(configurations,
			map[string]any{"name": name, "type": "plain", "program": self, "args": []string{"-service", name}})
	}
	launch, err := json.Marshal(map[string]any{"configurations": configurations,
		"compounds": []any{map[string]any{"name": "All", "configurations": names}}})
	must(err)
	write(filepath.Join(dir, ".vscode", "launch.json"), string(launch))
	return dir
}

func numberIn(file string) float64 {
	text, _ := os.ReadFile(file)
	number, _ := strconv.ParseFloat(string(text), 64)
	return number
}

// measureServices types in the PFD while the MFD, on a second monitor, shows the merged log.
func measureServices(s *screen) {
	// A key waits for a varying part of a frame, so the median of fewer keys swings by half.
	const keys, warmUp, watched = 200, 6 * time.Second, 5 * time.Second
	dir := servicesWorkspace()
	write(filepath.Join(dir, "Small.txt"), source(200))
	c := openCockpit(dir, "Small.txt", "3", "--trust")
	xdotool("key", "End", "space", "ctrl+shift+p")
	xdotool("type", "Services Page")
	xdotool("key", "Return")
	time.Sleep(settle)
	must(maximise("PFD"))
	awaitQuiet(settle)
	idle, err := s.latencies(keys)
	must(err)

	xdotool("key", "ctrl+alt+r")
	must(await("the services", func() bool {
		return numberIn(filepath.Join(dir, "rate")) > 0 &&
			numberIn(filepath.Join(dir, fmt.Sprint("service", serviceCount-1))) > 0
	}))
	time.Sleep(warmUp)
	before := figure.Resident(c.Pid())
	busy, err := s.latencies(len(idle))
	must(err)
	ticks := func() float64 { return statOf(c.Pid(), userField) + statOf(c.Pid(), systemField) }
	used := ticks()
	time.Sleep(watched)
	fmt.Printf("the cockpit uses %.0f%% of a core while the flood's log shows\n", (ticks()-used)/watched.Seconds())
	compare("keystroke with 20 services up, one flooding", busy, idle, "idle", figure.AtMost(1.5))
	figure.Print("the same, p95", "ms", percentile(busy, 95), "idle", percentile(idle, 95), figure.AtMost(1.5))
	figure.Print("lines that the flood got to print", "a second", numberIn(filepath.Join(dir, "rate")), "wanted",
		linesPerSecond, figure.AtLeast(0.99))
	figure.Print("memory after 3 million more of them", "MB", figure.Resident(c.Pid()), "before", before, figure.AtMost(1.1))
	c.Stop(time.Second)
	measureReadiness()
}

// measureReadiness measures, during the flood, the time from just before a service prints or listens until the cockpit
// says that the service is running.
func measureReadiness() {
	must(os.Setenv("XDG_CONFIG_HOME", newFolder()))
	ctx, dir := context.Background(), servicesWorkspace()
	c, err := model.Open(model.Options{Path: dir, Trusted: true})
	must(err)
	defer c.Close()
	must(c.Services.Start(ctx, "flood", services.StartOptions{}))
	for _, by := range []string{"pattern", "port"} {
		var times []time.Duration
		for i := 1; i < serviceCount; i++ {
			name, change := fmt.Sprint("service", i), system.Change{ReadyPattern: new("^ready$")}
			if by == "port" {
				free, err := net.Listen("tcp", "127.0.0.1:0")
				must(err)
				must(free.Close())
				change = system.Change{ReadyPattern: new(""), Host: new(free.Addr().String())}
			}
			must(c.Services.Stop(ctx, name))
			must(c.Services.Configure(ctx, name, change))
			must(c.Services.Start(ctx, name, services.StartOptions{}))
			times = append(times, time.Since(time.Unix(0, int64(numberIn(filepath.Join(dir, name))))))
		}
		figure.Limit("readiness noticed by "+by+", slowest of 19", "ms", percentile(times, 100), 100)
	}
}
