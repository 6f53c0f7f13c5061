package terminals

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/terminal"
)

// Terminal is one tab of the panel.
type Terminal struct {
	// Name is that of the shell or the program.
	Name string
	// Program says that F5 has started it.
	Program bool

	frame   atomic.Pointer[terminal.Frame]
	session atomic.Pointer[terminal.Session]
	ended   atomic.Bool
	folder  string
	life    context.Context
	end     context.CancelFunc
	// stirred wakes whoever watches for a question of the program.
	stirred host.Wakeup
	// answered says that a line has been entered since that watcher last looked.
	answered atomic.Bool

	mu sync.Mutex
	// early is what was typed before the process had started.
	early string
}

func (t *Terminals) newTerminal(name, folder string) *Terminal {
	one := &Terminal{Name: name, folder: folder, stirred: host.NewWakeup()}
	one.life, one.end = context.WithCancel(t.host.Context())
	one.frame.Store(&terminal.Frame{})
	return one
}

// Frame is what the terminal shows now.
func (one *Terminal) Frame() *terminal.Frame { return one.frame.Load() }

// Ended reports whether the terminal's process has ended.
func (one *Terminal) Ended() bool { return one.ended.Load() }

// Send types keys in the terminal. It never waits.
func (one *Terminal) Send(keys string) error {
	one.mu.Lock()
	defer one.mu.Unlock()
	session := one.session.Load()
	if session == nil {
		one.early += keys
		return nil
	}
	defer one.stirred.Signal()
	if strings.ContainsAny(keys, "\r\n") {
		defer one.answered.Store(true)
	}
	return session.Send(keys)
}

// start starts the terminal's process. The caller must then call await.
func (t *Terminals) start(one *Terminal, cmd *exec.Cmd, log io.Writer) (*terminal.Session, error) {
	session, err := terminal.Start(cmd, terminal.Options{
		Size: t.looks.Get().Size, Log: log, Busy: t.TypingElsewhere,
		Show: func(frame *terminal.Frame) {
			renamed := one.frame.Swap(frame).Title != frame.Title
			one.stirred.Signal()
			if renamed || t.Get().Active == one {
				t.printed.Increment()
			}
		},
	})
	if err != nil {
		return nil, err
	}
	one.mu.Lock()
	one.session.Store(session)
	t.host.Alerts.Notify(session.Send(one.early))
	one.mu.Unlock()
	t.fit(one)
	return session, nil
}

// await returns once the process has ended and its output is shown. If the terminal is closed first, it ends the process.
func (t *Terminals) await(one *Terminal, session *terminal.Session) {
	select {
	case <-session.Over():
	case <-one.life.Done():
		session.HangUp()
		<-session.Over()
	}
}

// finish says in a terminal how its process has ended, and turns off what the process may have left on.
func (t *Terminals) finish(one *Terminal, format string, args ...any) {
	one.ended.Store(true)
	one.session.Load().Change(func(screen *terminal.Screen) { screen.End(fmt.Sprintf(format, args...)) })
	t.state.Update(func(state State) State { return state })
}
