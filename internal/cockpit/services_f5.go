package cockpit

import (
	"cmp"
	"context"
	"slices"

	"flightdeck/dap"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

// adopt makes what F5 is about to start a run of its profile's service, and of
// each configuration for the same project and profile. life ends with that run.
func (s *Services) adopt(life context.Context, plan *profiles.Plan, debuggee *Debuggee) error {
	r := s.adopted(life, plan)
	if r == nil {
		return nil
	}
	number := r.session.Get().Run
	config := launchjson.Config(debuggee.Arguments)
	config["env"] = map[string]any{}
	for name, value := range plan.Env {
		config.SetEnv(name, value)
	}
	s.say(r, "Starting, as the launch profile.")
	s.c.Alerts.Notify(s.expect(r, r.definition.Launch.Config))
	undo := []func(){
		s.c.Output.Printed.Subscribe(func(piece OutputLine) {
			if piece.Category != CategoryBuild && piece.Category != CategoryRun {
				s.print(r, piece)
			}
		}),
		s.followPauses(r), s.watchEdits(r, r.definition.Launch),
	}
	s.c.Go(func(context.Context) error {
		defer close(r.done)
		<-life.Done()
		last, _ := r.session.Wait(s.c.ctx, func(state DebugState) bool { return !state.Active() || state.Run != number })
		for _, cancel := range undo {
			cancel()
		}
		if last.Run == number && last.Phase == dap.Terminated {
			s.fail(r, cmp.Or(last.Failure, s.ended(r, last.ExitCode)))
		}
		s.finish(r)
		return nil
	})
	started, host := debuggee.Started, system.HostAmong(plan.URLs)
	debuggee.Started = func(ctx context.Context) {
		s.launched(ctx, r, host)
		started(ctx)
	}
	starting := &Starting{Name: r.name, Host: cmp.Or(host, r.service.Host), Debug: !debuggee.NoDebug, F5: true, Config: config}
	s.change(func() { r.debugged, r.address, r.port = starting.Debug, host, system.Port(host) })
	err := s.amend(life, starting)
	debuggee.Arguments = starting.Config
	return err
}

// adopted registers the run, under the name that is on the canvas if one is. It is nil if the plan is no service's.
func (s *Services) adopted(life context.Context, plan *profiles.Plan) (r *serviceRun) {
	main, list := s.c.Debug.Main(), s.Get()
	s.change(func() {
		same := slices.DeleteFunc(s.catalog.Running(plan.Profile), func(d *system.Definition) bool {
			last := s.runs[d.Name]
			return last != nil && !last.over && !last.f5
		})
		if len(same) == 0 {
			return
		}
		shown := same[max(slices.IndexFunc(same, func(d *system.Definition) bool { return list.Current().Has(d.Name) }), 0)]
		service, _ := list.Find(shown.Name)
		r = s.newRun(shown, service, func() {
			if life.Err() == nil {
				main.Stop()
			}
		})
		r.f5, r.session = true, main
		for _, d := range same {
			s.runs[d.Name] = r
		}
	})
	return r
}
