//go:build linux

// Command maps measures panning the EFB in a real window. It gives the page a
// generated solution, so no Roslyn server competes for the processor.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/graphtest"
	"flightdeck/mfd"
	"flightdeck/mfd/efbview"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui/graphview"
	"flightdeck/ui/shell"
)

const (
	frames = 240
	// sweep is how many frames pan one way, at 80 pixels each, before turning back.
	sweep = 12
	// zoomSteps is how many steps lead from the least zoom to about the natural size.
	zoomSteps = 2
	// settling is long enough for a layout and its first tiles.
	settling = 3 * time.Second
)

// prepare gives the workspace a large map, as if its last run had cached one, and a profile that lets no node show.
func prepare(dir string) error {
	root := store.Resolve(dir)
	cached, err := json.Marshal(map[string]any{"map": graphtest.Solution(1, 20, 2100)})
	const blank = "[[agent.roslyn_mcp.profiles]]\nid = 'Blank'\npreset = 'structure'\nincluded_kinds = ['call']\n"
	return errors.Join(err,
		store.Write(filepath.Join(store.WorkspaceCacheDir(root), "structure.json"), cached),
		store.Write(settings.WorkspaceFile(root), []byte(blank)))
}

func main() {
	if err := prepare(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	c, err := cockpit.Open(cockpit.Options{Path: os.Args[1], GUI: true})
	if err != nil {
		log.Fatal(err)
	}
	app.SetMetadata(fyne.AppMetadata{Migrations: map[string]bool{"fyneDo": true}})
	windows := shell.ShowWindows(app.NewWithID("dev.flightdeck.bench"), c.Host, c.Preferences,
		pfd.New(func(w *pfd.Window) { documentsview.Add(w, c.Documents, c.Preferences) }),
		mfd.New(func(w *mfd.Window) { efbview.Add(w, c.EFB, c.Modes, c.Analysis, c.Documents, c.Coverage) }))
	go func() {
		measure(c, windows.Commands)
		c.Close()
		os.Exit(0)
	}()
	windows.Run(context.Background(), func(string) {})
}

func measure(c *cockpit.Cockpit, commands *shell.Commands) {
	run := func(ids ...string) {
		for _, id := range ids {
			fyne.DoAndWait(func() { commands.Run(id) })
		}
		time.Sleep(settling)
	}
	useProfile := func(id string) {
		if err := c.Modes.PinProfile(id, "mfd"); err != nil {
			log.Fatal(err)
		}
	}
	view := c.EFB.Get()
	if view.Solution == nil {
		log.Fatal("the EFB has not restored the prepared map")
	}
	useProfile("Blank") // the empty frame has the same side panel
	run("view.efb")
	empty, emptyCost := pan(commands)
	report := func(name string) {
		frame, cost := pan(commands)
		figure.Print("a frame of panning "+name, "ms", frame, "empty frame", empty, figure.AtMost(2))
		fmt.Printf("panning %s takes %.1f ms of processor time a frame; an empty one %.1f ms\n", name, cost, emptyCost)
	}

	useProfile("auto")
	run()
	run("efb.open_all")
	report("2,000 nodes, at the least zoom")
	run(strings.Fields(strings.Repeat("efb.zoom_in ", zoomSteps))...)
	report("2,000 nodes, at their natural size")
	figure.Limit("the windows' memory with them open", "MB", figure.Resident(os.Getpid()), 250)

	began := time.Now()
	options := layout.Options{Open: c.EFB.Layout.Get().Open, Levels: graph.Levels(), MaxNodes: view.Profile.MaxNodes}
	nodes := len(layout.Solution(view.Solution, graphview.Font(), options).Shown.Nodes)
	fmt.Printf("laying out %d nodes afresh: %.1f ms\n", nodes, time.Since(began).Seconds()*1000)
}

// pan pans once in each frame. It returns the milliseconds that one frame took, both by the clock and in processor time
// on all threads.
func pan(commands *shell.Commands) (elapsed, cost float64) {
	done, frame, began, used := make(chan struct{}), 0, time.Now(), processorTime()
	animation := fyne.NewAnimation(time.Hour, func(float32) {
		commands.Run([]string{"efb.right_pan", "efb.left_pan"}[(frame+sweep/2)/sweep%2])
		frame++
		if frame == frames {
			close(done)
		}
	})
	fyne.Do(animation.Start)
	<-done
	took, spent := time.Since(began), processorTime()-used
	fyne.DoAndWait(animation.Stop)
	return took.Seconds() * 1000 / frames, spent.Seconds() * 1000 / frames
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
