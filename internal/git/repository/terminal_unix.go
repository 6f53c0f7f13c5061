//go:build unix

package repository

import (
	"os/exec"
	"syscall"
)

// leaveTerminal keeps a hook, ssh or gpg from waiting for an answer on the terminal that Flightdeck was started from.
func leaveTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
