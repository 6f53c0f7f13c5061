package hops

import (
	"context"
	"maps"

	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/store"
	"flightdeck/internal/tracing/tracer"
)

// trace puts the tracer into a service that is about to start. Nothing that goes wrong here keeps it from starting.
func (h *Hops) trace(life context.Context, launch *run.Launch) error {
	// Hops run between services, so a program that is no service has none. An app host's dashboard would inherit its tracer.
	if launch.Name == "" || launch.Untraced || launch.AppHost {
		return nil
	}
	name, settings := launch.Name, h.Settings.Get()
	tracing := tracer.Tracing{Reason: "tracing is switched off"}
	if !settings.Off {
		tracing = h.inject(life, launch, !settings.NoExecution)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.runs[name] = life
	h.setEdits(name, func(edits) edits { return edits{} })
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
	h.tracing.Update(func(old map[string]tracer.Tracing) map[string]tracer.Tracing {
		all := map[string]tracer.Tracing{}
		maps.Copy(all, old)
		change(all)
		return all
	})
}

func (h *Hops) inject(ctx context.Context, launch *run.Launch, execution bool) tracer.Tracing {
	collector, err := h.collector()
	if err == nil {
		err = h.writeRules(launch.Name)
	}
	if err != nil {
		return tracer.Tracing{Reason: err.Error()}
	}
	task := hopsKey + ":" + launch.Name
	defer h.host.Activity.Progress(task, "")
	service, _ := h.services.Get().Find(launch.Name)
	project := h.host.Root
	if service.Project != "" && !store.Within(project, service.Project) {
		project = service.Project
	}
	return tracer.Inject(ctx, launch.Config, tracer.Run{
		Address: collector.Address(), Token: collector.Admit(launch.Name), Redirects: h.rulesFile(launch.Name),
		Execution: execution, Project: project, F5: launch.Kind == run.AsF5, Progress: func(text string) {
			h.host.Activity.Progress(task, text)
		},
	})
}
