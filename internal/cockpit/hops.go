package cockpit

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

const (
	hopsKey = "hops"
	// listedRequests is how many of the latest requests the windows get, and hopsEvery how often at most.
	listedRequests = 200
	hopsEvery      = 250 * time.Millisecond
)

// HopsView is what the traced services have reported lately.
type HopsView struct {
	// Requests has the newest first.
	Requests []tracing.Request
	Edges    []tracing.Edge
	// Dropped counts, by service, the reports that there was no room for.
	Dropped map[string]int
}

// TracingSettings are personal, and apply to a service from its next start. Redirects apply at once.
type TracingSettings struct {
	Off         bool               `json:"off,omitempty"`
	NoExecution bool               `json:"no_execution,omitempty"`
	Redirects   []tracing.Redirect `json:"redirects,omitempty"`
}

// Hops follows requests through the services. The collector starts with the first service.
type Hops struct {
	Topic[HopsView]
	Settings Topic[TracingSettings]
	// Tracing says what each service that runs reports.
	Tracing Topic[map[string]tracer.Tracing]
	// Lit is the hop whose execution shows on the flow map, if any.
	Lit Topic[*LitHop]

	c         *Cockpit
	store     tracing.Store
	file      store.Record[TracingSettings]
	collector func() (*tracing.Collector, error)

	// ruling is held while the files of redirects are written.
	ruling sync.Mutex
	rules  map[string]string // what each service's file holds

	mu   sync.Mutex
	runs map[string]context.Context // the life of each service's last run
}

func newHops(c *Cockpit) *Hops {
	h := &Hops{
		c: c, file: store.Record[TracingSettings]{Path: c.personalFile("hops.json"), Version: 1},
		rules: map[string]string{}, runs: map[string]context.Context{},
	}
	h.collector = sync.OnceValues(func() (*tracing.Collector, error) {
		collector, err := tracing.Listen(&h.store)
		if err == nil {
			context.AfterFunc(c.ctx, collector.Close)
		}
		return collector, err
	})
	return h
}

func (h *Hops) start() {
	h.reload()
	h.c.watcher.File(h.file.Path, h.reload)
	h.c.Services.Amend(h.trace)
	h.c.Services.AroundSend(h.record)
	h.c.Services.Repointed.Subscribe(func(rename Rename) { h.c.Go(func(context.Context) error { return h.repoint(rename) }) })
	h.c.Documents.Changed.Subscribe(func(Change) { // its statements are no longer where they ran
		if h.Lit.Get() != nil {
			h.Lit.Set(nil)
		}
	})
	h.c.Go(h.publish)
	h.c.Go(func(ctx context.Context) error {
		h.c.Services.Follow(ctx, func(ServiceList) { h.c.Alerts.Report("redirects", h.writeRules()) })
		return nil
	})
}

func (h *Hops) reload() {
	h.ruling.Lock()
	settings, err := h.file.Load()
	if err == nil {
		h.Settings.Set(settings)
	}
	h.ruling.Unlock()
	h.c.Alerts.Report(hopsKey, cmp.Or(err, h.writeRules()))
}

// Configure changes the settings.
func (h *Hops) Configure(change func(*TracingSettings)) error {
	before := h.Settings.Get()
	err := h.file.Update(change)
	h.reload()
	if now := h.Settings.Get(); (now.Off != before.Off || now.NoExecution != before.NoExecution) && len(h.Tracing.Get()) > 0 {
		h.c.Alerts.flash(Alert{Key: "tracing", Level: LevelCaution, Text: "Services that run keep their tracing as it was: restart them for the change to apply"})
	}
	return err
}

// trace puts the tracer into a service that is about to start. Nothing that goes wrong here keeps it from starting.
func (h *Hops) trace(life context.Context, starting *Starting) error {
	name, settings := starting.Name, h.Settings.Get()
	tracing := tracer.Tracing{Reason: "tracing is switched off"}
	if !settings.Off {
		tracing = h.inject(life, starting, !settings.NoExecution)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.runs[name] = life
	h.setTracing(func(all map[string]tracer.Tracing) { all[name] = tracing })
	context.AfterFunc(life, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.runs[name] == life {
			h.setTracing(func(all map[string]tracer.Tracing) { delete(all, name) })
		}
	})
	return life.Err()
}

func (h *Hops) setTracing(change func(map[string]tracer.Tracing)) {
	h.Tracing.Update(func(old map[string]tracer.Tracing) map[string]tracer.Tracing {
		all := map[string]tracer.Tracing{}
		maps.Copy(all, old)
		change(all)
		return all
	})
}

func (h *Hops) inject(ctx context.Context, starting *Starting, execution bool) tracer.Tracing {
	collector, err := h.collector()
	if err == nil {
		err = h.writeRules(starting.Name)
	}
	if err != nil {
		return tracer.Tracing{Reason: err.Error()}
	}
	task := hopsKey + ":" + starting.Name
	defer h.c.Activity.Progress(task, "")
	service, _ := h.c.Services.Get().Find(starting.Name)
	project := h.c.Root
	if service.Project != "" && !store.Within(project, service.Project) {
		project = service.Project
	}
	return tracer.Inject(ctx, starting.Config, tracer.Run{
		Address: collector.Address(), Token: collector.Admit(starting.Name), Redirects: h.rulesFile(starting.Name),
		Execution: execution, Project: project, F5: starting.F5, Progress: func(text string) { h.c.Activity.Progress(task, text) },
	})
}

// hosts names the service at each address. Where several share one, it is the one that runs.
func (h *Hops) hosts() tracing.Hosts {
	hosts, list := tracing.Hosts{}, h.c.Services.Get().Services
	for _, active := range []bool{false, true} {
		for _, service := range list {
			if service.State.Active() == active {
				hosts.Add(cmp.Or(service.RunsAs, service.Name), service.Address)
			}
		}
	}
	return hosts
}

func (h *Hops) publish(ctx context.Context) error {
	for changed := h.store.Changed(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
		changed = h.store.Changed()
		requests := h.store.Latest(listedRequests, h.hosts())
		h.Update(func(old HopsView) HopsView {
			if len(requests) == 0 {
				old.Edges = nil
			}
			return HopsView{requests, tracing.Edges(old.Edges, requests), h.store.Dropped()}
		})
		select {
		case <-ctx.Done():
		case <-time.After(hopsEvery):
		}
	}
}

// hear takes what another window's services have reported, of those that are on the canvas here.
func (h *Hops) hear(window string, spans []byte, names map[string]string) {
	if len(spans) > 0 {
		canvas := h.c.Services.Get().Current()
		maps.DeleteFunc(names, func(_, name string) bool { return !canvas.Has(name) })
		h.store.Hear(window, spans, names)
	}
}

// Clear forgets the requests, and with them the edges.
func (h *Hops) Clear() {
	h.store.Clear()
	h.Lit.Set(nil)
}

// record makes a request of the runner the first hop of a trace.
func (h *Hops) record(x *system.Exchange) (done func()) {
	span := tracing.Begin(tracing.Runner)
	span.Join(x.Sent.Headers["Traceparent"])
	x.TraceID, x.Sent.Headers["Traceparent"] = span.Trace, span.Traceparent()
	return func() {
		span.Method, span.URL, span.Status, span.Error, span.Start, span.Duration = x.Sent.Method, x.URL, x.Status, x.Err, x.At, x.Duration
		span.Request, span.Response = tracing.NewMessage(x.Sent.Headers, x.Sent.Body), tracing.NewMessage(x.Headers, x.Body)
		h.store.Add(span)
	}
}
