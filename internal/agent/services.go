package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/system"
)

const (
	// readyWait is how long start_service waits once the service's process is there.
	readyWait = 20
	// canvasWait allows for cold builds.
	canvasWait = 180
	// answerWait is how long send_request waits, since the service may be at a breakpoint.
	answerWait = 30
	// longestServiceWait bounds what an agent may ask for, in seconds.
	longestServiceWait = 3600
	// shownBody is as much of a body as a model can use.
	shownBody = 1 << 20
)

func (s *Server) addServiceTools() {
	add(s, tool[none]{
		name: "list_services", access: reads,
		description: "Lists the services: the configurations of .vscode/launch.json and the launch profiles, with their states, hosts and problems. " +
			"A failed one has its exit code and last output. Nothing is started.",
		run: func(ctx context.Context, _ *call, _ none) (reply, error) {
			return s.services(s.c.Services.Current(ctx), ""), nil
		},
	})
	add(s, tool[startServiceArguments]{
		name: "start_service", access: changes, run: s.startService,
		description: "Runs a service's tasks and starts it under its debugger, beside those that run already. Returns once it is ready or paused, " +
			"or says that it is still starting. Then give its name as service to the debugger tools, get_output included.",
	})
	add(s, tool[serviceName]{
		name: "stop_service", access: destroys, idempotent: true,
		description: "Asks a service and all its processes to end, and kills them after 5 seconds. An attached one is let go.",
		run: func(ctx context.Context, _ *call, in serviceName) (reply, error) {
			err := s.c.Services.Stop(ctx, in.Name)
			return s.services(s.c.Services.Get(), in.Name), err
		},
	})
	add(s, tool[configureServiceArguments]{
		name: "configure_service", access: changes, idempotent: true, run: s.configureService,
		description: "Sets what launch.json does not say about a service. What is left out stays as it is. It applies from the next start, and is stored outside the repository.",
	})
	add(s, tool[canvasArguments]{
		name: "run_canvas", access: changes, run: s.runCanvas,
		description: "Starts the services of a canvas, compound or .slnLaunch entry, each once those that it starts after are ready. Returns when all are, or says which failed and why.",
	})
	add(s, tool[none]{
		name: "restart_edited_services", access: changes,
		description: "Restarts the running services whose files have changed, and no others.",
		run: func(ctx context.Context, _ *call, _ none) (reply, error) {
			names, err := s.c.Services.RestartEdited(ctx, cockpit.StartOptions{})
			answer := s.services(s.c.Services.Get(), "")
			answer.message = "Restarted: " + cmp.Or(strings.Join(names, ", "), "none, since none is edited") + "."
			return answer, err
		},
	})
	add(s, tool[sendRequestArguments]{
		name: "send_request", access: changes, run: s.sendRequest,
		description: "Sends an HTTP request to a service's host, and keeps it on the Services page. Redirects are not followed. " +
			"If no answer comes in time, as at a breakpoint, data.pending is true and the request stays open.",
	})
}

type serviceName struct {
	Name string `json:"name" jsonschema:"as list_services gives it"`
}

// services describes the list, or one service of it.
func (s *Server) services(list cockpit.ServiceList, name string) reply {
	message := fmt.Sprintf("Services: %d.", len(list.Services))
	if service, found := list.Find(name); found {
		message = strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", name, service.State, service.Doing), ": ") + "."
		message = strings.Join(append([]string{message}, service.Notes...), " ")
	} else if list.Fault != nil {
		message += " " + s.explain(list.Fault)
	}
	data := struct {
		cockpit.ServiceList
		Canvases []string `json:"canvases"`
	}{ServiceList: list.Shown(s.c.Root)}
	for _, c := range list.Canvases {
		data.Canvases = append(data.Canvases, c.Name)
	}
	return reply{message: message, data: data, next: []string{"start_service", "send_request", "add_breakpoint", "wait_for_stop", "get_output", "stop_service"}}
}

type startServiceArguments struct {
	serviceName
	Inputs      map[string]string `json:"inputs,omitempty" jsonschema:"values for ${input:ID} by ID, and processId for the process to attach to; by default each input's own default"`
	WaitSeconds *int              `json:"wait_seconds,omitempty" jsonschema:"how long to wait for it to be ready, once it is built and launched; 20 by default"`
}

func (s *Server) startService(ctx context.Context, _ *call, in startServiceArguments) (reply, error) {
	seconds, err := bounded("wait_seconds", in.WaitSeconds, readyWait, 0, longestServiceWait)
	if err == nil {
		err = s.c.Services.Begin(ctx, in.Name, cockpit.StartOptions{Inputs: in.Inputs})
	}
	if err != nil {
		return reply{next: []string{"list_services"}}, err
	}
	return s.awaitService(ctx, in.Name, seconds)
}

