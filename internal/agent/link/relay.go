package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

const (
	methodCallTool = "tools/call"
	methodListen   = "subscriptions/listen"
)

// drainTimeout lets calls that were sent just before the input closed be answered.
const drainTimeout = 2 * time.Second

// relay carries one agent's MCP messages to whichever cockpit is the host, and
// outlives that host. All its state belongs to the goroutine in run; two others
// read the agent's and the host's lines.
type relay struct {
	config Config
	root   string
	desk   *desk

	host    *conn
	gui     bool
	answers <-chan input
	hangUp  context.CancelFunc
	own     *Host // the headless cockpit in this process, if any

	session session
	// untold is set when the cockpit closed and no call has said so yet.
	untold bool
	// lastResult is the host's last answer to a tool call.
	lastResult []byte

	roots roots
	// homeless says why there is no workspace. The client's roots may still lead to one, unless refused is set.
	homeless error
	refused  bool
}

type input struct {
	line []byte
	err  error
}

func (in input) ended() bool { return in.err != nil && !errors.Is(in.err, errTooLong) }

// Relay serves one agent on in and out until in or ctx ends. It joins the
// workspace's open cockpit, or else runs one headless.
func Relay(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	var homeless error
	if config.Choose != nil {
		config.Cockpit.Path, homeless = config.Choose(nil)
	}
	if homeless != nil {
		config.Cockpit.Path = filepath.Join(store.RuntimeDir(), "no-workspace")
		if store.MakeDir(config.Cockpit.Path) != nil {
			return homeless
		}
	}
	root, err := workspace.Locate(config.Cockpit.Path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &relay{config: config, root: root, desk: newDesk(out), homeless: homeless}
	defer r.leave()
	if err := r.join(ctx); err != nil {
		return err
	}
	r.run(ctx, readLines(ctx, bufio.NewReader(in), maxMessage))
	return r.homeless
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
	if r.homeless != nil {
		drained = time.After(rootsTimeout) // for a user who has started the command by hand
	}
	for !r.refused && (requests != nil || len(r.pending()) > 0) {
		select {
		case <-r.roots.overdue:
			r.release(ctx)
		case <-ctx.Done():
			return
		case <-drained:
			return
		case in := <-requests:
			for _, message := range r.desk.screen(in) {
				drained = nil
				r.route(ctx, message)
			}
			if in.ended() {
				requests, drained = nil, time.After(drainTimeout)
				r.release(ctx)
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

func (r *relay) fromHost(line []byte) {
	if bytes.Contains(line, []byte(`next_actions`)) {
		r.lastResult = line
	}
	_, _ = r.desk.Write(line)
}

// sawAProgram reports whether the agent was last told of a debug session.
func (r *relay) sawAProgram() bool {
	var last struct {
		Result struct{ StructuredContent struct{ State string } }
	}
	return json.Unmarshal(r.lastResult, &last) == nil && last.Result.StructuredContent.State != "idle"
}

func (r *relay) fromAgent(ctx context.Context, request *jsonrpc.Request, line []byte) {
	isCall := request != nil && request.IsCall()
	if isCall && r.homeless != nil && request.Method == methodCallTool {
		r.failWith(request.ID, request.Method, host.Code(r.homeless), r.homeless.Error())
		return
	}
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
	if request != nil {
		r.session.note(request, line)
	}
	_, _ = r.host.Write(line) // a failure shows as the end of the host's lines
}

// pending gives the requests that await an answer. A subscription awaits none, and carries over to the next host.
func (r *relay) pending() map[jsonrpc.ID]ticket {
	open := r.desk.unanswered()
	maps.DeleteFunc(open, func(_ jsonrpc.ID, t ticket) bool { return t.method == methodListen })
	return open
}

// fail answers for a cockpit that is gone. A tool call gets a tool's failure, which a model sees.
func (r *relay) fail(id jsonrpc.ID, method, message string) {
	r.failWith(id, method, "cockpit_closed", message)
}

func (r *relay) failWith(id jsonrpc.ID, method, code, message string) {
	if method != methodCallTool {
		_, _ = r.desk.Write(refusal(id.Raw(), jsonrpc.CodeInternalError, message))
		return
	}
	r.untold = false
	failure := map[string]any{
		"error": message, "code": code, "state": "idle", "next_actions": []string{"get_cockpit_state"},
	}
	text, _ := json.Marshal(failure)
	_, _ = r.desk.Write(answer(id.Raw(), "result", map[string]any{
		"resultType": "complete", "isError": true, "structuredContent": failure, "content": []map[string]string{
			{"type": "text", "text": string(text)},
		},
	}))
}

const (
	closedMessage = "the cockpit that you had joined has closed, and its debug session has ended. Your unsaved edits are kept. " +
		"Flightdeck carries on without it, headless unless a window is open: call get_cockpit_state, then repeat this call"
	takenOverMessage = "the person opened a window on this workspace, which took over from the headless cockpit and " +
		"ended its debug session. You share that window now: call get_cockpit_state, then repeat this call"
)

// lose answers what the host left unanswered. A window that takes over is
// joined at once; otherwise the next message decides who hosts.
func (r *relay) lose(ctx context.Context) {
	wasGUI := r.gui
	r.leave()
	takenOver := !wasGUI && r.windowIsOpen()
	r.config.Log.Info("the cockpit closed", "taken_over", takenOver)
	// The next headless cockpit has the unsaved edits, so an agent without a debug session has lost nothing.
	r.untold = !takenOver && (wasGUI || r.sawAProgram())
	r.failSent(map[bool]string{true: takenOverMessage, false: closedMessage}[takenOver])
	if takenOver {
		_ = r.join(ctx)
	}
}

// failSent answers the requests that were with the host.
func (r *relay) failSent(message string) {
	pending := r.pending()
	for _, held := range r.roots.held {
		delete(pending, held.request.ID)
	}
	for id, t := range pending {
		r.fail(id, t.method, message)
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
