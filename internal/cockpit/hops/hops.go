// Package hops follows requests through the running services. It puts a tracer into each
// launch, collects what the tracers report, and keeps the redirects.
package hops

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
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

// View is what the traced services have reported lately.
type View struct {
	// Requests has the newest first.
	Requests []tracing.Request
	Edges    []tracing.Edge
	// Dropped counts, by service, the reports that there was no room for.
	Dropped map[string]int
	Routine tracing.Routine
}

// Settings are personal, and apply to a service from its next start. Redirects apply at once.
type Settings struct {
	Off         bool               `json:"off,omitempty"`
	NoExecution bool               `json:"no_execution,omitempty"`
	Redirects   []tracing.Redirect `json:"redirects,omitempty"`
}

// Hops follows requests through the services. The collector starts with the first service.
type Hops struct {
	*host.Topic[View]
	Settings *host.Topic[Settings]
	// Tracing says what each running service reports.
	Tracing *host.Topic[map[string]tracer.Tracing]
	// Lit is the hop whose execution shows on the flow map, if any.
	Lit *host.Topic[*LitHop]
	// Resent gives the trace id of each request that Resend has made.
	Resent *host.Event[string]

	host     *host.Host
	services *services.Services

	view     host.Publisher[View]
	settings host.Publisher[Settings]
	tracing  host.Publisher[map[string]tracer.Tracing]
	lit      host.Publisher[*LitHop]
	resent   host.Emitter[string]
	edits    host.Publisher[map[string]edits] // by service

	store     tracing.Store
	file      store.Record[Settings]
	collector func() (*tracing.Collector, error)

	// writingRules is held while the files of redirects are written.
	writingRules sync.Mutex
	rules        map[string]string // what each service's file holds

	mu   sync.Mutex
	runs map[string]context.Context // the life of each service's last run
}

// New makes the feature, which traces each service from its launch on.
func New(owner *host.Host, documents *documents.Documents, runner *run.Runner, services *services.Services) *Hops {
	h := &Hops{
		host: owner, services: services, file: store.Record[Settings]{Path: owner.PersonalFile("hops.json"), Version: 1},
		rules: map[string]string{}, runs: map[string]context.Context{},
	}
	h.Topic, h.Settings, h.Tracing, h.Lit = &h.view.Topic, &h.settings.Topic, &h.tracing.Topic, &h.lit.Topic
	h.collector = sync.OnceValues(h.listen)
	h.Resent = &h.resent.Event
	h.declareCommands()
	h.reload()
	owner.Watcher.File(h.file.Path, h.reload)
	runner.Amend(h.restoreBeforeLaunch)
	runner.Amend(h.trace)
	documents.Changed.SubscribeInline(h.edited)
	h.followServices()
	owner.Go(h.publish)
	owner.Go(h.restoreAll)
	return h
}

func (h *Hops) listen() (*tracing.Collector, error) {
	collector, err := tracing.Listen(&h.store)
	if err == nil {
		context.AfterFunc(h.host.Context(), collector.Close)
	}
	return collector, err
}

func (h *Hops) followServices() {
	h.services.AroundSend(h.record)
	h.services.ShareHops(services.HopSharing{Changed: h.store.Changed, Since: h.store.Share, Receive: h.receive})
	host.OnEvent(h.host, h.services.Repointed, func(rename services.Rename) { h.host.Alerts.Notify(h.repoint(rename)) })
	host.Follow(h.host, h.services.Topic, func(services.List) { h.host.Alerts.Report("redirects", h.writeRules()) })
}

// edited takes the lit hop off the flow map, since its statements are no longer where they ran.
func (h *Hops) edited(documents.Change) {
	if h.Lit.Get() != nil {
		h.Unlight()
	}
}

func (h *Hops) reload() {
	h.writingRules.Lock()
	settings, err := h.file.Load()
	if err == nil {
		h.settings.Set(settings)
	}
	h.writingRules.Unlock()
	h.host.Alerts.Report(hopsKey, cmp.Or(err, h.writeRules()))
}

// Configure changes the settings.
func (h *Hops) Configure(change func(*Settings)) error {
	before := h.Settings.Get()
	err := h.file.Update(change)
	h.reload()
	if now := h.Settings.Get(); (now.Off != before.Off || now.NoExecution != before.NoExecution) && len(h.Tracing.Get()) > 0 {
		h.host.Alerts.Flash(host.Alert{
			Key: "tracing", Level: host.LevelCaution, Text: "Services that run keep their tracing as it was: " +
				"restart them for the change to apply",
		})
	}
	return err
}

// hosts names the service at each address. Where several share one, it is the one that runs.
func (h *Hops) hosts() tracing.Hosts {
	hosts, list := tracing.Hosts{}, h.services.Get().Services
	for _, active := range []bool{false, true} {
		for _, service := range list {
			if service.State.Active() == active {
				hosts.Add(cmp.Or(service.RunsAs, service.Name), service.Address)
			}
		}
	}
	proxied := map[string]string{}
	for _, service := range list {
		for _, proxy := range service.Proxies {
			proxied[proxy] = cmp.Or(proxied[proxy], service.Name)
			hosts.AddProxy(service.Name, proxy, proxied[proxy] != service.Name)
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
		h.view.Update(func(old View) View {
			if len(requests) == 0 {
				old.Edges = nil
			}
			return View{requests, tracing.Edges(old.Edges, requests), h.store.Dropped(), h.store.Routine()}
		})
		host.Sleep(ctx, hopsEvery)
	}
}

// receive takes what another window's services have reported, of those that are on the canvas here.
func (h *Hops) receive(window string, spans []byte, names map[string]string) {
	if len(spans) > 0 {
		canvas := h.services.Get().Current()
		maps.DeleteFunc(names, func(_, name string) bool { return !canvas.Has(name) })
		h.store.Receive(window, spans, names)
	}
}

// Clear forgets the requests, and with them the edges.
func (h *Hops) Clear() {
	h.store.Clear()
	h.lit.Set(nil)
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
