package cockpit_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

func spares() []*proc.Process {
	return slices.DeleteFunc(proc.Children(), func(child *proc.Process) bool {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child.Pid()))
		return !strings.Contains(string(command), "--spare")
	})
}

func TestALaunchTakesTheAdapterThatIsReady(t *testing.T) {
	rig.Slow(t)
	c, sample := openSample(t, false)
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("values"))
	launchScene(t, c, sample, "values") // this compiles the adapter if need be
	for _, killed := range []bool{false, true} {
		c.Debug.Main().Stop()
		rig.Eventually(t, "an adapter to be ready", func() bool { return c.Debug.AdaptersReady() == 1 })
		spare := spares()[0]
		if killed {
			spare.Kill()
		}
		launchScene(t, c, sample, "values")
		program, _ := proc.Identify(awaitPause(t, c.Debug.Main(), sample.Line("values")).Pid)
		if used := slices.Contains(proc.Descendants(spare.Pid()), program); used == killed {
			t.Errorf("the spare was killed: %v; it runs the program: %v", killed, used)
		}
	}

	c.Debug.Main().Stop()
	life, end := context.WithCancel(t.Context())
	c.Debug.ExpectLaunches(life, 2, func() bool { return false })
	rig.Eventually(t, "adapters for an app host's projects", func() bool { return c.Debug.AdaptersReady() >= 2 })
	end()
	rig.Eventually(t, "a spare to replace those that were not taken", func() bool {
		return c.Debug.AdaptersReady() == 1 && len(spares()) == 1
	})
}
