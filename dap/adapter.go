package dap

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/proc"
)

const (
	// exitGrace is how long an adapter may take to exit by itself after its input has closed.
	exitGrace = 500 * time.Millisecond
	// stderrTailBytes is enough of an adapter's standard error to show why the adapter died.
	stderrTailBytes = 2000
)

// Adapter is a debug adapter process that speaks on its standard input and output. An adapter that listens on a socket
// needs no Adapter, because a Session accepts any connection.
type Adapter struct {
	io.Reader
	io.Writer
	process *proc.Process
	stderr  *tail
	close   func()
}

// Spawn starts an adapter.
func Spawn(cmd *exec.Cmd) (*Adapter, error) {
	stderr := &tail{}
	cmd.Stderr = stderr
	process, stdin, stdout, err := proc.Pipes(cmd)
	if err != nil {
		return nil, err
	}
	return &Adapter{stdout, stdin, process, stderr, sync.OnceFunc(func() {
		_ = stdin.Close()
		select {
		case <-process.Done():
		case <-time.After(exitGrace): // netcoredbg keeps running after disconnect
			process.Kill()
		}
		_ = stdout.Close()
	})}, nil
}

// SpawnSpare starts an adapter that prepares itself and then sends one event, and returns once that event has come.
func SpawnSpare(ctx context.Context, cmd *exec.Cmd) (*Adapter, error) {
	adapter, err := Spawn(cmd)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, adapter.process.Kill)()
	// The adapter sends nothing more until it is asked, so this temporary buffer cannot swallow any of the session's messages.
	if _, err := readMessage(bufio.NewReader(adapter)); err != nil {
		_ = adapter.Close()
		return nil, err
	}
	return adapter, nil
}

// AfterClose has Close call cleanUp once the adapter has ended. Call it before the adapter is used.
func (a *Adapter) AfterClose(cleanUp func()) {
	end := a.close
	a.close = sync.OnceFunc(func() {
		end()
		cleanUp()
	})
}

// Alive reports whether the adapter's process is still running.
func (a *Adapter) Alive() bool {
	select {
	case <-a.process.Done():
		return false
	default:
		return true
	}
}

// Pid is the adapter's process id.
func (a *Adapter) Pid() int { return a.process.Pid() }

// Close ends the adapter and every process that it started, and waits until they have ended.
func (a *Adapter) Close() error {
	a.close()
	return nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-stderrTailBytes):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.data), ""))
}
