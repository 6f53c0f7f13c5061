//go:build linux

package faults

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

func TestRoslynIsKilledOrFrozen(t *testing.T) {
	t.Parallel()
	c, random := open(t, workspace(t), options{}), moments(t)
	for i, fault := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		before, during := fmt.Sprint("Before", i), fmt.Sprint("During", i)
		c.draft(before)
		c.awaitType(before)
		server := c.child("RoslynServer.dll")
		c.draft(during)
		drift(random, 300*time.Millisecond)
		signal(t, server.Pid, fault)
		awaitEnd(t, "the lost server", server)
		c.awaitAlert("Roslyn server stopped or hung")
		c.awaitType(during)
	}
	c.Call("get_cockpit_state", nil).Expect(t, "data.unsaved", `["App/Notes.cs"]`)
	c.quit()
}

func TestABuildAdapterOrProgramIsKilledOrFrozen(t *testing.T) {
	t.Parallel()
	c, random := open(t, workspace(t), options{}), moments(t)

	launch := func() <-chan string {
		answer := make(chan string, 1)
		go func() {
			result, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "debug_launch"})
			answer <- fmt.Sprint(result, err)
		}()
		return answer
	}
	t.Log("a frozen build is called off")
	answer, build := launch(), c.child("Flightdeck.BuildHost.dll")
	signal(t, build.Pid, syscall.SIGSTOP)
	c.Call("stop_debug", nil)
	if text := <-answer; !strings.Contains(text, "cancelled") {
		t.Fatalf("the launch answered %s", text)
	}
	awaitEnd(t, "the frozen build", build)

	t.Log("a killed build starts nothing")
	answer, build = launch(), c.child("Flightdeck.BuildHost.dll")
	drift(random, 300*time.Millisecond)
	signal(t, build.Pid, syscall.SIGKILL)
	if text := <-answer; !strings.Contains(text, "build_failed") {
		t.Fatalf("the launch answered %s", text)
	}
	c.awaitAlert("killed")
	c.debugs()

	for _, fault := range []struct {
		victim string
		signal syscall.Signal
		alert  string
	}{
		{"adapter", syscall.SIGSTOP, ""},
		{"program", syscall.SIGSTOP, ""},
		{"adapter", syscall.SIGKILL, "debug adapter ended unexpectedly"},
		{"program", syscall.SIGKILL, "was killed"},
	} {
		t.Logf("the %s gets %v", fault.victim, fault.signal)
		c.Call("debug_launch", args{"profile_name": "spin"})
		pid := rig.Await(t, "the program's id", func() (int, bool) {
			pid := c.Call("get_debug_state", nil).Int("data.processId")
			return pid, pid != 0
		})
		program, _ := proc.Identify(pid)
		adapters := c.children("Flightdeck.Adapter.dll") // one of them may be waiting for the next launch
		inUse := slices.IndexFunc(adapters, func(adapter proc.Identity) bool {
			return slices.Contains(proc.Descendants(adapter.Pid), program)
		})
		victims := map[string]proc.Identity{"adapter": adapters[inUse], "program": program}
		if random.IntN(2) == 0 {
			c.Call("pause_execution", nil)
		}
		drift(random, 100*time.Millisecond)
		signal(t, victims[fault.victim].Pid, fault.signal)
		if fault.alert == "" {
			c.Call("stop_debug", nil)
		} else {
			c.awaitAlert(fault.alert)
		}
		awaitEnd(t, "the adapter and the program", victims["adapter"], program)
	}
	c.debugs()
	c.quit()
}

func TestAnAgentIsFrozenAndKilled(t *testing.T) {
	t.Parallel()
	dir := rig.Dir(t, map[string]string{"big.txt": strings.Repeat("line\n", 100)})
	host := open(t, dir, options{})
	guest := open(t, dir, options{})
	rig.Must(t, guest.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "debug://breakpoints"}))
	guest.Call("apply_edit", args{"file": "big.txt", "line": 1, "column": 1, "text": "the guest's "})
	signal(t, guest.process.Pid(), syscall.SIGSTOP)
	host.Call("get_cockpit_state", nil).Expect(t, "data.unsaved", `["big.txt"]`)
	guest.process.Kill()
	// An agent's ownership ends with its connection.
	rig.Eventually(t, "the other agent to be let in", func() bool {
		return !host.Try("save_file", args{"file": "big.txt"}).Failed
	})
	if saved := rig.Read(t, host.path("big.txt")); !strings.HasPrefix(saved, "the guest's line") {
		t.Fatalf("the file starts %.20q", saved)
	}
	host.quit()
}
