package services

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
	"flightdeck/internal/system/peers"
)

const (
	// Another window is sent new output every newsEvery, and at most newsLines of each service.
	newsEvery = 250 * time.Millisecond
	newsLines = 200
)

// window is another Flightdeck window.
type window struct {
	peers.Peer
	services []system.Service
	serial   int
}

// remoteService is a service of another window, with the name that it has there.
type remoteService struct {
	window *window
	name   string
}

// HopSharing passes hops between this window and the others, beside the news of their services.
type HopSharing struct {
	// Changed gives a channel that closes at the next new hop.
	Changed func() <-chan struct{}
	// Since encodes the hops after a position, and gives the position to ask for next.
	Since func(position int) (encoded []byte, next int)
	// Receive takes the hops of another window. names maps its services' names to their names here.
	Receive func(window string, encoded []byte, names map[string]string)
}

// ShareHops says how hops are passed on. It must be called before the host starts.
func (s *Services) ShareHops(sharing HopSharing) { s.hops = sharing }

func (s *Services) joinWindows() {
	s.host.Go(func(ctx context.Context) error { return peers.Serve(ctx, s.host.Root, s.sendNews, s.carryOut) })
	s.host.Watcher.Dir(peers.Dir(), func([]string) { s.findWindows() })
	s.findWindows()
}

func (s *Services) findWindows() {
	found := peers.Others(s.host.Root)
	s.change(func() {
		for _, peer := range found {
			if slices.ContainsFunc(s.windows, func(w *window) bool { return w.Peer == peer }) {
				continue
			}
			w := &window{Peer: peer}
			s.windows = append(s.windows, w)
			s.host.Go(func(ctx context.Context) error {
				w.Follow(ctx, func(news peers.News) { s.receiveNews(w, news) })
				s.change(func() { s.windows = host.Without(s.windows, func(other *window) bool { return other == w }) })
				return nil
			})
		}
	})
}

func (s *Services) receiveNews(w *window, news peers.News) {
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
	s.hops.Receive(w.Root, news.Hops, names)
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

func (s *Services) inOtherWindow(name string) (remoteService, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	remote, ok := s.remote[name]
	return remote, ok
}

func (s *Services) order(ctx context.Context, remote remoteService, order peers.Order) error {
	order.Service = remote.name
	answer, err := remote.window.Send(ctx, order)
	if answer.News.Serial > 0 {
		s.receiveNews(remote.window, answer.News)
	}
	return err
}

func (s *Services) news() (news peers.News) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newsSerial++
	return peers.News{
		Serial: s.newsSerial, Services: host.Without(s.Get().Services, func(service system.Service) bool {
			return service.Window != ""
		}),
	}
}

func (s *Services) sendNews(ctx context.Context, send func(peers.News) error) {
	tick := time.NewTicker(newsEvery)
	defer tick.Stop()
	for sent, shared := 0, -1; ; {
		_, changed := s.Next()
		news, count, hopsChanged := s.news(), s.Logs.Count(), s.hops.Changed()
		news.Hops, shared = s.hops.Since(shared)
		lines, _ := s.Logs.Find(system.Query{After: sent, Limit: newsLines})
		news.Lines = host.Without(lines, func(line system.Line) bool {
			return line.Number > count || !slices.ContainsFunc(news.Services, func(own system.Service) bool {
				return own.Name == line.Service
			})
		})
		sent = count
		if send(news) != nil {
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
				case <-hopsChanged:
					due = true
				default:
					due = s.Logs.Count() > sent
				}
			}
		}
	}
}

func (s *Services) carryOut(ctx context.Context, order peers.Order) (answer peers.Answer) {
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
	answer.News = s.news()
	if err != nil {
		answer.Failure = &system.Problem{Code: host.Code(err), Message: "in the window on " + s.host.Root + ": " + err.Error()}
	}
	return answer
}
