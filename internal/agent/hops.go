package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
)

// listedTraces is how many of the latest requests get_hops names.
const listedTraces = 20

func (s *Server) addHopTools() {
	add(s, tool[getHopsArguments]{
		name: "get_hops", access: reads, run: s.getHops,
		description: "Gives the calls that one request led to, each after its parent: which services and outside hosts it reached, and what each answered. " +
			"Credentials are masked. Without trace_id, gives the latest request and lists those before it.",
	})
	add(s, tool[hopID]{
		name: "get_execution", access: reads, run: s.getExecution,
		description: "Gives the tree of the called service's own functions that ran for a hop, callers first. Repeated calls from one caller are one entry with a count.",
	})
	add(s, tool[hopID]{
		name: "resend_hop", access: changes, run: s.resendHop,
		description: "Sends a hop's request again, with its headers and body, as a new trace.",
	})
	add(s, tool[addRedirectArguments]{
		name: "add_redirect", access: changes, idempotent: true,
		description: "Sends a service's calls for a URL prefix to another service's host, with the same path. It holds at once, also for a service that runs, and is kept.",
		run: func(_ context.Context, _ *call, in addRedirectArguments) (reply, error) {
			err := s.c.Hops.AddRedirect(tracing.Redirect{From: in.From, Match: in.Match, To: in.To})
			answer := s.tracing()
			if tracing, runs := s.c.Hops.Tracing.Get()[in.From]; runs && !tracing.Hops {
				answer.message += fmt.Sprintf(" %s is untraced, so its calls are not redirected: %s.", in.From, tracing.Reason)
			}
			return answer, err
		},
	})
	add(s, tool[redirectMatch]{
		name: "remove_redirect", access: destroys,
		description: "Removes a redirect, so that the calls go where the service sends them.",
		run: func(_ context.Context, _ *call, in redirectMatch) (reply, error) {
			err := s.c.Hops.RemoveRedirect(in.From, in.Match)
			return s.tracing(), err
		},
	})
	add(s, tool[tracingArguments]{
		name: "configure_tracing", access: changes, idempotent: true, run: s.configureTracing,
		harmless:    func(in tracingArguments) bool { return in == tracingArguments{} },
		description: "Switches hops or execution recording on or off, for services that start from now on. Gives the redirects, and what each running service reports or why it is untraced.",
	})
}

type getHopsArguments struct {
	TraceID string `json:"trace_id,omitempty" jsonschema:"as send_request gives it"`
	Brief   bool   `json:"brief,omitempty" jsonschema:"leave out headers and bodies"`
}

type hopID struct {
	HopID string `json:"hop_id" jsonschema:"an id from get_hops"`
}

type redirectMatch struct {
	From  string `json:"from_service,omitempty" jsonschema:"the caller; every other service if left out"`
	Match string `json:"match" jsonschema:"a URL prefix, such as https://api.example.com/v1"`
}

type addRedirectArguments struct {
	redirectMatch
	To string `json:"to_service"`
}

