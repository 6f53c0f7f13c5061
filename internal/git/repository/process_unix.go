//go:build unix

package repository

import (
	"os/exec"
	"syscall"
)

// leaveTerminal keeps a hook, ssh or gpg from waiting for an answer on the terminal that Flightdeck was started from.
func leaveTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// giveWay lets keys come before a process, which leads its own group. Git looks at files on up to twenty threads.
func giveWay(pid int) {
	const niceness = 10
	_ = syscall.Setpriority(syscall.PRIO_PGRP, pid, niceness) // it may have ended already
}
