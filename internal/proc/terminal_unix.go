//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// hangUpGrace is how long a shell gets to write its history and end its jobs.
const hangUpGrace = time.Second

// Terminal is a child that has a pseudo-terminal for all three streams. The child leads a session, and the processes of
// that session end with it.
type Terminal struct {
	*Process
	master *os.File
	device string
}

// StartInTerminal starts cmd in a new terminal. Read the terminal to its end, and then close it.
func StartInTerminal(cmd *exec.Cmd, columns, rows int) (*Terminal, error) {
	opened, device, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer func() { _, _ = opened.Close(), device.Close() }()
	// A copy that does not block is served by Go's poller, so a read or a write of it can be interrupted.
	master, err := unix.FcntlInt(opened.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	_ = unix.SetNonblock(master, true)
	t := &Terminal{master: os.NewFile(uintptr(master), "terminal"), device: device.Name()}
	t.Resize(columns, rows)
	t.control(expectUTF8)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.Process, err = start(cmd, false, func() {
		killSession(cmd.Process.Pid)
		_ = t.master.SetReadDeadline(time.Now().Add(pipeGrace)) // a daemon may hold the terminal open for ever
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// killSession ends the jobs that a shell has left, each of which is a process group of its own.
func killSession(leader int) {
	for _, entry := range processTable() {
		if session, err := unix.Getsid(entry.Pid); err == nil && session == leader {
			entry.Kill()
		}
	}
}

func (t *Terminal) control(use func(master int)) {
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(func(master uintptr) { use(int(master)) })
	}
}

// Read reads what the child prints. It fails at the end.
func (t *Terminal) Read(output []byte) (int, error) { return t.master.Read(output) }

// Write types keys for the child.
func (t *Terminal) Write(keys []byte) (int, error) { return t.master.Write(keys) }

// Resize tells the child of a new size.
func (t *Terminal) Resize(columns, rows int) {
	t.control(func(master int) {
		_ = unix.IoctlSetWinsize(master, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
	})
}

// HangUp ends the child as closing a terminal's window does, and waits for it.
func (t *Terminal) HangUp() {
	t.tree.signal(syscall.SIGHUP)
	t.tree.signal(syscall.SIGCONT)
	select {
	case <-t.done:
	case <-time.After(hangUpGrace):
		t.Kill()
	}
}

// Close frees the terminal.
func (t *Terminal) Close() { _ = t.master.Close() }
