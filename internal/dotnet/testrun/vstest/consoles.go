package vstest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

const (
	// idleLimit is when an unused vstest.console gives its memory back.
	idleLimit = 15 * time.Minute
	// maxIdle is how many are kept, at about 70 MB each.
	maxIdle = 4
	// hostExitMilliseconds replaces the tenth of a second that a host gets to exit after its run, before it is killed.
	hostExitMilliseconds = "1000"
)

// Consoles keeps vstest.console running between requests, since it takes as long to start as a short run does.
type Consoles struct {
	// Dir is the folder in which they run, and leave their TestResults.
	Dir string

	mu     sync.Mutex
	idle   []*console
	closed bool
}

type console struct {
	*Client
	sdk     dotnet.SDK
	process *proc.Process
	expiry  *time.Timer
}

// Use lends work a vstest.console of an SDK. Uses that overlap get one each.
func (c *Consoles) Use(ctx context.Context, sdk dotnet.SDK, work func(*Client) error) (err error) {
	lent := c.take(func(idle *console) bool { return idle.sdk == sdk })
	if lent == nil {
		lent, err = c.start(ctx, sdk)
		if err != nil {
			return err
		}
	}
	defer c.keep(lent)
	return work(lent.Client)
}

// take removes an idle console that matches and still runs.
func (c *Consoles) take(match func(*console) bool) *console {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		i := slices.IndexFunc(c.idle, match)
		if i < 0 {
			return nil
		}
		taken := c.idle[i]
		c.idle = slices.Delete(c.idle, i, i+1)
		taken.expiry.Stop()
		select {
		case <-taken.process.Done():
			taken.stop()
		default:
			return taken
		}
	}
}

func (c *Consoles) keep(used *console) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if used.busy || c.closed || len(c.idle) == maxIdle {
		used.stop()
		return
	}
	c.idle = append(c.idle, used)
	used.expiry = time.AfterFunc(idleLimit, func() {
		if expired := c.take(func(idle *console) bool { return idle == used }); expired != nil {
			expired.stop()
		}
	})
}

func (c *Consoles) start(ctx context.Context, sdk dotnet.SDK) (*console, error) {
	if err := store.MakeDir(c.Dir); err != nil {
		return nil, err
	}
	port, err := testrun.Listen()
	if err != nil {
		return nil, err
	}
	defer func() { _ = port.Close() }()
	cmd := sdk.Command("exec", filepath.Join(sdk.Dir(), "vstest.console.dll"),
		fmt.Sprint("--port:", port.Number()), fmt.Sprint("--parentprocessid:", os.Getpid()))
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = c.Dir, &complaints
	cmd.Env = append([]string{"VSTEST_TESTHOST_SHUTDOWN_TIMEOUT=" + hostExitMilliseconds}, cmd.Env...)
	process, err := proc.Start(cmd)
	if err != nil {
		return nil, err
	}
	conn, err := port.Await(ctx, process.Done())
	if err != nil {
		process.Kill()
		return nil, fmt.Errorf("start vstest.console of SDK %s: %w. %s", sdk.Version, err, strings.TrimSpace(complaints.String()))
	}
	client, err := Open(ctx, conn)
	if err != nil {
		process.Kill()
		return nil, errors.Join(err, conn.Close())
	}
	return &console{Client: client, sdk: sdk, process: process}, nil
}

// stop lets the console's runtime remove its sockets from the temporary folder, which a kill would leave there.
func (c *console) stop() {
	_ = c.conn.Close()
	c.process.Stop(time.Second)
}

// Close ends the idle consoles, and each other one when its use ends.
func (c *Consoles) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, idle := range c.idle {
		idle.expiry.Stop()
		idle.stop()
	}
	c.idle, c.closed = nil, true
}
