package repository

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// leaveTerminal gives git a hidden console of its own, so that nothing asks a question in the shell that started Flightdeck.
func leaveTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// giveWay has nothing to do on Windows, which favours the window in front by itself.
func giveWay(int) {}