type tracingArguments struct {
	Hops      *bool `json:"hops,omitempty" jsonschema:"false starts services with no tracer, and so with no redirects"`
	Execution *bool `json:"execution,omitempty"`
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (s *Server) getHops(ctx context.Context, _ *call, in getHopsArguments) (reply, error) {
	data := object{"hops": []object{}, "trace_id": "", "dropped": object{}, "untraced": object{}}
	if in.TraceID == "" {
		traces := []object{}
		for _, request := range s.c.Hops.Latest(listedTraces) {
			first := request.Hops[0]
			traces = append(traces, object{"trace_id": request.ID, "to": first.To, "method": first.Method, "path": first.Path, "status": first.Status, "hops": len(request.Hops)})
		}
		if data["traces"] = traces; len(traces) == 0 {
			return reply{message: "No request has been traced yet.", data: data, next: []string{"start_service", "send_request"}}, nil
		}
		in.TraceID = traces[0]["trace_id"].(string)
	}
	request, err := s.c.Hops.Request(ctx, in.TraceID)
	if err != nil {
		return reply{next: []string{"send_request", "get_hops"}}, err
	}
	start, _ := request.Span()
	notes, untraced := []string{fmt.Sprintf("Hops: %d.", len(request.Hops))}, object{}
	var list []object
	for _, hop := range request.Hops {
		list = append(list, describeHop(hop, start, in.Brief))
		if tracing, runs := s.c.Hops.Tracing.Get()[hop.To]; runs && !tracing.Hops && !hop.Served() && untraced[hop.To] == nil {
			untraced[hop.To], notes = tracing.Reason, append(notes, s.c.Hops.WhyNoExecution(hop))
		}
	}
	if dropped := s.c.Hops.Dropped(); len(dropped) > 0 {
		data["dropped"], notes = dropped, append(notes, "Some reports were dropped, so hops may be missing: see data.dropped.")
	}
	data["hops"], data["trace_id"], data["untraced"] = list, request.ID, untraced
	return reply{message: strings.Join(notes, " "), data: data, next: []string{"get_execution", "resend_hop", "add_redirect"}}, nil
}

func describeHop(hop tracing.Hop, start time.Time, brief bool) object {
	shown := object{
		"id": hop.ID, "parent": hop.Parent, "from": hop.From, "to": hop.To, "outside": hop.Outside, "method": hop.Method, "path": hop.Path,
		"status": hop.Status, "start_ms": milliseconds(hop.Start.Sub(start)), "duration_ms": milliseconds(hop.Duration),
	}
	for key, text := range map[string]string{"error": hop.Error, "redirected_from": hop.Asked} {
		if text != "" {
			shown[key] = text
		}
	}
	if !brief {
		for key, message := range map[string]tracing.Message{"request": hop.Request, "response": hop.Response} {
			body, isText := message.Text()
			shown[key] = object{"headers": message.Headers(), "body": body, "size": message.Size, "truncated": message.Cut(), "binary": !isText}
		}
	}
	return shown
}

func (s *Server) getExecution(ctx context.Context, _ *call, in hopID) (reply, error) {
	hop, err := s.c.Hops.Hop(ctx, in.HopID)
	if err != nil {
		return reply{next: []string{"get_hops"}}, err
	}
	calls, cut := s.c.Hops.Execution(hop)
	list := []object{}
	for _, c := range calls {
		list = append(list, object{"function": c.Function, "file": s.c.Rel(c.File), "line": c.Line, "depth": c.Depth, "count": c.Count})
	}
	message := fmt.Sprintf("Calls in %s: %d.", hop.To, len(calls))
	if len(calls) == 0 {
		message = s.c.Hops.WhyNoExecution(hop)
	} else if cut {
		message += " More ran than were recorded."
	}
	return reply{message: message, data: object{"service": hop.To, "calls": list, "truncated": cut}, next: []string{"open_file", "add_breakpoint", "resend_hop"}}, nil
}

func (s *Server) resendHop(ctx context.Context, _ *call, in hopID) (reply, error) {
	hop, err := s.c.Hops.Hop(ctx, in.HopID)
	if err != nil {
		return reply{next: []string{"get_hops"}}, err
	}
	return s.exchange(ctx, answerWait, func(life context.Context) (system.Exchange, error) { return s.c.Hops.Resend(life, hop) })
}

func (s *Server) configureTracing(_ context.Context, _ *call, in tracingArguments) (reply, error) {
	var err error
	if in != (tracingArguments{}) {
		err = s.c.Hops.Configure(func(settings *cockpit.TracingSettings) {
			if in.Hops != nil {
				settings.Off = !*in.Hops
			}
			if in.Execution != nil {
				settings.NoExecution = !*in.Execution
			}
		})
	}
	return s.tracing(), err
}

func (s *Server) tracing() reply {
	settings, running := s.c.Hops.Settings.Get(), object{}
	for name, tracing := range s.c.Hops.Tracing.Get() {
		running[name] = tracing
	}
	return reply{
		message: fmt.Sprintf("Redirects: %d.", len(settings.Redirects)),
		data:    object{"hops": !settings.Off, "execution": !settings.NoExecution, "redirects": append([]tracing.Redirect{}, settings.Redirects...), "services": running},
		next:    []string{"send_request", "get_hops", "add_redirect", "remove_redirect"},
	}
}
