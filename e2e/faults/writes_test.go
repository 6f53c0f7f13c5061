//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// repeat makes calls in a loop until one fails, and counts the rounds that were answered.
func (c *cockpit) repeat(ctx context.Context, rounds *atomic.Int64, calls func(round int64) []mcp.CallToolParams) {
	for {
		for _, call := range calls(rounds.Load()) {
			if result, err := c.CallTool(ctx, &call); err != nil {
				return
			} else if result.IsError {
				c.t.Errorf("%s failed: %v", call.Name, result.StructuredContent)
				return
			}
		}
		rounds.Add(1)
	}
}

func TestFlightdeckIsKilledDuringEachKindOfWrite(t *testing.T) {
	t.Parallel()
	const kills = 12
	dir, random, tail := workspace(t), moments(t), strings.Repeat("a line that must survive\n", 20_000)
	rig.Write(t, filepath.Join(dir, "long.txt"), tail)
	var saves, hypotheses, switches, toggles atomic.Int64
	for range kills {
		c := open(t, dir, options{})
		text := rig.Read(t, c.path("long.txt"))
		if lines, whole := strings.CutSuffix(text, tail); !whole || lines != strings.Repeat("saved\n", len(lines)/6) ||
			int64(len(lines)/6) < saves.Load() {
			t.Fatalf("after %d saves the file has %d bytes", saves.Load(), len(text))
		}
		if kept := c.Call("list_hypotheses", nil).List("data.hypotheses"); int64(len(kept)) < hypotheses.Load() {
			t.Fatalf("%d of %d hypotheses are left", len(kept), hypotheses.Load())
		}
		c.Call("list_launch_profiles", nil).Expect(t, "data.problems", "[]", "data.profiles.1.id", "spin")
		c.Call("get_cockpit_state", nil).Expect(t, "data.alerts", "[]")

		var writers sync.WaitGroup
		before := saves.Load()
		for rounds, calls := range map[*atomic.Int64]func(int64) []mcp.CallToolParams{
			&saves: func(int64) []mcp.CallToolParams {
				return []mcp.CallToolParams{
					{Name: "apply_edit", Arguments: args{"file": "long.txt", "line": 1, "column": 1, "text": "saved\n"}},
					{Name: "save_file", Arguments: args{"file": "long.txt"}},
				}
			},
			&hypotheses: func(n int64) []mcp.CallToolParams {
				return []mcp.CallToolParams{{Name: "add_hypothesis", Arguments: args{"text": fmt.Sprint("guess ", n)}}}
			},
			&switches: func(n int64) []mcp.CallToolParams {
				return []mcp.CallToolParams{{Name: "set_launch_profile",
					Arguments: args{"profile_name": []string{"once", "spin"}[n%2]}}}
			},
			&toggles: func(n int64) []mcp.CallToolParams {
				return []mcp.CallToolParams{{Name: "add_breakpoint",
					Arguments: args{"file": "App/Program.cs", "line": 4, "condition": fmt.Sprint("i == ", n)}}}
			},
		} {
			writers.Go(func() { c.repeat(t.Context(), rounds, calls) })
		}
		rig.Eventually(t, "the writing to be under way", func() bool { return saves.Load() > before || t.Failed() })
		drift(random, 50*time.Millisecond)
		tree := proc.Descendants(c.process.Pid())
		signal(t, c.process.Pid(), syscall.SIGKILL)
		writers.Wait()
		awaitEnd(t, "every process", tree...)
	}
}

// refusesWrites checks that each kind of write says why it failed and changes nothing, and that it works again once the
// fault is mended.
func refusesWrites(t *testing.T, c *cockpit, cause string, spoil, mend func()) {
	const profiles, hypotheses = ".cascade-ide/launch-profiles.toml", ".cascade-ide/debug-hypotheses.json"
	c.Call("set_launch_profile", args{"profile_name": "spin"})
	c.Call("add_hypothesis", args{"text": "the first"})
	const notes = "App/Notes.cs"
	c.draft("Unsaved")
	// Otherwise Roslyn would start during the fault, and raise an alert of its own.
	c.awaitType("Unsaved")
	contents := func() string {
		return rig.Read(t, c.path(profiles)) + rig.Read(t, c.path(hypotheses)) + rig.Read(t, c.path(notes))
	}
	before := contents()
	writes := map[string]args{"set_launch_profile": {"profile_name": "once"}, "add_hypothesis": {"text": "the second"},
		"save_file": {"file": notes}}
	spoil()
	for tool, arguments := range writes {
		if result := c.Try(tool, arguments); !result.Failed || !strings.Contains(result.Text("error"), cause) {
			t.Errorf("%s gave %s", tool, result)
		}
	}
	c.awaitAlert("Your changes are still in the editor")
	if drafts, _ := filepath.Glob(c.path("*/.flightdeck-*")); contents() != before || len(drafts) > 0 {
		t.Fatalf("the files changed, or drafts stayed: %q", drafts)
	}
	mend()
	for tool, arguments := range writes {
		c.Call(tool, arguments)
	}
	c.Call("get_cockpit_state", nil).Expect(t, "data.alerts", "[]", "data.launch_profile", "once")
	if now := contents(); !strings.Contains(now, "the first") || !strings.Contains(now, "the second") ||
		!strings.Contains(now, "class Unsaved") {
		t.Fatalf("the files hold %s", now)
	}
	c.quit()
}

// A limit on the size of files fails a write half way, as a full disk does.
func TestAFullDisk(t *testing.T) {
	t.Parallel()
	c := open(t, workspace(t), options{})
	limit := func(bytes uint64) func() {
		return func() {
			rig.Must(t, unix.Prlimit(c.process.Pid(), unix.RLIMIT_FSIZE,
				&unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
		}
	}
	refusesWrites(t, c, "too large", limit(8), limit(unix.RLIM_INFINITY))
}

func TestAReadOnlyWorkspace(t *testing.T) {
	t.Parallel()
	c := open(t, workspace(t), options{restrict: func() error {
		if os.Geteuid() != 0 {
			return nil
		}
		// So that file permissions apply to root too.
		return unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0)
	}})
	permit := func(mode os.FileMode) func() {
		return func() {
			for _, folder := range []string{".", "App", ".cascade-ide"} {
				rig.Must(t, os.Chmod(c.path(folder), mode))
			}
		}
	}
	refusesWrites(t, c, "permission denied", permit(0o555), permit(0o755))
}

// Each cockpit has its own runtime folder, as in a container, so the two cannot find each other.
func TestTwoCockpitsOnOneWorkspace(t *testing.T) {
	t.Parallel()
	const each = 15
	dir := workspace(t)
	pair := []*cockpit{open(t, dir, options{}), open(t, dir, options{env: []string{"XDG_RUNTIME_DIR=" + t.TempDir()}})}
	var writers sync.WaitGroup
	for i, c := range pair {
		c.draft(fmt.Sprint("Of", i))
		writers.Go(func() {
			for n := range each {
				_, _ = c.CallTool(t.Context(),
					&mcp.CallToolParams{Name: "add_hypothesis", Arguments: args{"text": fmt.Sprint(i, " guesses ", n)}})
			}
		})
	}
	writers.Wait()
	pair[0].Call("save_file", args{"file": "App/Notes.cs"})
	pair[1].Refused("save_conflict", "save_file", args{"file": "App/Notes.cs"})
	pair[1].awaitAlert("choose which to keep")
	for _, c := range pair {
		rig.Eventually(t, "every hypothesis", func() bool {
			return len(c.Call("list_hypotheses", nil).List("data.hypotheses")) == 2*each
		})
		c.quit()
	}
}
