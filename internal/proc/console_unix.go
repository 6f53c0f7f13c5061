//go:build unix

package proc

import (
	"os"
	"syscall"
)

// JoinConsole has nothing to do on Unix, where a program always inherits its terminal.
func JoinConsole() (leave func()) { return func() {} }

func (*Family) askToEnd(member Identity) {
	if process, err := os.FindProcess(member.Pid); err == nil {
		if member.Alive() {
			_ = process.Signal(syscall.SIGTERM)
		}
		_ = process.Release()
	}
}
