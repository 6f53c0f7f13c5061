package hops

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/secret"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
)

// listedTraces is how many of the latest requests get_hops names.
const listedTraces = 20

func (h *Hops) declareCommands() {
	host.DeclareAction(h.host.Commands, "hops.execution", "Hops: Switch Execution Recording On or Off",
		func(context.Context) error {
			return h.Configure(func(s *Settings) { s.Off, s.NoExecution = false, !s.Off && !s.NoExecution })
		})
	host.DeclareAction(h.host.Commands, "hops.tracing", "Hops: Switch Tracing On or Off", func(context.Context) error {
		return h.Configure(func(s *Settings) { s.Off = !s.Off })
	})
	host.DeclareImmediate(h.host.Commands, "hops.unlight", "Hops: Take the Hop off the Flow Map", h.Unlight)
	host.DeclareImmediate(h.host.Commands, "hops.clear", "Hops: Clear", h.Clear)
	host.Declare(h.host.Commands, host.Command[getHopsArguments]{
		Tool: "get_hops", Family: host.FamilyServices, Access: host.Reads, Run: h.getHops,
		Description: "Gives the calls that one request led to, each after its parent: which services and outside " +
			"hosts it reached, and what each answered. Secrets are masked. Without trace_id, " +
			"gives the latest request and lists those before it.",
	})
	host.Declare(h.host.Commands, host.Command[HopArguments]{
		Tool: "get_execution", Family: host.FamilyServices, Access: host.Reads, Run: h.getExecution,
		Description: "Gives the tree of the called service's own functions and SQL that ran for a hop, callers first. " +
			"Repeated calls from one caller are one entry with a count.",
	})
	host.Declare(h.host.Commands, host.Command[HopArguments]{
		ID: "hops.resend", Title: "Hops: Send the Hop Again",
		Tool: "resend_hop", Family: host.FamilyServices, Access: host.Changes, Run: h.resendHop,
		Description: "Sends a hop's request again, with its headers and body, as a new trace.",
	})
	host.Declare(h.host.Commands, host.Command[RedirectArguments]{
		Tool: "add_redirect", Family: host.FamilyServices, Access: host.Changes, Idempotent: true,
		Description: "Sends a service's calls for a URL prefix to another service's host, with the same path. " +
			"It holds at once, also for a service that runs, and is kept.",
		Run: func(_ context.Context, _ host.Call, in RedirectArguments) (host.Result, error) {
			err := h.AddRedirect(tracing.Redirect{From: in.From, Match: in.Match, To: in.To})
			answer := h.describeTracing()
			if tracing, runs := h.Tracing.Get()[in.From]; runs && !tracing.Hops {
				answer.Message += fmt.Sprintf(" %s is untraced, so its calls are not redirected: %s.", in.From, tracing.Reason)
			}
			return answer, err
		},
	})
	host.Declare(h.host.Commands, host.Command[RedirectMatch]{
		Tool: "remove_redirect", Family: host.FamilyServices, Access: host.Destroys,
		Description: "Removes a redirect, so that the calls go where the service sends them.",
		Run: func(_ context.Context, _ host.Call, in RedirectMatch) (host.Result, error) {
			err := h.RemoveRedirect(in.From, in.Match)
			return h.describeTracing(), err
		},
	})
	host.Declare(h.host.Commands, host.Command[tracingArguments]{
		Tool: "configure_tracing", Family: host.FamilyServices, Access: host.Adjusts, Idempotent: true, Run: h.configureTracing,
		Harmless: func(in tracingArguments) bool { return in == tracingArguments{} },
		Description: "Switches hops or execution recording on or off, for services that start from now on. " +
			"Gives the redirects, and what each running service reports or why it is untraced.",
	})
}

type getHopsArguments struct {
	TraceID string `json:"trace_id,omitempty" jsonschema:"as send_request gives it"`
	Brief   bool   `json:"brief,omitempty" jsonschema:"leave out headers and bodies"`
}

// HopArguments name a hop.
type HopArguments struct {
	HopID string `json:"hop_id" jsonschema:"an id from get_hops"`
}

// RedirectMatch says which calls a redirect takes.
type RedirectMatch struct {
	From  string `json:"from_service,omitempty" jsonschema:"the caller; every other service if left out"`
	Match string `json:"match" jsonschema:"a URL prefix, such as https://api.example.com/v1"`
}

// RedirectArguments describe a redirect.
type RedirectArguments struct {
	RedirectMatch
	To string `json:"to_service"`
}

