//go:build unix

package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// tree is a process group, or a lone process when it shares our terminal.
type tree = *group

type group struct {
	mu     sync.Mutex
	pid    int
	target int // what kill(2) takes: negative for a group
	// strays are descendants that were seen outside the group. Once their parent has exited, only this list links them to
	// the tree.
	strays   []Identity
	released bool
}

func startTree(cmd *exec.Cmd, foreground bool) (tree, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = !foreground && !cmd.SysProcAttr.Setsid
	if err := guard.ensure(); err != nil {
		return nil, err
	}
	told := guard.expect(cmd)
	defer told()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &group{pid: cmd.Process.Pid, target: -cmd.Process.Pid}
	if foreground {
		g.target = g.pid
	}
	guard.watch(g.target)
	return g, nil
}

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT) // a frozen process cannot act on the request
}

func (g *group) kill() { g.signal(syscall.SIGKILL) }

func (g *group) signal(sig syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.released {
		return
	}
	g.strays = append(g.strays, Descendants(g.pid)...)
	_ = syscall.Kill(g.target, sig)
	if sig == syscall.SIGKILL {
		g.killStrays()
	}
}

func (g *group) killStrays() {
	for _, stray := range g.strays {
		stray.Kill()
	}
	g.strays = nil
}

// release ends the processes that the child left behind, after the child has been reaped. A group's id is not reused
// while the group has members, so this cannot kill an unrelated process.
func (g *group) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.released = true
	if g.target < 0 {
		_ = syscall.Kill(g.target, syscall.SIGKILL)
	}
	g.killStrays()
	guard.forget(g.target)
}

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func exitCode(state *os.ProcessState) int {
	const signalled = 128
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return state.ExitCode()
}

// quietPipe makes a pipe that is not registered with Go's poller, because every write would otherwise wake the poller.
func quietPipe() (read, write *os.File, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}
