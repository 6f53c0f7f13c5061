package services

import (
	"cmp"
	"context"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/system"
)

// followF5 shows a launch profile that F5 starts on the canvas: as the profile's
// service, and as each configuration for the same project and profile.
func (s *Services) followF5(_ context.Context, launch *run.Launch) error {
	if launch.Kind != run.AsF5 || launch.Name == "" {
		return nil
	}
	s.catchUp()
	r := s.recordF5(launch)
	if r == nil { // the profile's service is running already, and keeps its name
		launch.Name = ""
		return nil
	}
	s.note(r, "Starting, as the launch profile.")
	s.host.Alerts.Notify(s.expect(r, r.definition.Launch.Config))
	r.stopLogging = s.host.Output.Printed.SubscribeInline(func(piece host.OutputLine) {
		if piece.Category != host.CategoryBuild && piece.Category != host.CategoryRun {
			s.print(r, piece)
		}
	})
	s.follow(r, launch.Host)
	s.watchEdits(r, r.definition.Launch)
	launch.Name, launch.Host = r.name, cmp.Or(launch.Host, r.service.Host)
	return nil
}

// recordF5 lists the run under each of its services that is free. It prefers the name that is on the canvas.
func (s *Services) recordF5(launch *run.Launch) (r *serviceRun) {
	list := s.Get()
	s.change(func() {
		free := slices.DeleteFunc(s.catalog.Running(launch.Name), func(d *system.Definition) bool {
			last := s.runs[d.Name]
			return last != nil && !last.over()
		})
		if len(free) == 0 {
			return
		}
		shown := free[max(slices.IndexFunc(free, func(d *system.Definition) bool { return list.Current().Has(d.Name) }), 0)]
		service, _ := list.Find(shown.Name)
		r = s.newRecord(shown, service)
		r.f5, r.run, r.address, r.port = true, launch.Run, launch.Host, system.Port(launch.Host)
		for _, d := range free {
			s.runs[d.Name] = r
		}
	})
	return r
}