type tracingArguments struct {
	Hops      *bool `json:"hops,omitempty" jsonschema:"false starts services with no tracer, and so with no redirects"`
	Execution *bool `json:"execution,omitempty"`
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (h *Hops) getHops(ctx context.Context, _ host.Call, in getHopsArguments) (host.Result, error) {
	data := host.Object{"hops": []host.Object{}, "trace_id": "", "dropped": host.Object{}, "untraced": host.Object{}}
	data["not_listed"] = h.store.Routine()
	if in.TraceID == "" {
		traces := []host.Object{}
		for _, request := range h.Latest(listedTraces) {
			first := request.Hops[0]
			traces = append(traces, host.Object{
				"trace_id": request.ID, "to": first.To, "method": first.Method, "path": h.host.Secrets.Veil().Text(first.Path),
				"status": first.Status, "hops": len(request.Hops),
			})
		}
		data["traces"] = traces
		if len(traces) == 0 {
			return host.Result{
				Message: "No request has been traced yet.", Data: data, Next: []string{"start_service", "send_request"},
			}, nil
		}
		in.TraceID = traces[0]["trace_id"].(string)
	}
	request, err := h.Request(ctx, in.TraceID)
	if err != nil {
		return host.Result{Next: []string{"send_request", "get_hops"}}, err
	}
	start, _ := request.Span()
	notes, untraced := []string{fmt.Sprintf("Hops: %d.", len(request.Hops))}, host.Object{}
	var list []host.Object
	for _, hop := range request.Hops {
		list = append(list, describeHop(hop, start, in.Brief, hop.Veil(h.host.Secrets.Veil())))
		if tracing, runs := h.Tracing.Get()[hop.To]; runs && !tracing.Hops && !hop.Served() && untraced[hop.To] == nil {
			untraced[hop.To], notes = tracing.Reason, append(notes, h.WhyNoExecution(hop))
		}
	}
	if dropped := h.Dropped(); len(dropped) > 0 {
		data["dropped"], notes = dropped, append(notes, "Some reports were dropped, so hops may be missing: see data.dropped.")
	}
	data["hops"], data["trace_id"], data["untraced"] = list, request.ID, untraced
	return host.Result{
		Message: strings.Join(notes, " "), Data: data, Next: []string{"get_execution", "resend_hop", "add_redirect"},
	}, nil
}

func describeHop(hop tracing.Hop, start time.Time, brief bool, veil secret.Veil) host.Object {
	shown := host.Object{
		"id": hop.ID, "parent": hop.Parent, "from": hop.From, "to": hop.To, "outside": hop.Outside, "method": hop.Method,
		"path":   veil.Text(hop.Path),
		"status": hop.Status, "start_ms": milliseconds(hop.Start.Sub(start)), "duration_ms": milliseconds(hop.Duration),
		"failed": hop.Failed(),
	}
	if call := hop.GRPC; call.Known {
		shown["grpc"] = host.Object{
			"method": call.Method, "status": call.Status, "status_name": call.StatusName(), "message": veil.Text(call.Message),
		}
	} else if call.Method != "" {
		shown["grpc"] = host.Object{"method": call.Method}
	}
	for key, text := range map[string]string{"error": hop.Error, "redirected_from": hop.Asked} {
		if text != "" {
			shown[key] = veil.Text(text)
		}
	}
	if !brief {
		for key, message := range map[string]tracing.Message{"request": hop.Request, "response": hop.Response} {
			body, isText := message.Text()
			shown[key] = host.Object{
				"headers": message.Headers(veil), "body": veil.Text(body),
				"size": message.Size, "truncated": message.Cut(), "binary": !isText,
			}
		}
	}
	return shown
}

func (h *Hops) getExecution(ctx context.Context, _ host.Call, in HopArguments) (host.Result, error) {
	hop, err := h.Hop(ctx, in.HopID)
	if err != nil {
		return host.Result{Next: []string{"get_hops"}}, err
	}
	calls, cut := h.Execution(hop)
	list := []host.Object{}
	for _, c := range calls {
		shown := host.Object{"function": c.Function, "file": h.host.Rel(c.File), "line": c.Line, "depth": c.Depth, "count": c.Count}
		if q := c.Query; q != nil {
			shown["sql"], shown["duration_ms"], shown["parameters"] = q.Text, milliseconds(q.Duration), q.Parameters
			if q.Error != "" {
				shown["error"] = q.Error
			}
		}
		list = append(list, shown)
	}
	message := fmt.Sprintf("Calls in %s: %d.", hop.To, len(calls))
	if len(calls) == 0 {
		message = h.WhyNoExecution(hop)
	} else if cut {
		message += " More ran than were recorded."
	}
	message = strings.TrimSpace(message + " " + h.Unrecorded(hop))
	return host.Result{
		Message: message, Data: host.Object{"service": hop.To, "calls": list, "truncated": cut}, Next: []string{
			"open_file", "add_breakpoint", "resend_hop",
		},
	}, nil
}

func (h *Hops) resendHop(ctx context.Context, _ host.Call, in HopArguments) (host.Result, error) {
	hop, err := h.Hop(ctx, in.HopID)
	if err != nil {
		return host.Result{Next: []string{"get_hops"}}, err
	}
	return h.services.AwaitAnswer(ctx, services.AnswerSeconds, func(life context.Context) (system.Exchange, error) {
		return h.Resend(life, hop)
	})
}

func (h *Hops) configureTracing(_ context.Context, _ host.Call, in tracingArguments) (host.Result, error) {
	var err error
	if in != (tracingArguments{}) {
		err = h.Configure(func(settings *Settings) {
			if in.Hops != nil {
				settings.Off = !*in.Hops
			}
			if in.Execution != nil {
				settings.NoExecution = !*in.Execution
			}
		})
	}
	return h.describeTracing(), err
}

func (h *Hops) describeTracing() host.Result {
	settings, running := h.Settings.Get(), host.Object{}
	for name, tracing := range h.Tracing.Get() {
		running[name] = tracing
	}
	return host.Result{
		Message: fmt.Sprintf("Redirects: %d.", len(settings.Redirects)),
		Data: host.Object{
			"hops": !settings.Off, "execution": !settings.NoExecution, "redirects": append([]tracing.Redirect{},
				settings.Redirects...), "services": running,
		},
		Next: []string{"send_request", "get_hops", "add_redirect", "remove_redirect"},
	}
}
