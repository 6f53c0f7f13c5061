package proc_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// double answers on its console. It opens that by name, because Wine gives the child of a pseudo-console no standard handles.
func double() {
	in, _ := os.OpenFile("CONIN$", os.O_RDWR, 0)
	out, _ := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	var number int
	_, _ = fmt.Fscan(in, &number)
	_, _ = fmt.Fprintln(out, 2*number)
	os.Exit(7)
}

func TestWindowsPseudoConsoleCarriesKeysOutputAndTheExitCode(t *testing.T) {
	terminal, err := proc.StartInTerminal(playing("doubler"), 80, 24)
	rig.Must(t, err)
	defer terminal.Close()
	terminal.Resize(100, 30)
	_, err = io.WriteString(terminal, "1234\r")
	rig.Must(t, err)
	output, _ := io.ReadAll(terminal) // the end is a broken pipe
	if code := terminal.ExitCode(); code != 7 || !strings.Contains(string(output), "2468") {
		t.Errorf("the exit code is %d, and the output %q", code, output)
	}
}
