package tests

import (
	"context"
	"slices"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/manager/roslyn"
)

// These commands take the Request that Choose makes of the tests that a view has.
const (
	RunCommand    = "test.runSelected"
	DebugCommand  = "test.debugSelected"
	RecordCommand = "test.recordSelected"
)

// scope is a way to choose tests, with a command that runs them and one that debugs them.
type scope struct {
	id, title string
	// key follows Ctrl+; to run, and does so with Ctrl to debug, as in VS Code.
	key    string
	choose func(context.Context) (Request, error)
}

func (t *Tests) declareCommands() {
	always := func(request Request) func(context.Context) (Request, error) {
		return func(context.Context) (Request, error) { return request, nil }
	}
	for _, s := range []scope{
		{"All", "All Tests", "A", always(Request{})},
		{"AtCursor", "Test at Cursor", "C", t.atCursor(inMethod, inClass)},
		{"Class", "Tests of Class", "K", t.atCursor(inClass, besideMethod)},
		{"File", "Tests in File", "F", t.atCursor(inFile)},
		{"Failed", "Failed Tests", "E", t.failed},
		{"Affected", "Affected Tests", "T", always(Request{Affected: true})},
		{"Last", "Last Run Again", "L", t.lastRequest},
	} {
		host.DeclareAction(t.host.Commands, "test.run"+s.id, "Test: Run "+s.title, t.start(s, false), "Ctrl+; "+s.key)
		host.DeclareAction(t.host.Commands, "test.debug"+s.id, "Test: Debug "+s.title, t.start(s, true), "Ctrl+; Ctrl+"+s.key)
	}
	for _, c := range []struct{ id, title string }{
		{RunCommand, "Test: Run Selected Tests"}, {DebugCommand, "Test: Debug Selected Tests"},
		{RecordCommand, "Test: Record and Debug Selected Tests"},
	} {
		host.Declare(t.host.Commands, host.Command[Request]{
			ID: c.id, Title: c.title, Access: host.Changes,
			Run: func(ctx context.Context, _ host.Call, request Request) (host.Result, error) {
				request.Debug, request.Record = c.id != RunCommand, c.id == RecordCommand
				return host.Result{}, t.runForPerson(ctx, request)
			},
		})
	}
	host.DeclareAction(t.host.Commands, "test.refresh", "Test: Build and Discover Tests", func(ctx context.Context) error {
		return t.runForPerson(ctx, Request{discover: true})
	}, "Ctrl+; Ctrl+R")
	host.Declare(t.host.Commands, host.Command[host.NoArguments]{
		ID: "test.cancel", Title: "Test: Cancel Run", Keys: []string{"Ctrl+; Ctrl+X"}, Access: host.Changes, Immediate: true,
		Enabled: func() bool { return t.Get().Running },
		Run: host.Action(func(context.Context) error {
			t.Cancel()
			return nil
		}),
	})
	var running host.Publisher[bool]
	t.SubscribeInline(func(now Snapshot) {
		if now.Running != running.Get() {
			running.Set(now.Running)
		}
	})
	host.EnabledDependsOn(t.host.Commands, &running.Topic)
	t.declareTools()
}

// runForPerson drops the report, since the windows show the results.
func (t *Tests) runForPerson(ctx context.Context, request Request) error {
	_, err := t.Run(ctx, request)
	return err
}

func (t *Tests) start(s scope, debug bool) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := s.choose(ctx)
		if err != nil {
			return err
		}
		request.Debug, request.Record = debug, request.Record && debug
		return t.runForPerson(ctx, request)
	}
}

// Choose makes the request for some tests. Where all the rows of a method are among them, it asks for the method, so
// that a new row is run too.
func Choose(chosen, all []*Test) Request {
	ids, partial := idsOf(chosen), map[string]bool{}
	for _, test := range all {
		partial[test.MethodID] = partial[test.MethodID] || !ids[test.ID]
	}
	var request Request
	for _, test := range chosen {
		id := test.MethodID
		if partial[id] {
			id = test.ID
		}
		request.IDs = append(request.IDs, id)
	}
	request.IDs = slices.Compact(request.IDs)
	return request
}

func (t *Tests) failed(context.Context) (Request, error) {
	all := t.publish().Tests
	failed := host.Without(all, func(test *Test) bool { return test.State != Failed })
	if len(failed) == 0 {
		return Request{}, host.Fail(CodeNoTests, "no test has failed")
	}
	return Choose(failed, all), nil
}

func (t *Tests) lastRequest(context.Context) (Request, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		return Request{}, host.Fail(CodeNoTests, "no test has been run yet")
	}
	return *t.last, nil
}

// picker chooses the tests around a place.
type picker func(all []*Test, at documents.Cursor) []*Test

// atCursor takes the tests of the first picker that finds any.
func (t *Tests) atCursor(pickers ...picker) func(context.Context) (Request, error) {
	return func(ctx context.Context) (Request, error) {
		cursor := t.documents.Cursor.Get()
		if err := t.relist(ctx, false); err != nil {
			return Request{}, err
		}
		all := t.publish().Tests
		for _, pick := range pickers {
			if chosen := pick(all, cursor); cursor.File != "" && len(chosen) > 0 {
				return Choose(chosen, all), nil
			}
		}
		return Request{}, host.Fail(CodeNoTests, "there is no test at the cursor")
	}
}

func inMethod(all []*Test, at documents.Cursor) []*Test {
	return host.Without(all, func(test *Test) bool {
		return test.File != at.File || at.Line < test.FirstLine || at.Line > test.EndLine
	})
}

// inClass picks the tests of the innermost class, with those of the classes inside it.
func inClass(all []*Test, at documents.Cursor) []*Test {
	var innermost roslyn.TestPlace
	for _, test := range all {
		for _, place := range test.ClassPlaces {
			if place.Holds(at.File, at.Line) && place.FirstLine > innermost.FirstLine {
				innermost = place
			}
		}
	}
	return host.Without(all, func(test *Test) bool {
		return !slices.ContainsFunc(test.ClassPlaces, func(place roslyn.TestPlace) bool {
			return innermost.Holds(place.File, place.FirstLine) && innermost.Holds(place.File, place.EndLine)
		})
	})
}

// besideMethod picks the tests of an abstract class, in every class that inherits them.
func besideMethod(all []*Test, at documents.Cursor) []*Test {
	here := inMethod(all, at)
	return host.Without(all, func(test *Test) bool { return len(here) == 0 || test.DeclaringType != here[0].DeclaringType })
}

func inFile(all []*Test, at documents.Cursor) []*Test {
	return host.Without(all, func(test *Test) bool {
		return test.File != at.File && !slices.ContainsFunc(test.ClassPlaces, func(place roslyn.TestPlace) bool { return place.File == at.File })
	})
}
