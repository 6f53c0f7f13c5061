package apphost

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system/aspire"
)

// resource is one replica of a project. It keeps its name through the host's restarts.
type resource struct {
	system *system
	// key is the resource's name in lower case, instance is the replica's id, and name is the service's name.
	key, instance, name string
	// These are under system.mu. claimed means that a session of the host is using the resource.
	profileURLs []string
	claimed     bool

	// mu is held while the project is begun or restarted.
	mu      sync.Mutex
	current *attempt
}

// attempt is one process of a resource.
type attempt struct {
	run     *run.Run
	ctx     context.Context
	session *aspire.Session
	hosted  services.Hosted
	// replaced closes if a restart from our side gives the session another process.
	replaced chan struct{}
}

// runFailure is the error of a run, which the services have already shown to the person.
type runFailure struct{ error }

func (f runFailure) Unwrap() error { return f.error }

// resourceFor claims the resource that a request means. Replicas after the first get a number after their name.
func (s *system) resourceFor(request aspire.Request) (*resource, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending {
		return nil, fmt.Errorf("%s is stopping: %w", s.name, context.Canceled)
	}
	key, instance := strings.ToLower(request.Resource()), request.Instance()
	for _, r := range s.resources {
		if r.key == key && r.instance == instance && (instance != "" || !r.claimed) {
			r.claimed = true
			return r, nil
		}
	}
	name := request.Resource()
	for n := 2; s.hasName(name) || s.services.NameIsTaken(name); n++ {
		name = fmt.Sprintf("%s %d", request.Resource(), n)
	}
	r := &resource{system: s, key: key, instance: instance, name: name, claimed: true}
	s.resources = append(s.resources, r)
	return r, nil
}

func (s *system) hasName(name string) bool {
	return slices.ContainsFunc(s.resources, func(r *resource) bool { return r.name == name })
}

func (s *system) isEnding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ending
}

func (r *resource) release() {
	r.system.mu.Lock()
	defer r.system.mu.Unlock()
	r.claimed = false
}

// serve starts the project for a session of the host, and returns once its process runs. The end of ctx stops it.
func (r *resource) serve(ctx context.Context, session *aspire.Session, hosted services.Hosted) error {
	r.stop() // the host may ask again before the last process has ended
	r.mu.Lock()
	begun, err := r.begin(ctx, session, hosted)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	if err := begun.run.AwaitLaunch(ctx); err != nil {
		return runFailure{err}
	}
	return nil
}

// begin needs r.mu.
func (r *resource) begin(ctx context.Context, session *aspire.Session, hosted services.Hosted) (*attempt, error) {
	if r.system.isEnding() {
		return nil, context.Canceled
	}
	a := &attempt{ctx: ctx, session: session, hosted: hosted, replaced: make(chan struct{})}
	if err := r.system.services.BeginHosted(hosted, func(begun *run.Run) { r.report(a, begun) }); err != nil {
		return nil, err
	}
	r.current = a
	r.system.noteProxies(r, hosted)
	return a, nil
}

// report passes a run's process, output and end on to the host, in that order.
func (r *resource) report(a *attempt, begun *run.Run) {
	a.run = begun
	stopForwarding := r.system.services.Printed.SubscribeInline(func(output services.Output) {
		isError := output.Category == host.CategoryStderr
		if output.Service == r.name && (isError || output.Category == host.CategoryStdout) {
			for line := range strings.Lines(string(output.Printed)) { // the dashboard shows the colour codes
				a.session.Log(isError, strings.TrimRight(line, "\r\n"))
			}
		}
	})
	stopObeying := context.AfterFunc(a.ctx, func() {
		if !begun.Get().Over { // a failed start ends the host's session too, and stopping its run would withdraw its alert
			_ = begun.Stop(context.Background())
		}
	})
	var started, ended sync.Once
	begun.SubscribeInline(func(state run.State) {
		if state.Pid != 0 {
			started.Do(func() { a.session.Started(state.Pid) })
		}
		if state.Over {
			ended.Do(func() {
				stopForwarding()
				stopObeying()
				r.reportEnd(a, state)
			})
		}
	})
}

func (r *resource) reportEnd(a *attempt, state run.State) {
	select {
	case <-a.replaced:
		return
	default:
	}
	r.release()
	if !state.Launched && state.Outcome.Err != nil && !state.Stopping {
		a.session.Log(true, state.Outcome.Err.Error())
		state.ExitCode = new(1)
	}
	a.session.End(state.ExitCode)
}

func (r *resource) stop() {
	r.mu.Lock()
	current := r.current
	r.mu.Unlock()
	if current != nil {
		_ = current.run.Stop(context.Background())
	}
}

// restart gives the host's session a new process, which is how the protocol lets an IDE restart a project.
func (r *resource) restart(ctx context.Context) error {
	if err := r.system.documents.SaveAll(); err != nil {
		return err
	}
	r.mu.Lock()
	last := r.current
	if state := last.run.Get(); state.Over || state.Stopping {
		r.mu.Unlock()
		return services.RefuseStart(r.name, r.system.name)
	}
	close(last.replaced)
	_ = last.run.Stop(context.Background())
	begun, err := r.begin(last.ctx, last.session, last.hosted)
	r.mu.Unlock()
	if err != nil {
		r.release()
		last.session.End(last.run.Get().ExitCode)
		return err
	}
	return begun.run.AwaitLaunch(context.WithoutCancel(ctx))
}
