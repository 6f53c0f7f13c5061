package tracing

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Routine counts the requests that a system makes of itself all day. They are kept apart, so that they never push a real
// request out of the Store or the list.
type Routine struct {
	HealthChecks int `json:"health_checks"`
	Exports      int `json:"telemetry_exports"`
}

// maxRoutine is how many routine requests are kept. Until its last span has come, one may still prove to be part of a real
// request.
const maxRoutine = 64

// healthCheckMark is a line that the .NET tracer adds to the response's head for an endpoint of MapHealthChecks. No header
// has a space in its name.
const healthCheckMark = "health check: yes\n"

var (
	healthPath  = regexp.MustCompile(`(?i)^/((api|actuator|_|-|q)/)?(health(z|checks?|y)?|alive|live(z|ness)|ready(z)?|readiness)(/(live|ready|startup|liveness|readiness))?/?$`)
	healthAgent = regexp.MustCompile(`^(kube-probe|ELB-HealthChecker|GoogleHC|Consul Health Check|Envoy/HC)`)
	// exportPath knows OTLP, Zipkin, Jaeger, Application Insights, Sentry, Seq and Loki.
	exportPath = regexp.MustCompile(`/v1/(traces|metrics|logs)$|^/opentelemetry\.proto\.collector\.|^/api/v2/spans$|^/api/traces$|` +
		`^/v2(\.1)?/track$|^/api/\d+/envelope/$|^/ingest/clef$|^/api/events/raw$|^/loki/api/v1/push$`)
)

// isOTLPCall reports whether the span is a call of an official OpenTelemetry exporter, all of which say so in their User-Agent.
func (s *Span) isOTLPCall() bool {
	return s.Kind == Client && s.Service != Runner && strings.Contains(s.Request.Head, "OTLP") &&
		strings.Contains(s.Request.unmasked()["User-Agent"], "OTLP")
}

// routine gives a count of one if a request that begins with this span is routine.
func (s *Span) routine() Routine {
	path := bare(s.URL)
	switch reads := s.Method == http.MethodGet || s.Method == http.MethodHead; {
	case s.Service == Runner:
	case reads && (healthPath.MatchString(path) || healthAgent.MatchString(s.Request.unmasked()["User-Agent"])),
		strings.HasPrefix(path, "/grpc.health.v1.Health/"), strings.HasSuffix(s.Response.Head, healthCheckMark):
		return Routine{HealthChecks: 1}
	case s.Method == http.MethodPost && exportPath.MatchString(path),
		reads && strings.HasPrefix(s.Request.unmasked()["User-Agent"], "Prometheus/"):
		return Routine{Exports: 1}
	}
	return Routine{}
}

// classify decides by its first span whether a trace is routine. A request of the runner never is.
func (s *Store) classify(t *trace, span *Span) {
	isSide := span.Kind == Client || span.Kind == Server
	if isSide && (t.first == nil || span.Service == Runner || t.first.Service != Runner && span.Start.Before(t.first.Start)) {
		t.first = span
		s.setRoutine(t, span.routine())
	}
}

func (s *Store) setRoutine(t *trace, routine Routine) {
	s.routine.HealthChecks += routine.HealthChecks - t.routine.HealthChecks
	s.routine.Exports += routine.Exports - t.routine.Exports
	if t.routine == (Routine{}) && routine != (Routine{}) {
		s.routines = append(s.routines, t)
	}
	t.routine = routine
}

// matchRoutine counts the two sides of one call once. The callee's side then shares the fate of the caller's.
func (s *Store) matchRoutine(caller, callee *trace, served *Span) {
	if caller != callee && callee.first == served {
		s.setRoutine(callee, Routine{})
	}
}

// dropRoutine forgets all but the latest routine requests.
func (s *Store) dropRoutine() {
	for ; len(s.routines) > maxRoutine; s.routines = s.routines[1:] {
		if t := s.routines[0]; t.routine != (Routine{}) {
			for _, served := range t.callees {
				if callee := s.traces[served.Trace]; callee != nil && callee.first == served {
					s.forget(callee)
				}
			}
			s.forget(t)
		}
	}
}

func (s *Store) forget(t *trace) {
	if s.traces[t.id] != t {
		return
	}
	for i, other := range slices.Backward(s.order) { // it is among the newest
		if other == t {
			s.order = slices.Delete(s.order, i, i+1)
			break
		}
	}
	delete(s.traces, t.id)
	s.size -= t.size
}

// Routine counts the health checks and the exports of telemetry so far.
func (s *Store) Routine() Routine {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.routine
}
