package reload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"

	"flightdeck/dap"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
	"flightdeck/manager/roslyn"
)

// Request is the name of the request by which another editor has the saved edits applied.
const Request = "flightdeck/hotReload"

// editorSession is one debug session of another editor.
type editorSession struct {
	relay *dap.Relay
	pid   atomic.Int64
	// started is closed once the program has a process.
	started chan struct{}
	working sync.WaitGroup

	mu       sync.Mutex
	program  *Program
	compiler *roslyn.Client
	debugged bool
}

// Serve runs a debug adapter for another editor, and adds Request to what the adapter answers.
func Serve(ctx context.Context, command *exec.Cmd, in io.Reader, out io.Writer) error {
	adapter, err := dap.Spawn(command)
	if err != nil {
		return err
	}
	hangUp := func() { _ = adapter.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	ctx, cancel := context.WithCancel(ctx)
	editor := struct {
		io.Reader
		io.Writer
	}{in, out}
	s := &editorSession{relay: dap.NewRelay(editor, adapter), started: make(chan struct{})}
	s.relay.Amend, s.relay.Seen = s.amend, s.noteProcess
	s.relay.Answers = map[string]func(context.Context) (any, error){Request: s.reload}
	s.working.Go(func() { s.prepare(ctx) })
	s.relay.Run(ctx, hangUp)

	cancel()
	s.working.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program != nil {
		s.compiler.Close()
		s.program.Close()
		s.program.sources.Close()
	}
	return nil
}

// amend gets the program of the first launch ready for edits. Its solution is the nearest one above the program.
func (s *editorSession) amend(command string, arguments json.RawMessage) json.RawMessage {
	var config launchjson.Config
	s.mu.Lock()
	defer s.mu.Unlock()
	if command != "launch" || s.program != nil || json.Unmarshal(arguments, &config) != nil || config == nil || config.Remote() {
		return arguments
	}
	assembly, _ := filepath.Abs(tracer.MainAssembly(config)) // it fails only without a working folder
	place := cmp.Or(config.Text("workspaceFolder"), workspace.Enclosing(assembly, nil, func(string) string { return "" }))
	solution := workspace.Load(place, "")
	var files []string
	for _, project := range solution.Available() {
		files = append(files, project.File)
	}
	s.compiler = roslyn.New(roslyn.Options{
		Root: solution.Root, Cache: filepath.Join(store.WorkspaceCacheDir(solution.Root), "roslyn"),
		Projects: func(context.Context) ([]string, error) { return files, nil },
	})
	s.debugged = config["noDebug"] != true
	s.program = Open(Launch{Config: config, Assembly: assembly, Debugged: s.debugged}, s.compiler,
		NewSources(solution.Available, func() {}))
	amended, _ := json.Marshal(config) // it came from JSON
	return amended
}

func (s *editorSession) noteProcess(event string, body json.RawMessage) {
	var process struct{ SystemProcessID int64 }
	if event == "process" && json.Unmarshal(body, &process) == nil && process.SystemProcessID != 0 {
		if s.pid.Swap(process.SystemProcessID) == 0 {
			close(s.started)
		}
	}
}

func (s *editorSession) launched() (*Program, Process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	process := Process{Pid: int(s.pid.Load())}
	if s.debugged {
		process.Call = s.relay.Call
	}
	return s.program, process
}

func (s *editorSession) prepare(ctx context.Context) {
	select {
	case <-s.started:
		if program, process := s.launched(); program != nil {
			_ = program.Prepare(ctx, process) // the first edit meets the same fault, and reports it
		}
	case <-ctx.Done():
	}
}

func (s *editorSession) reload(ctx context.Context) (any, error) {
	program, process := s.launched()
	if program == nil || process.Pid == 0 {
		return nil, errors.New("hot reload needs a launched program whose project lies above it, or in the launch's workspaceFolder")
	}
	outcome, err := program.Apply(ctx, process, true)
	if _, damaged := errors.AsType[*DamageError](err); damaged {
		err = errors.Join(err, s.relay.Call(ctx, "terminate", struct{}{}, nil))
	}
	type obstacle struct {
		File    string `json:"file"`
		Line    int    `json:"line"`
		Message string `json:"message"`
	}
	blocked, members := []obstacle{}, []string{}
	for _, o := range outcome.Blocked {
		blocked = append(blocked, obstacle{o.File, o.Line, o.Message})
	}
	if len(blocked) == 0 {
		members = append(members, outcome.Members...)
	}
	return map[string]any{"applied": len(blocked) == 0, "members": members, "blocked": blocked}, err
}
