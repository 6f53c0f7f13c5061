package services

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
)

const (
	// ReadySeconds is how long start_service waits once the service's process is there.
	ReadySeconds = 20
	// canvasSeconds allows for cold builds.
	canvasSeconds = 180
	// AnswerSeconds is how long send_request waits, since the service may be at a breakpoint.
	AnswerSeconds = 30
	// longestServiceWait bounds what an agent may ask for, in seconds.
	longestServiceWait = 3600
	// shownBody is as much of a body as a model can use.
	shownBody = 1 << 20
)

func (s *Services) declareCommands() {
	anyService := func(match func(system.Service) bool) func() bool {
		return func() bool { return slices.ContainsFunc(s.Get().Services, match) }
	}
	anyActive := anyService(func(service system.Service) bool { return service.State.Active() })
	host.EnabledDependsOn(s.host.Commands, s.Topic)
	host.Declare(s.host.Commands, host.Command[host.NoArguments]{
		ID: "services.stopAll", Title: "Services: Stop All", Keys: []string{"Ctrl+Alt+S"}, Access: host.Destroys,
		Enabled: anyActive,
		Run:     host.Action(func(ctx context.Context) error { return s.StopAll(ctx, s.Get().Current()) }),
	})
	host.Declare(s.host.Commands, host.Command[NameArguments]{
		ID: "services.restart", Title: "Services: Restart…", Access: host.Changes, Enabled: anyActive,
		Run: func(ctx context.Context, call host.Call, in NameArguments) (host.Result, error) {
			return host.Result{}, s.Restart(ctx, in.Name, s.OptionsFor(call, nil))
		},
	})
	host.Declare(s.host.Commands, host.Command[host.NoArguments]{
		Tool: "list_services", Family: host.FamilyServices, Access: host.Reads,
		Description: "Lists the services: the configurations of .vscode/launch.json and the launch profiles, " +
			"with their states, hosts and problems. A failed one has its exit code and last output. Nothing is started.",
		Run: func(ctx context.Context, _ host.Call, _ host.NoArguments) (host.Result, error) {
			return s.describe(s.Current(ctx), ""), nil
		},
	})
	host.Declare(s.host.Commands, host.Command[StartArguments]{
		ID: "services.start", Title: "Services: Start…",
		Tool: "start_service", Family: host.FamilyServices, Access: host.Changes, Run: s.startService,
		Description: "Runs a service's tasks and starts it under its debugger, beside those that run already. " +
			"Returns once it is ready or paused, or says that it is still starting. Then give its name as service to " +
			"the debugger tools, get_output included.",
	})
	host.Declare(s.host.Commands, host.Command[NameArguments]{
		ID: "services.stop", Title: "Services: Stop…", Enabled: anyActive,
		Tool: "stop_service", Family: host.FamilyServices, Access: host.Changes, Idempotent: true,
		Description: "Asks a service and all its processes to end, and kills them after 5 seconds. An attached one is let go.",
		Run: func(ctx context.Context, _ host.Call, in NameArguments) (host.Result, error) {
			err := s.Stop(ctx, in.Name)
			return s.describe(s.Get(), in.Name), err
		},
	})
	host.Declare(s.host.Commands, host.Command[ConfigureArguments]{
		Tool: "configure_service", Family: host.FamilyServices, Access: host.Destroys, Idempotent: true, Run: s.configureService,
		Description: "Sets what launch.json does not say about a service. What is left out stays as it is. " +
			"It applies from the next start, and is stored outside the repository.",
	})
	host.Declare(s.host.Commands, host.Command[CanvasArguments]{
		ID: "services.run", Title: "Services: Run the Canvas", Keys: []string{"Ctrl+Alt+R"},
		Enabled: func() bool { return len(s.Get().Current().Nodes) > 0 },
		Tool:    "run_canvas", Family: host.FamilyServices, Access: host.Changes, Run: s.runCanvas,
		Description: "Starts the services of a canvas, compound or .slnLaunch entry, each once those that it starts " +
			"after are ready. Returns when all are, or says which failed and why.",
	})
	host.Declare(s.host.Commands, host.Command[host.NoArguments]{
		ID: "services.restartEdited", Title: "Services: Restart Edited", Keys: []string{"Ctrl+Alt+E"},
		Enabled: anyService(func(service system.Service) bool { return service.Edited }),
		Tool:    "restart_edited_services", Family: host.FamilyServices, Access: host.Changes,
		Description: "Restarts the running services whose files have changed, and no others.",
		Run: func(ctx context.Context, call host.Call, _ host.NoArguments) (host.Result, error) {
			names, err := s.RestartEdited(ctx, s.OptionsFor(call, nil))
			if len(names) == 0 && err == nil && !call.ByAgent {
				s.host.Alerts.Inform("No running service has been edited.")
			}
			answer := s.describe(s.Get(), "")
			answer.Message = "Restarted: " + cmp.Or(strings.Join(names, ", "), "none, since none is edited") + "."
			return answer, err
		},
	})
	host.Declare(s.host.Commands, host.Command[sendRequestArguments]{
		Tool: "send_request", Family: host.FamilyServices, Access: host.Changes, Run: s.sendRequest,
		Description: "Sends an HTTP request to a service's host, and keeps it on the Services page. Redirects are not followed. Secrets in the answer are masked. " +
			"If no answer comes in time, as at a breakpoint, data.pending is true and the request stays open.",
	})
}

