package link

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"flightdeck/internal/agent"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
)

// maxGreeting is far more than a caller's greeting needs.
const maxGreeting = 4096

// Config is what a host is opened with.
type Config struct {
	Cockpit cockpit.Options
	Version string
	Log     *slog.Logger
	// Tools chooses what the agent of a relay finds listed.
	Tools agent.Listing
	// Choose, if set, picks a relay's workspace in place of Cockpit.Path. It is called first with no roots, and again
	// whenever the client gives its roots.
	Choose func(roots []string) (path string, err error)
}

// Host is the open cockpit of a workspace, serving agents. One goroutine
// accepts, and one serves each connection; Close ends them all.
type Host struct {
	Cockpit *cockpit.Cockpit
	// Summoned tells a window that someone tried to open its workspace again.
	Summoned *host.Event[struct{}]
	summoned host.Emitter[struct{}]

	server   *agent.Server
	listener net.Listener
	locks    []*flock.Flock
	ctx      context.Context
	cancel   context.CancelFunc
	serving  sync.WaitGroup
	close    func()
}

// newHost opens the cockpit, and takes over the locks even if it fails.
func newHost(config Config, locks ...*flock.Flock) (*Host, error) {
	h := &Host{locks: locks}
	h.Summoned = &h.summoned.Event
	c, err := cockpit.Open(config.Cockpit)
	if err != nil {
		h.unlock()
		return nil, err
	}
	h.Cockpit, h.server, h.close = c, agent.NewServer(c, config.Version, config.Log), sync.OnceFunc(h.shutDown)
	h.ctx, h.cancel = context.WithCancel(context.Background())
	config.Log.Info("cockpit open", "workspace", c.Root, "gui", c.GUI)
	return h, nil
}

func (h *Host) listen(at address) error {
	_ = os.Remove(at.socket()) // left by a host that was killed; we hold the lock now
	listener, err := at.listen()
	if err != nil {
		return err
	}
	h.listener = listener
	h.serving.Go(func() {
		for h.ctx.Err() == nil {
			if raw, err := listener.Accept(); err == nil {
				h.admit(impatient{raw})
			} else if !errors.Is(err, net.ErrClosed) {
				time.Sleep(retryEvery) // out of file handles, most likely
			}
		}
	})
	return nil
}

// impatient hangs up on an agent that has stopped reading, since the others'
// notifications wait behind its own. When it wakes, its relay joins again.
type impatient struct{ net.Conn }

func (c impatient) Write(data []byte) (written int, err error) {
	const stall, chunk = time.Minute, 64 << 10
	for piece := range slices.Chunk(data, chunk) {
		_ = c.SetWriteDeadline(time.Now().Add(stall))
		n, err := c.Conn.Write(piece)
		written += n
		if err != nil {
			_ = c.Close()
			return written, err
		}
	}
	return written, nil
}

func (h *Host) reportUnreachable(err error) {
	if err != nil {
		h.Cockpit.Alerts.Raise(host.Alert{
			Key: "link", Level: host.LevelCaution, Text: "Agents cannot join this cockpit: " + err.Error(),
		})
	}
}

func (h *Host) admit(raw net.Conn) {
	h.serving.Go(func() {
		defer func() { _ = raw.Close() }()
		defer context.AfterFunc(h.ctx, func() { _ = raw.Close() })()
		c, gui := newConn(raw), h.Cockpit.GUI
		received, _ := c.readGreeting(maxGreeting)
		switch {
		case received.Role == roleAgent:
			if err := c.sendGreeting(greeting{GUI: gui}); err == nil {
				_ = h.server.Serve(h.ctx, c, received.Tools)
			}
		case received.Role == roleProbe, received.Role == roleWindow && gui:
			_ = c.sendGreeting(greeting{GUI: gui})
			if gui {
				h.show(received.Show)
			}
			h.summoned.Emit(struct{}{})
		case received.Role == roleWindow:
			if err := c.sendGreeting(greeting{}); err == nil {
				go h.Close() // Close waits for this goroutine, and the host's owner waits for Close
			}
		}
	})
}

// Close disconnects the agents, closes the cockpit, and lets another host start.
func (h *Host) Close() { h.close() }

func (h *Host) shutDown() {
	h.cancel()
	if h.listener != nil {
		_ = h.listener.Close()
	}
	h.Cockpit.Close()
	h.serving.Wait()
	h.unlock()
}

func (h *Host) unlock() {
	for _, lock := range h.locks {
		_ = lock.Unlock()
	}
}
