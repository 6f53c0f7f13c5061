package hops

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/graph"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
)

// A request counts as complete once nothing has been reported of it for this long.
// Tracers report within 25 ms, unless the machine is busy.
const (
	// tracedQuiet is for a request with a hop that a traced service has not reported yet.
	tracedQuiet = 5 * time.Second
	// localQuiet is for a request with a hop to something else on this machine, which may have OpenTelemetry.
	localQuiet = 500 * time.Millisecond
)

// Peek gives a request as far as it has been reported.
func (h *Hops) Peek(trace string) (tracing.Request, bool) { return h.store.Request(trace, h.hosts()) }

// Latest gives the newest requests.
func (h *Hops) Latest(n int) []tracing.Request { return h.store.Latest(n, h.hosts()) }

// Dropped counts, by service, the reports that there was no room for.
func (h *Hops) Dropped() map[string]int { return h.store.Dropped() }

// Request gives a request, once the reports that are under way have arrived. Its code is trace_not_found.
func (h *Hops) Request(ctx context.Context, trace string) (tracing.Request, error) {
	trace, asked := strings.ToLower(strings.TrimSpace(trace)), time.Now()
	for {
		changed := h.store.Changed()
		request, found := h.Peek(trace)
		due := request.Updated.Add(h.quietFor(request))
		if !found {
			due = asked.Add(localQuiet)
		}
		if wait := min(time.Until(due), time.Until(asked.Add(2*tracedQuiet))); wait > 0 {
			select {
			case <-ctx.Done():
				return request, ctx.Err()
			case <-changed:
			case <-time.After(wait):
			}
		} else if found {
			return request, nil
		} else {
			return request, host.Fail("trace_not_found",
				"there is no trace %q: use the trace_id of a request that was sent lately", trace)
		}
	}
}

// quietFor says how long a request must have had no report to count as complete.
// It relies on each service reporting its outgoing calls before the request that led to them.
func (h *Hops) quietFor(request tracing.Request) (quiet time.Duration) {
	traced := h.Tracing.Get()
	for _, hop := range request.Hops {
		switch {
		case hop.From == tracing.Unknown && hop.Expects():
			quiet = max(quiet, localQuiet)
		case hop.Served() || hop.Status == 0:
		case traced[hop.To].Hops:
			return tracedQuiet
		case hop.Local():
			quiet = localQuiet
		}
	}
	return quiet
}

// Hop finds a hop in its request. Its code is hop_not_found.
func (h *Hops) Hop(ctx context.Context, id string) (tracing.Hop, error) {
	if trace, known := h.store.TraceOf(id); known {
		request, err := h.Request(ctx, trace)
		if hop, found := request.Find(id); found || err != nil {
			return hop, err
		}
	}
	return tracing.Hop{}, host.Fail("hop_not_found", "there is no hop %q: use the id of one of a request that was sent lately", id)
}

// Execution gives the functions and the queries that ran for a hop, with absolute files, and with secrets masked.
func (h *Hops) Execution(hop tracing.Hop) (calls []tracing.Call, cut bool) {
	calls, cut = hop.Execution()
	service, _ := h.services.Get().Find(hop.To)
	veil := hop.Veil(h.host.Secrets.Veil())
	for i := range calls {
		calls[i].Mask(veil)
		if calls[i].File == "" { // a query that no recorded function has run
			continue
		}
		if !filepath.IsAbs(calls[i].File) {
			calls[i].File = filepath.Join(service.Cwd, calls[i].File)
		}
		calls[i].File = h.host.Abs(calls[i].File)
		h.edits.Get()[hop.To].move(&calls[i])
	}
	return calls, cut
}

// WhyNoExecution explains why a hop has no execution.
func (h *Hops) WhyNoExecution(hop tracing.Hop) string {
	tracing, runs := h.Tracing.Get()[hop.To]
	switch {
	case hop.Outside:
		return hop.To + " is no service, so what ran there is not known."
	case runs && !tracing.Hops:
		return hop.To + " is untraced: " + tracing.Reason + "."
	case runs && !tracing.Execution:
		return hop.To + " records no execution: " + tracing.Reason + "."
	case !hop.Served() && hop.Status == 0 && hop.Error != "":
		return hop.To + " gave no answer, so what ran there is not known."
	case !hop.Served():
		return hop.To + " has not reported this hop."
	}
	return "None of " + hop.To + "'s own functions ran."
}

// Resend sends a hop's request again, from the runner and with its credentials, as the start of a new trace.
func (h *Hops) Resend(ctx context.Context, hop tracing.Hop) (system.Exchange, error) {
	if err := h.host.Trust.Require(); err != nil {
		return system.Exchange{}, err
	}
	headers, err := hop.Replay()
	if err != nil {
		return system.Exchange{}, host.Fail(host.CodeInvalidArgument, "the hop cannot be sent again: %w", err)
	}
	origin := hop.Origin
	service, _ := h.services.Get().Find(hop.To)
	if at, err := url.Parse(service.Address); err == nil && at.Host != "" && !hop.Outside {
		origin = at.Scheme + "://" + at.Host
	}
	x, err := system.NewExchange(system.Request{
		Service: hop.To, Method: hop.Method, Path: hop.Path, Headers: headers, Body: hop.Request.Body,
	}, origin)
	if err != nil {
		return system.Exchange{}, err
	}
	done, answered := h.record(x), h.services.WarnIfUnanswered(ctx, hop.To, x.Sent)
	err = x.Send(ctx)
	answered()
	done()
	h.resent.Emit(x.TraceID)
	return *x, err
}

// LitHop is a hop whose statements are known.
type LitHop struct{ Ran []graph.Ran }

// Light shows on the flow map what ran for a hop, in place of any other.
func (h *Hops) Light(hop tracing.Hop) {
	calls, _ := h.Execution(hop)
	times := map[graph.Stop]int{}
	for _, call := range calls {
		for _, s := range call.Statements {
			times[graph.Stop{
				File: h.host.Rel(call.File), Line: s.Line, Column: s.Column, EndLine: s.EndLine, EndColumn: s.EndColumn,
			}] += s.Times
		}
	}
	var lit *LitHop
	if len(times) > 0 {
		lit = &LitHop{}
		for statement, n := range times {
			lit.Ran = append(lit.Ran, graph.Ran{Stop: statement, Times: n})
		}
	}
	h.lit.Set(lit)
}

// Unlight takes the lit hop off the flow map.
func (h *Hops) Unlight() { h.lit.Set(nil) }
