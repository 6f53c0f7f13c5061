//go:build linux

package faults

import (
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// filler is an endless line.
type filler struct{}

func (filler) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestGarbageIsRefusedWithinAMemoryCap(t *testing.T) {
	t.Parallel()
	const flood, capKB = 400 << 20, 200 << 10
	dir := workspace(t)
	// Otherwise the memory of the compiler would be counted.
	rig.Must(t, exec.Command(rig.Program(), "setup", "--quiet").Run())
	for _, c := range []struct{ command, start, refusal string }{
		{"dap", "", "header has no end"},
		{"dap", "Content-Length: 2000000000\r\n\r\n", "no usable Content-Length"},
		{"dap", "Content-Length: -5\r\n\r\n", "no usable Content-Length"},
		{"mcp", `{"jsonrpc":"2.0","id":1,"method":"`, "at most"},
		{"roslyn-mcp", `{"jsonrpc":"2.0","id":1,"method":"`, "at most"},
	} {
		var said strings.Builder
		cmd := exec.Command(rig.Program(), c.command, "-w", dir)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = io.MultiReader(strings.NewReader(c.start), io.LimitReader(filler{}, flood)),
			&said, &said
		_ = proc.Run(t.Context(), cmd)
		if peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; peak > capKB ||
			!strings.Contains(said.String(), c.refusal) {
			t.Errorf("%s, given %q and then a flood, took %d MB and said %.300q", c.command, c.start, peak>>10, &said)
		}
	}
}
