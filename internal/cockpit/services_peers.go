package cockpit

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/system"
	"flightdeck/internal/system/peers"
)

const (
	// Another window hears of new output every newsEvery, and of at most newsLines of each service.
	newsEvery = 250 * time.Millisecond
	newsLines = 200
)

// serviceWindow is another Flightdeck window.
type serviceWindow struct {
	peers.Peer
	services []system.Service
	serial   int
}

// remoteService is a service of another window, with the name that it has there.
type remoteService struct {
	window *serviceWindow
	name   string
}

func (s *Services) meetWindows() {
	s.c.Go(func(ctx context.Context) error { return peers.Serve(ctx, s.c.Root, s.tellWindow, s.obey) })
	s.c.watcher.Dir(peers.Dir(), func([]string) { s.findWindows() })
	s.findWindows()
}

func (s *Services) findWindows() {
	found := peers.Others(s.c.Root)
	s.change(func() {
		for _, peer := range found {
			if slices.ContainsFunc(s.windows, func(w *serviceWindow) bool { return w.Peer == peer }) {
				continue
			}
			w := &serviceWindow{Peer: peer}
			s.windows = append(s.windows, w)
			s.c.Go(func(ctx context.Context) error {
				w.Follow(ctx, func(news peers.News) { s.hearWindow(w, news) })
				s.change(func() { s.windows = without(s.windows, func(other *serviceWindow) bool { return other == w }) })
				return nil
			})
		}
	})
}

func (s *Services) hearWindow(w *serviceWindow, news peers.News) {
	names := map[string]string{}
	s.change(func() {
		if news.Serial > w.serial { // an order's answer and the stream may overtake each other
			w.services, w.serial = news.Services, news.Serial
		}
	})
	s.mu.Lock()
	for name, remote := range s.remote {
		if remote.window == w {
			names[remote.name] = name
		}
	}
	s.mu.Unlock()
	for _, line := range news.Lines {
		if name, shown := names[line.Service]; shown {
			s.log(name, line.Category, system.Printed(line.Text+"\n"))
		}
	}
	s.c.Hops.hear(w.Root, news.Hops, names)
}

// withRemote adds the other windows' services. A project that was added here, and
// that another window has open, is that window's. The lock is held.
func (s *Services) withRemote(list []system.Service) []system.Service {
	s.remote = map[string]remoteService{}
	for _, w := range s.windows {
		for _, service := range w.services {
			remote := remoteService{w, service.Name}
			service.Window, service.RunsAs = w.Root, ""
			same := slices.IndexFunc(list, func(o system.Service) bool {
				return o.File == service.File && o.Line == service.Line && !service.Profile
			})
			switch {
			case same < 0:
				service.Name = system.Unique(service.Name, filepath.Base(w.Root)+"/"+service.Name, func(name string) bool {
					return slices.ContainsFunc(list, func(o system.Service) bool { return o.Name == name })
				})
				list = append(list, service)
			case service.Project == w.Root && !list[same].State.Active():
				service.Name = list[same].Name
				list[same] = service
			default:
				continue
			}
			s.remote[service.Name] = remote
		}
	}
	return list
}

func (s *Services) elsewhere(name string) (remoteService, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	remote, ok := s.remote[name]
	return remote, ok
}

func (s *Services) order(ctx context.Context, remote remoteService, order peers.Order) error {
	order.Service = remote.name
	answer, err := remote.window.Send(ctx, order)
	if answer.News.Serial > 0 {
		s.hearWindow(remote.window, answer.News)
	}
	return err
}

func (s *Services) news() (news peers.News) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told++
	return peers.News{Serial: s.told, Services: without(s.Get().Services, func(service system.Service) bool { return service.Window != "" })}
}

func (s *Services) tellWindow(ctx context.Context, tell func(peers.News) error) {
	tick := time.NewTicker(newsEvery)
	defer tick.Stop()
	for told, shared := 0, -1; ; {
		_, changed := s.Next()
		news, count, hopped := s.news(), s.Logs.Count(), s.c.Hops.store.Changed()
		news.Hops, shared = s.c.Hops.store.Share(shared)
		lines, _ := s.Logs.Find(system.Query{After: told, Limit: newsLines})
		news.Lines = without(lines, func(line system.Line) bool {
			return line.Number > count || !slices.ContainsFunc(news.Services, func(own system.Service) bool { return own.Name == line.Service })
		})
		if told = count; tell(news) != nil {
			return
		}
		for due := false; !due; {
			select {
			case <-ctx.Done():
				return
			case <-changed:
				due = true
			case <-tick.C:
				select {
				case <-hopped:
					due = true
				default:
					due = s.Logs.Count() > told
				}
			}
		}
	}
}

func (s *Services) obey(ctx context.Context, order peers.Order) (answer peers.Answer) {
	var err error
	switch order.Verb {
	case peers.Start:
		options := StartOptions{Inputs: order.Inputs}
		if order.Ask {
			options.Ask = s.AskPerson
		}
		err = s.Begin(ctx, order.Service, options)
	case peers.Stop:
		err = s.Stop(ctx, order.Service)
	case peers.Configure:
		err = s.Configure(ctx, order.Service, order.Change)
	}
	if answer.News = s.news(); err != nil {
		answer.Failure = &system.Problem{Code: Code(err), Message: "in the window on " + s.c.Root + ": " + err.Error()}
	}
	return answer
}
