package proc_test

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

func TestAPseudoConsoleCarriesKeysOutputAndTheExitCode(t *testing.T) {
	terminal, err := proc.StartInTerminal(exec.Command("cmd.exe"), 80, 24)
	rig.Must(t, err)
	defer terminal.Close()
	terminal.Resize(100, 30)
	_, err = io.WriteString(terminal, "set /a 1234*2\rexit 7\r")
	rig.Must(t, err)
	output, _ := io.ReadAll(terminal) // the end is a broken pipe
	if code := terminal.ExitCode(); code != 7 || !strings.Contains(string(output), "2468") {
		t.Errorf("the exit code is %d, and the output %q", code, output)
	}
}
