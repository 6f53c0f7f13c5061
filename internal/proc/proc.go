// Package proc starts child processes so that none outlives Flightdeck.
//
// Each child leads its own tree. One goroutine per child waits for it and then
// ends whatever it left behind. A guard outside this process (a watchdog on
// Unix, a job object on Windows) ends the trees if Flightdeck itself is killed.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"
)

// pipeGrace bounds how long Wait keeps copying output after the child has
// ended, because a descendant may hold the pipes open for ever.
const pipeGrace = 2 * time.Second

// Process is a running child and its descendants.
type Process struct {
	cmd  *exec.Cmd
	tree tree
	done chan struct{}
	err  error
}

var (
	liveMu sync.Mutex
	live   = map[*Process]struct{}{}
)

// Start starts cmd. Do not call cmd.Wait. Pipes from cmd.StdoutPipe close as
// soon as the child ends; use Pipes to read a child's output to the end.
func Start(cmd *exec.Cmd) (*Process, error) { return start(cmd, false, func() {}) }

// StartForeground starts cmd in this process's own group, so that it can read
// the terminal and receives Ctrl+C from it.
func StartForeground(cmd *exec.Cmd) (*Process, error) { return start(cmd, true, func() {}) }

// start starts cmd. It calls linger after the child has ended, before the processes that the child left behind are killed.
func start(cmd *exec.Cmd, foreground bool, linger func()) (*Process, error) {
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = pipeGrace
	}
	t, err := startTree(cmd, foreground)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	return track(cmd, t, linger), nil
}

// track waits in the background for a child that has been started.
func track(cmd *exec.Cmd, t tree, linger func()) *Process {
	p := &Process{cmd: cmd, tree: t, done: make(chan struct{})}
	liveMu.Lock()
	live[p] = struct{}{}
	liveMu.Unlock()
	go p.reap(linger)
	return p
}

func (p *Process) reap(linger func()) {
	p.err = p.cmd.Wait()
	if errors.Is(p.err, exec.ErrWaitDelay) {
		p.err = nil
	}
	linger()
	p.tree.release()
	liveMu.Lock()
	delete(live, p)
	liveMu.Unlock()
	close(p.done)
}

// Run starts cmd and waits for it. Cancelling ctx kills its tree.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Kill()
		return ctx.Err()
	}
}

// Detach starts a program that is meant to outlive Flightdeck, such as a browser.
func Detach(cmd *exec.Cmd) error {
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// Children lists the processes started here that are still running.
func Children() []*Process {
	liveMu.Lock()
	defer liveMu.Unlock()
	all := make([]*Process, 0, len(live))
	for p := range live {
		all = append(all, p)
	}
	return all
}

// Pid is the child's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Args is the child's command line.
func (p *Process) Args() []string { return p.cmd.Args }

// Done is closed once the child has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the child has ended, and returns what exec.Cmd.Wait did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// ExitCode waits for the child and gives its status as a shell would: 128 plus
// the signal's number if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.done
	return exitCode(p.cmd.ProcessState)
}

// Stop asks the tree to end, kills it after grace, and waits for the child.
func (p *Process) Stop(grace time.Duration) {
	p.tree.terminate()
	timer := time.NewTimer(grace)
	defer timer.Stop()
	select {
	case <-p.done:
	case <-timer.C:
		p.Kill()
	}
}

// Kill ends the tree at once and waits for the child.
func (p *Process) Kill() {
	p.tree.kill()
	<-p.done
}