func (s *Server) awaitService(ctx context.Context, name string, seconds int) (reply, error) {
	await := func(ctx context.Context, enough func(system.Service) bool) {
		_, _ = s.c.Services.Wait(ctx, func(list cockpit.ServiceList) bool {
			service, _ := list.Find(name)
			return service.State != system.Starting || enough(service)
		})
	}
	await(ctx, func(service system.Service) bool { return service.Launched })
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	await(limited, func(system.Service) bool { return false })
	list := s.c.Services.Get()
	if service, _ := list.Find(name); !service.State.Active() {
		if err := s.c.Services.Await(ctx, name); err != nil {
			return reply{next: []string{"list_services", "get_output", "configure_service"}, extra: object{"failure": service.Failure}}, err
		}
	}
	return s.services(list, name), ctx.Err()
}

type configureServiceArguments struct {
	serviceName
	Host         *string `json:"host,omitempty" jsonschema:"where it listens, such as http://localhost:3000; its port is passed as PORT. Empty clears it"`
	NoPort       *bool   `json:"no_port,omitempty" jsonschema:"it listens on nothing"`
	ReadyPattern *string `json:"ready_pattern,omitempty" jsonschema:"a regular expression for the line that says it is up. Empty goes back to serverReadyAction's"`
	Debug        *bool   `json:"debug,omitempty" jsonschema:"false runs it without its debugger"`
	Kind         *string `json:"kind,omitempty" jsonschema:"api, web or worker"`
	RenamedFrom  string  `json:"renamed_from,omitempty" jsonschema:"a name under missing, whose nodes, settings and requests it takes over"`
}

func (s *Server) configureService(ctx context.Context, _ *call, in configureServiceArguments) (reply, error) {
	if in.RenamedFrom != "" {
		if err := s.c.Services.Repoint(in.RenamedFrom, in.Name); err != nil {
			return reply{}, err
		}
	}
	err := s.c.Services.Configure(ctx, in.Name, system.Change{Host: in.Host, NoPort: in.NoPort, ReadyPattern: in.ReadyPattern, Debug: in.Debug, Kind: in.Kind})
	return s.services(s.c.Services.Get(), in.Name), err
}

type canvasArguments struct {
	Canvas      string            `json:"canvas,omitempty" jsonschema:"one of data.canvases; by default the one on the Services page"`
	Inputs      map[string]string `json:"inputs,omitempty" jsonschema:"values for ${input:ID}, by ID"`
	WaitSeconds *int              `json:"wait_seconds,omitempty" jsonschema:"180 by default; the run goes on after that"`
}

func (s *Server) runCanvas(ctx context.Context, _ *call, in canvasArguments) (reply, error) {
	list := s.c.Services.Current(ctx)
	c, err := list.FindCanvas(cmp.Or(in.Canvas, list.Canvas))
	seconds, invalid := bounded("wait_seconds", in.WaitSeconds, canvasWait, 0, longestServiceWait)
	if err = cmp.Or(err, invalid); err != nil {
		return reply{}, err
	}
	over, err := s.within(ctx, seconds, func(ctx context.Context) error {
		return s.c.Services.Run(ctx, c, cockpit.StartOptions{Inputs: in.Inputs})
	})
	answer := s.services(s.c.Services.Get(), "")
	if answer.message = "All the services of " + c.Name + " are ready."; !over {
		answer.message = "Some services are not ready yet, and the run goes on. The doing of each says what it waits for."
	}
	return answer, err
}

// within waits a while for work, which goes on after that.
func (s *Server) within(ctx context.Context, seconds int, work func(context.Context) error) (over bool, err error) {
	ended := make(chan error, 1)
	s.c.Go(func(life context.Context) error {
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

func (s *Server) sendRequest(ctx context.Context, _ *call, in sendRequestArguments) (reply, error) {
	seconds, err := bounded("timeout_seconds", in.TimeoutSeconds, answerWait, 1, longestServiceWait)
	if err != nil {
		return reply{}, err
	}
	return s.exchange(ctx, seconds, func(life context.Context) (system.Exchange, error) {
		return s.c.Services.Send(life, system.Request{Service: in.Service, Method: in.Method, Path: in.Path, Headers: in.Headers, Body: in.Body})
	})
}

// exchange waits some seconds for an answer, and then leaves the request open.
func (s *Server) exchange(ctx context.Context, seconds int, send func(context.Context) (system.Exchange, error)) (_ reply, err error) {
	var x system.Exchange
	over, err := s.within(ctx, seconds, func(ctx context.Context) (err error) {
		x, err = send(ctx)
		return err
	})
	if !over {
		return reply{
			message: fmt.Sprintf("There is no answer after %d s, and the request stays open. %s", seconds, phaseMessages[s.c.Debug.Get().Phase]),
			data:    object{"pending": true, "status": 0, "headers": object{}, "body": "", "trace_id": ""},
		}, err
	}
	return reply{
		message: fmt.Sprintf("%s %s answered %d.", x.Sent.Method, x.URL, x.Status),
		data: object{
			"status": x.Status, "headers": x.Headers, "body": x.Body[:min(len(x.Body), shownBody)], "trace_id": x.TraceID,
			"truncated": x.Cut || len(x.Body) > shownBody, "duration_ms": float64(x.Duration.Microseconds()) / 1000,
		},
		next: []string{"get_hops", "send_request", "get_output", "list_services"},
	}, err
}