// NameArguments name a service.
type NameArguments struct {
	Name string `json:"name" jsonschema:"as list_services gives it"`
}

// describe words the list, or one service of it.
func (s *Services) describe(list List, name string) host.Result {
	message := fmt.Sprintf("Services: %d.", len(list.Services))
	if service, found := list.Find(name); found {
		message = strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", name, service.State, service.Doing), ": ") + "."
		message = strings.Join(append([]string{message}, service.Notes...), " ")
	} else if list.Fault != nil {
		message += " " + s.host.Relative(list.Fault.Error())
	}
	data := struct {
		List
		Canvases []string `json:"canvases"`
	}{List: list.Shown(s.host.Root)}
	veil := s.host.Secrets.Veil()
	for i := range data.Services {
		service := &data.Services[i]
		service.Env, service.Args = veil.Table(service.Env), veil.Args(service.Args)
		service.Host, service.Address = veil.Text(service.Host), veil.Text(service.Address)
	}
	for _, c := range list.Canvases {
		data.Canvases = append(data.Canvases, c.Name)
	}
	return host.Result{
		Message: message, Data: data, Next: []string{
			"start_service", "send_request", "add_breakpoint", "wait_for_stop", "get_output", "stop_service",
		},
	}
}

// StartArguments name a service to start.
type StartArguments struct {
	NameArguments
	Inputs      map[string]string `json:"inputs,omitempty" jsonschema:"values for ${input:ID} by ID, and processId for the process to attach to; by default each input's own default"`
	WaitSeconds *int              `json:"wait_seconds,omitempty" jsonschema:"how long to wait for it to be ready, once it is built and launched; 20 by default"`
	Record      bool              `json:"record,omitempty" jsonschema:"record it, for step_back and find_origin"`
}

func (s *Services) startService(ctx context.Context, call host.Call, in StartArguments) (host.Result, error) {
	seconds, err := host.Bounded("wait_seconds", in.WaitSeconds, ReadySeconds, 0, longestServiceWait)
	if err == nil {
		options := s.OptionsFor(call, in.Inputs)
		options.Record = in.Record
		err = s.Begin(ctx, in.Name, options)
	}
	if err != nil {
		return host.Result{Next: []string{"list_services"}}, err
	}
	if !call.ByAgent { // the person watches the start on the Services page
		return host.Result{}, nil
	}
	return s.DescribeStart(ctx, in.Name, seconds)
}

// DescribeStart waits until a service that has begun is launched, and some seconds more for it to be ready. It then words its state.
func (s *Services) DescribeStart(ctx context.Context, name string, seconds int) (host.Result, error) {
	await := func(ctx context.Context, enough func(system.Service) bool) {
		_, _ = s.Wait(ctx, func(list List) bool {
			service, _ := list.Find(name)
			return service.State != system.Starting || enough(service)
		})
	}
	await(ctx, func(service system.Service) bool { return service.Launched })
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	await(limited, func(system.Service) bool { return false })
	list := s.Get()
	if service, _ := list.Find(name); !service.State.Active() {
		if err := s.Await(ctx, name); err != nil {
			return host.Result{
				Next: []string{"list_services", "get_output", "configure_service"}, Fields: host.Object{"failure": service.Failure},
			}, err
		}
	}
	return s.describe(list, name), ctx.Err()
}

// ConfigureArguments name a service, and say what changes in its settings.
type ConfigureArguments struct {
	NameArguments
	Host         *string `json:"host,omitempty" jsonschema:"where it listens, such as http://localhost:3000; its port is passed as PORT. Empty clears it"`
	NoPort       *bool   `json:"no_port,omitempty" jsonschema:"it listens on nothing"`
	ReadyPattern *string `json:"ready_pattern,omitempty" jsonschema:"a regular expression for the line that says it is up. Empty goes back to serverReadyAction's"`
	Debug        *bool   `json:"debug,omitempty" jsonschema:"false runs it without its debugger"`
	Kind         *string `json:"kind,omitempty" jsonschema:"api, web or worker"`
	RenamedFrom  string  `json:"renamed_from,omitempty" jsonschema:"a name under missing, whose nodes, settings and requests it takes over"`
}

