package replay

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"regexp"
	"sync"

	protocol "github.com/google/go-dap"

	"flightdeck/dap"
)

// Player serves one debug session.
type Player struct {
	relay *dap.Relay
	// alone means that there is no program, and so no present to return to.
	alone bool
	// begin, if set, is given the arguments of the launch. It may amend them, and gives the take.
	begin func(arguments json.RawMessage) (*Take, json.RawMessage, error)

	// These belong to the goroutine that reads from the editor.
	take *Take
	// start is the moment at which a player that is alone begins. By default it is the last.
	start         string
	points        map[string][]point // by file
	stopsAtThrows bool
	// past is nil in the present.
	past *view

	mu sync.Mutex
	// stop is the program's own stop, or nil while it runs.
	stop *protocol.StoppedEventBody
}

// Interpose gives a connection to an adapter on which the recording of its program can be replayed too.
func Interpose(adapter io.ReadWriteCloser, take *Take) io.ReadWriteCloser {
	near, far := net.Pipe()
	c := &connection{Conn: near, adapter: adapter, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer func() { _ = far.Close() }()
		(&Player{take: take}).serve(far, adapter)
	}()
	return c
}

// Alone gives a connection to an adapter that has only a recording. It stops at a moment, at LastHit, or with "" at the last moment.
func Alone(take *Take, moment string) io.ReadWriteCloser {
	near, far := net.Pipe()
	go func() {
		defer func() { _ = far.Close() }()
		ServeAlone(far, take, moment)
	}()
	return near
}

// ServeAlone is Alone for an editor's own streams. It returns when the editor has gone.
func ServeAlone(editor io.ReadWriter, take *Take, moment string) {
	silent, _ := net.Pipe()
	(&Player{take: take, alone: true, start: moment}).serve(editor, silent)
}

// Serve stands between an editor and an adapter, and has begin make the take when the editor launches its program.
func Serve(editor io.ReadWriter, adapter io.ReadWriteCloser, begin func(json.RawMessage) (*Take, json.RawMessage, error)) {
	(&Player{begin: begin}).serve(editor, adapter)
}

type connection struct {
	net.Conn
	adapter io.Closer
	done    chan struct{}
}

// Pid is the process of the adapter behind the connection.
func (c *connection) Pid() int {
	if process, has := c.adapter.(interface{ Pid() int }); has {
		return process.Pid()
	}
	return 0
}

// Close returns once the adapter has ended.
func (c *connection) Close() error {
	err := errors.Join(c.Conn.Close(), c.adapter.Close())
	<-c.done
	return err
}

func (p *Player) serve(editor io.ReadWriter, adapter io.ReadWriteCloser) {
	p.points = map[string][]point{}
	p.relay = dap.NewRelay(editor, adapter)
	p.relay.Takes, p.relay.Seen = p.handle, p.noteEvent
	p.relay.Run(context.Background(), func() { _ = adapter.Close() })
}

func (p *Player) noteEvent(event string, body json.RawMessage) {
	switch event {
	case "initialized":
		p.relay.Tell("capabilities", map[string]any{"capabilities": map[string]bool{"supportsStepBack": true}})
	case "stopped":
		stop := &protocol.StoppedEventBody{}
		_ = json.Unmarshal(body, stop) // the editor reports an event that cannot be read
		p.setStop(stop)
	case "continued", "exited", "terminated":
		p.setStop(nil)
	}
}

func (p *Player) setStop(stop *protocol.StoppedEventBody) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop = stop
}

func (p *Player) liveStop() *protocol.StoppedEventBody {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stop
}

// assigns matches an expression that may assign. A call needs no such care, since its writes pass the probes.
var assigns = regexp.MustCompile(`[^=!<>]=[^=>]|<<=|>>=|\+\+|--|\b(ref|out)\s`)

var errPast = errors.New("this is the past, which cannot be changed: return to the present first")

// handle reports whether it has answered a request, which otherwise goes to the adapter.
func (p *Player) handle(request *dap.Request) bool {
	switch request.Command {
	case "stepBack", "reverseContinue", dap.GoToMoment:
		p.move(request)
		return true
	case "setBreakpoints", "setFunctionBreakpoints":
		return p.setPoints(request)
	case "setExceptionBreakpoints":
		p.setThrows(request)
	case "launch":
		if p.begin != nil {
			var err error
			if p.take, request.Arguments, err = p.begin(request.Arguments); err != nil {
				request.Answer(nil, err)
				return true
			}
		}
	}
	if p.past != nil && p.handlePast(request) {
		return true
	} else if p.alone {
		p.handleAlone(request)
		return true
	}
	p.notePresent(request)
	return false
}

// notePresent watches the requests that go to the adapter.
func (p *Player) notePresent(request *dap.Request) {
	edits := request.Command == "setVariable" || request.Command == "setExpression"
	if request.Command == "evaluate" {
		var in protocol.EvaluateArguments
		edits = json.Unmarshal(request.Arguments, &in) == nil && assigns.MatchString(in.Expression)
	}
	if edits && p.take != nil && p.liveStop() != nil {
		p.take.markEdit()
	}
}

func (p *Player) handlePast(request *dap.Request) bool {
	switch request.Command {
	case "continue", "next", "stepIn", "stepOut":
		p.move(request)
	case "threads", "stackTrace", "scopes", "variables", "evaluate", "exceptionInfo":
		request.Answer(p.past.answer(request))
	case "completions", "stepInTargets":
		request.Answer(map[string]any{"targets": []any{}}, nil)
	case "pause":
		request.Answer(nil, nil)
	case "setVariable", "setExpression", "goto", "gotoTargets", "restartFrame":
		request.Answer(nil, errPast)
	default:
		return false
	}
	return true
}

func (p *Player) handleAlone(request *dap.Request) {
	switch request.Command {
	case "initialize":
		request.Answer(dap.Capabilities{Observers: true, RunCode: true, Capabilities: protocol.Capabilities{
			SupportsStepBack: true, SupportsConfigurationDoneRequest: true, SupportsConditionalBreakpoints: true,
			SupportsHitConditionalBreakpoints: true, SupportsLogPoints: true, SupportsEvaluateForHovers: true,
			SupportsExceptionInfoRequest: true, SupportsClipboardContext: true, SupportsFunctionBreakpoints: true,
			ExceptionBreakpointFilters: []protocol.ExceptionBreakpointsFilter{{Filter: allExceptions, Label: "All Exceptions"}},
		}}, nil)
		p.relay.Tell("initialized", struct{}{})
	case "configurationDone":
		first, err := p.firstArrival()
		if request.Answer(struct{}{}, err); err == nil {
			p.show(first)
		}
	case "launch", "attach", "setExceptionBreakpoints", "disconnect", "cancel":
		request.Answer(struct{}{}, nil)
	default:
		request.Answer(nil, errors.New("a recording has no program to do that: "+request.Command))
	}
}
