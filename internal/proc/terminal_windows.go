package proc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"
)

// Terminal is a child that has a pseudo-console. Whatever the child starts ends with it.
type Terminal struct {
	*Process
	console *conpty.ConPty

	mu     sync.Mutex
	closed bool
}

// StartInTerminal starts cmd in a new terminal. Read the terminal to its end, and then close it.
func StartInTerminal(cmd *exec.Cmd, columns, rows int) (*Terminal, error) {
	console, err := conpty.New(columns, rows, 0)
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	t := &Terminal{console: console}
	j, err := t.spawn(cmd)
	if err != nil {
		t.Close()
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	t.Process = track(cmd, j, t.Close) // a pseudo-console's output has no end until it is closed
	return t, nil
}

// spawn does the work of cmd.Start, which cannot give a child a pseudo-console.
func (t *Terminal) spawn(cmd *exec.Cmd) (*job, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	prepare(cmd)
	pid, process, err := t.console.Spawn(cmd.Path, cmd.Args, &syscall.ProcAttr{Dir: cmd.Dir, Env: cmd.Environ(), Sys: cmd.SysProcAttr})
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(process)) }()
	j := &job{pid: uint32(pid)}
	var findErr error
	cmd.Process, findErr = os.FindProcess(pid)
	j.handle, err = newJob(0)
	if err := cmp.Or(findErr, err, j.adopt()); err != nil {
		_ = windows.TerminateProcess(windows.Handle(process), 1)
		j.release()
		return nil, err
	}
	return j, nil
}

// Read reads what the child prints. It fails at the end.
func (t *Terminal) Read(output []byte) (int, error) { return t.console.Read(output) }

// Write types keys for the child.
func (t *Terminal) Write(keys []byte) (int, error) {
	select {
	case <-t.done:
		return 0, os.ErrClosed
	default:
		return t.console.Write(keys)
	}
}

// Resize tells the child of a new size.
func (t *Terminal) Resize(columns, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		_ = t.console.Resize(columns, rows)
	}
}

// HangUp ends the child and its tree, and waits for it.
func (t *Terminal) HangUp() { t.Kill() }

// Close frees the terminal. It waits for the last output to be read.
func (t *Terminal) Close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	_ = t.console.Close()
}