func (s *Services) configureService(ctx context.Context, _ host.Call, in ConfigureArguments) (host.Result, error) {
	if in.RenamedFrom != "" {
		if err := s.Repoint(in.RenamedFrom, in.Name); err != nil {
			return host.Result{}, err
		}
	}
	err := s.Configure(ctx, in.Name,
		system.Change{Host: in.Host, NoPort: in.NoPort, ReadyPattern: in.ReadyPattern, Debug: in.Debug, Kind: in.Kind})
	return s.describe(s.Get(), in.Name), err
}

// CanvasArguments name a canvas to run.
type CanvasArguments struct {
	Canvas      string            `json:"canvas,omitempty" jsonschema:"one of data.canvases; by default the one on the Services page"`
	Inputs      map[string]string `json:"inputs,omitempty" jsonschema:"values for ${input:ID}, by ID"`
	WaitSeconds *int              `json:"wait_seconds,omitempty" jsonschema:"180 by default; the run goes on after that"`
}

func (s *Services) runCanvas(ctx context.Context, call host.Call, in CanvasArguments) (host.Result, error) {
	list := s.Current(ctx)
	c, err := list.FindCanvas(cmp.Or(in.Canvas, list.Canvas))
	seconds, invalid := host.Bounded("wait_seconds", in.WaitSeconds, canvasSeconds, 0, longestServiceWait)
	err = cmp.Or(err, invalid)
	if err != nil {
		return host.Result{}, err
	}
	run := func(ctx context.Context) error { return s.Run(ctx, c, s.OptionsFor(call, in.Inputs)) }
	if !call.ByAgent { // the person is told of a failure however late it comes
		return host.Result{}, run(ctx)
	}
	over, err := s.within(ctx, seconds, run)
	answer := s.describe(s.Get(), "")
	answer.Message = "All the services of " + c.Name + " are ready."
	if !over {
		answer.Message = "Some services are not ready yet, and the run goes on. The doing of each says what it waits for."
	}
	return answer, err
}

// within waits a while for work, which goes on after that.
func (s *Services) within(ctx context.Context, seconds int, work func(context.Context) error) (over bool, err error) {
	ended := make(chan error, 1)
	s.host.Go(func(life context.Context) error {
		life, cancel := context.WithTimeout(life, longestServiceWait*time.Second)
		defer cancel()
		ended <- work(life)
		return nil
	})
	select {
	case err = <-ended:
		return true, err
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(time.Duration(seconds) * time.Second):
		return false, nil
	}
}

type sendRequestArguments struct {
	Service        string            `json:"service"`
	Method         string            `json:"method,omitempty" jsonschema:"GET by default"`
	Path           string            `json:"path,omitempty" jsonschema:"with any query; / by default"`
	Headers        map[string]string `json:"headers,omitempty"`
	Body           string            `json:"body,omitempty" jsonschema:"JSON gets its Content-Type unless headers has one"`
	TimeoutSeconds *int              `json:"timeout_seconds,omitempty" jsonschema:"30 by default; give 1 for a request that is meant to reach a breakpoint"`
}

func (s *Services) sendRequest(ctx context.Context, _ host.Call, in sendRequestArguments) (host.Result, error) {
	seconds, err := host.Bounded("timeout_seconds", in.TimeoutSeconds, AnswerSeconds, 1, longestServiceWait)
	if err != nil {
		return host.Result{}, err
	}
	return s.AwaitAnswer(ctx, seconds, func(life context.Context) (system.Exchange, error) {
		return s.send(life, system.Request{
			Service: in.Service, Method: in.Method, Path: in.Path, Headers: in.Headers, Body: in.Body,
		}, refuseMask)
	})
}

// AwaitAnswer waits some seconds for an answer, and then leaves the request open.
func (s *Services) AwaitAnswer(
	ctx context.Context, seconds int, send func(context.Context) (system.Exchange, error),
) (_ host.Result, err error) {
	var x system.Exchange
	over, err := s.within(ctx, seconds, func(ctx context.Context) (err error) {
		x, err = send(ctx)
		return err
	})
	if !over {
		return host.Result{
			Message: fmt.Sprintf("There is no answer after %d s, and the request stays open. %s", seconds,
				debug.DescribePhase(s.debugger.Get().Phase)),
			Data: host.Object{"pending": true, "status": 0, "headers": host.Object{}, "body": "", "trace_id": ""},
		}, err
	}
	x.Body, x.Cut = x.Body[:min(len(x.Body), shownBody)], x.Cut || len(x.Body) > shownBody
	x = x.Shown(s.host.Secrets.Veil())
	return host.Result{
		Message: fmt.Sprintf("%s %s answered %d.", x.Sent.Method, x.URL, x.Status),
		Data: host.Object{
			"status": x.Status, "headers": x.Headers, "body": x.Body, "trace_id": x.TraceID,
			"truncated": x.Cut, "duration_ms": float64(x.Duration.Microseconds()) / 1000,
		},
		Next: []string{"get_hops", "send_request", "get_output", "list_services"},
	}, err
}
