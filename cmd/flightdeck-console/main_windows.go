// Flightdeck-console is flightdeck.com, which a Windows shell finds before flightdeck.exe. The executable is linked
// without a console, so that the desktop opens none for it, and a shell does not wait for such a program. This one runs
// the executable beside it, and waits.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"flightdeck/internal/proc"
)

func main() {
	leaveConsole := proc.JoinConsole()
	status, err := run()
	leaveConsole()
	if err != nil {
		fmt.Fprintln(os.Stderr, "flightdeck:", err)
	}
	os.Exit(status)
}

func run() (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the executable gets Ctrl+C too, and decides when to end
	cmd := exec.Command(strings.TrimSuffix(self, filepath.Ext(self))+".exe", os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	program, err := proc.StartAlone(cmd)
	if err != nil {
		return 1, err
	}
	return program.ExitCode(), nil
}
