//go:build unix

package roslyn_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

// newServer waits for a server's process that is not among known.
func newServer(t *testing.T, known []*proc.Process) *proc.Process {
	return rig.Await(t, "a new server", func() (*proc.Process, bool) {
		for _, child := range proc.Children() {
			if !slices.Contains(known, child) && strings.HasSuffix(child.Args()[1], "RoslynServer.dll") {
				return child, true
			}
		}
		return nil, false
	})
}

func TestLostServerComesBackWithUnsavedBuffers(t *testing.T) {
	rig.Slow(t)
	others := proc.Children()
	root := rig.Dir(t, map[string]string{"nuget.config": noFeeds, "Lib/Lib.csproj": library, "Lib/A.cs": "class A { }"})
	w := open(t, root, roslyn.Options{Patience: 3 * time.Second})
	w.await(roslyn.Ready)
	for name, signal := range map[string]syscall.Signal{"Died": syscall.SIGKILL, "Hung": syscall.SIGSTOP} {
		server, seen := newServer(t, others), len(w.history())
		rig.Must(t, syscall.Kill(server.Pid(), signal))
		// The text is more than a pipe holds, so that the request is stuck in its write.
		w.set("Lib/A.cs", fmt.Sprintf("class %s { } //%s", name, strings.Repeat("x", 1<<18)))
		same(t, w.types(), name)
		<-server.Done()
		if w.await(roslyn.Ready).Restarting ||
			!slices.ContainsFunc(w.history()[seen:], func(s roslyn.Status) bool { return s.Restarting }) {
			t.Errorf("%s: the statuses were %v", name, w.history()[seen:])
		}
	}

	rig.Eventually(t, "a server that keeps dying to be given up", func() bool {
		for _, child := range proc.Children() {
			if !slices.Contains(others, child) {
				child.Kill()
			}
		}
		return slices.ContainsFunc(w.history(), func(s roslyn.Status) bool { return s.State == roslyn.Failed })
	})
	_, err := w.Structure(t.Context())
	holds(t, fmt.Sprint(err), "keeps stopping")
	w.Restart()
	must(w.Structure(t.Context()))
}
