package link

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"flightdeck/internal/cockpit"
)

// drainTimeout lets calls that were sent just before the input closed be answered.
const drainTimeout = 2 * time.Second

// relay carries one agent's MCP messages to whichever cockpit is the host, and
// outlives that host. All its state belongs to the goroutine in run; two others
// read the agent's and the host's lines.
type relay struct {
	config Config
	root   string
	answerer

	host    *conn
	gui     bool
	answers <-chan input
	hangUp  context.CancelFunc
	own     *Host // the headless cockpit in this process, if any

	pending map[jsonrpc.ID]string // the method of each unanswered request
	session session
	// untold is set when the cockpit closed and no call has said so yet.
	untold bool
}

type input struct {
	line []byte
	err  error
}

func (in input) ended() bool { return in.err != nil && !errors.Is(in.err, errTooLong) }

// Relay serves one agent on in and out until in or ctx ends. It joins the
// workspace's open cockpit, or else runs one headless.
func Relay(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	root, err := cockpit.Locate(config.Cockpit.Path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &relay{config: config, root: root, answerer: answerer{out}, pending: map[jsonrpc.ID]string{}}
	defer r.leave()
	if err := r.join(ctx); err != nil {
		return err
	}
	r.run(ctx, readLines(ctx, bufio.NewReader(in), maxMessage))
	return nil
}

func readLines(ctx context.Context, reader *bufio.Reader, limit int) <-chan input {
	lines := make(chan input, 1)
	go func() {
		for {
			line, err := readLine(reader, limit)
			select {
			case lines <- input{line, err}:
			case <-ctx.Done():
				return
			}
			if err != nil && !errors.Is(err, errTooLong) {
				return
			}
		}
	}()
	return lines
}

func (r *relay) run(ctx context.Context, requests <-chan input) {
	var drained <-chan time.Time
	for requests != nil || len(r.pending) > 0 {
		select {
		case <-ctx.Done():
			return
		case <-drained:
			return
		case in := <-requests:
			switch message := r.screen(in); {
			case in.ended():
				requests, drained = nil, time.After(drainTimeout)
			case message != nil:
				r.fromAgent(ctx, message, in.line)
			}
		case in := <-r.answers:
			if in.err != nil {
				r.lose(ctx)
			} else {
				r.fromHost(in.line)
			}
		}
	}
}

func (r *relay) fromAgent(ctx context.Context, message jsonrpc.Message, line []byte) {
	request, _ := message.(*jsonrpc.Request)
	isCall := request != nil && request.IsCall()
	if isCall && r.untold && request.Method == methodCallTool {
		r.fail(request.ID, request.Method, closedMessage)
		return
	}
	if r.host == nil {
		if err := r.join(ctx); err != nil {
			if isCall {
				r.fail(request.ID, request.Method, err.Error())
			}
			return
		}
	}
	if request != nil && !r.session.note(request, line) && isCall {
		r.pending[request.ID] = request.Method
	}
	_, _ = r.host.Write(line) // a failure shows as the end of the host's lines
}

func (r *relay) fromHost(line []byte) {
	if id, isAnswer := answerID(line); isAnswer {
		if name, _ := id.Raw().(string); strings.HasPrefix(name, replayID) {
			return
		}
		delete(r.pending, id)
	}
	_, _ = r.out.Write(line)
}

const (
	closedMessage = "the cockpit that you had joined has closed, and its debug session has ended. " +
		"Flightdeck carries on without it, headless unless a window is open: call get_cockpit_state, then repeat this call"
	takenOverMessage = "the person opened a window on this workspace, which took over from the headless cockpit and ended its debug session. " +
		"You share that window now: call get_cockpit_state, then repeat this call"
)

// lose answers what the host left unanswered. A window that takes over is
// joined at once; otherwise the next message decides who hosts.
func (r *relay) lose(ctx context.Context) {
	wasGUI := r.gui
	r.leave()
	takenOver := !wasGUI && r.windowIsOpen()
	r.config.Log.Info("the cockpit closed", "taken_over", takenOver)
	r.untold = !takenOver
	for id, method := range r.pending {
		r.fail(id, method, map[bool]string{true: takenOverMessage, false: closedMessage}[takenOver])
	}
	clear(r.pending)
	if takenOver {
		_ = r.join(ctx)
	}
}

func (r *relay) attach(ctx context.Context, host *conn, gui bool) {
	ctx, r.hangUp = context.WithCancel(ctx)
	r.host, r.gui, r.answers = host, gui, readLines(ctx, host.reader, maxAnswer)
	for _, line := range slices.Concat(r.session.handshake, r.session.subscriptions()) {
		_, _ = host.Write(line)
	}
}

func (r *relay) leave() {
	if r.host != nil {
		r.hangUp()
		_ = r.host.Close()
	}
	if r.own != nil {
		r.own.Close()
	}
	r.host, r.answers, r.own = nil, nil, nil
}
