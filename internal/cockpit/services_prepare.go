package cockpit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/system/tasks"
	"flightdeck/profiles"
)

// lastTaskTimeout is how long a postDebugTask may hold up Flightdeck's own end.
const lastTaskTimeout = 10 * time.Second

func dotnetBuilds(c *Cockpit) dotnet.Builder { return dotnet.Builder{Root: c.Root} }

// prepare does all that comes before a service's process, and gives its postDebugTask.
func (s *Services) prepare(ctx context.Context, r *serviceRun, use *tasks.Use) (launch *system.Launch, after *launchjson.Task, err error) {
	s.say(r, "Starting.")
	if duplicate := r.definition.Duplicate(); duplicate != nil {
		return nil, nil, *duplicate
	}
	variables := s.variables(ctx, r)
	if launch, err = r.definition.Resolve(variables); err != nil {
		return nil, nil, err
	}
	before, err := variables.Task(launch.Config["preLaunchTask"])
	if err != nil {
		return nil, nil, err
	} else if after, err = variables.Task(launch.Config["postDebugTask"]); err != nil {
		return nil, nil, err
	}
	// What a task may yet make is looked for afterwards.
	problems := slices.DeleteFunc(launch.Check(false), func(p system.Problem) bool {
		return before != nil && (p.Code == system.CodeCwdMissing || p.Code == system.CodeProgramMissing)
	})
	if err := cmp.Or(firstProblem(problems), s.expect(r, launch.Config), s.claimPort(ctx, r, launch.Config)); err != nil {
		return nil, nil, err
	}
	if before != nil {
		if err := s.exclusively(ctx, r, func() error { return use.Run(ctx, before) }); err != nil {
			return nil, nil, err
		} else if launch, err = r.definition.Resolve(variables); err != nil { // it may have written an env file
			return nil, nil, err
		}
	}
	if err := firstProblem(launch.Check(true)); err != nil {
		return nil, nil, err
	}
	if launch.Profile != nil {
		if err := s.exclusively(ctx, r, func() error { return s.build(ctx, r, launch) }); err != nil {
			return nil, nil, err
		}
	}
	for _, note := range launch.Notes {
		s.say(r, "%s", note)
	}
	for _, fault := range launch.Faults {
		s.say(r, "%v", &fault)
	}
	adapters.Complete(launch.Config, r.definition.Project)
	launch.Listen(r.service.Host)
	return launch, after, cmp.Or(adapters.Runtime(launch.Config), adapters.ChooseProcess(ctx, launch.Config, variables.Ask))
}

func firstProblem(problems []system.Problem) error {
	if len(problems) > 0 {
		return problems[0]
	}
	return nil
}

func (s *Services) variables(ctx context.Context, r *serviceRun) launchjson.Variables {
	cursor, project := s.c.Documents.Cursor.Get(), cmp.Or(r.definition.Project, &launchjson.Project{})
	editor := launchjson.Editor{File: cursor.File, Line: cursor.Line, Column: cursor.Column}
	if selected := s.c.Documents.Selection.Get(); selected != nil {
		editor.Selection = selected()
	}
	return launchjson.Variables{
		Project: project,
		Editor:  editor,
		Python:  func() string { return adapters.Interpreter(project) },
		Ask: func(question launchjson.Question) (answer string, err error) {
			answer, known := r.answers[question.ID]
			if !known {
				answer, known = r.options.Inputs[question.ID]
			}
			switch {
			case known:
			case r.options.Ask != nil:
				s.doing(r, "waiting for an answer")
				answer, err = r.options.Ask(ctx, r.name, question)
			case question.Default != "":
				answer = question.Default
			default:
				err = Fail("input_needed", "it needs the input %q (%s), which has no default: give it a value", question.ID, question.Prompt)
			}
			if err == nil {
				r.answers[question.ID] = answer
			}
			return answer, err
		},
	}
}

// ServiceQuestion is a question that a starting service waits on.
type ServiceQuestion struct {
	launchjson.Question
	Service string
	// Answer may be called from any goroutine.
	Answer func(string)
}

// AskPerson is the StartOptions.Ask of the windows. The question stays on the
// alert line until it is answered, since its box closes at a click elsewhere.
func (s *Services) AskPerson(ctx context.Context, service string, question launchjson.Question) (string, error) {
	const key = "service-question"
	select {
	case s.asking <- struct{}{}:
		defer func() { <-s.asking }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan string, 1)
	ask := func() error {
		s.Asked.Emit(&ServiceQuestion{question, service, func(answer string) {
			select {
			case answers <- answer:
			default:
			}
		}})
		return nil
	}
	s.c.Alerts.Raise(Alert{Key: key, Level: LevelCaution, Text: fmt.Sprintf("%s waits for an answer: %s", service, question.Prompt),
		Choices: []Choice{{"Answer…", ask}, {"Do not start", func() error { cancel(); return nil }}}})
	defer s.c.Alerts.Clear(key)
	_ = ask()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// claimPort fails if another service, or any other program, has the host's port.
func (s *Services) claimPort(ctx context.Context, r *serviceRun, config launchjson.Config) error {
	port := system.Port(r.service.Host)
	if port == 0 || config.Attaches() {
		return nil
	}
	s.mu.Lock()
	for _, other := range s.runs {
		if other.port == port && !other.over && other.failure == nil {
			s.mu.Unlock()
			return system.PortInUse(port, "the service "+other.name)
		}
	}
	r.port = port
	s.mu.Unlock()
	return system.CheckPort(ctx, r.service.Host)
}

// exclusively builds for one service at a time, since any two may share a library.
func (s *Services) exclusively(ctx context.Context, r *serviceRun, build func() error) error {
	s.doing(r, "waiting to build")
	select {
	case s.building <- struct{}{}:
		defer func() { <-s.building }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s.doing(r, "building")
	return build()
}

func (s *Services) build(ctx context.Context, r *serviceRun, launch *system.Launch) error {
	l := s.c.Launch
	defer l.Build.Printed.Subscribe(func(text string) { r.session.Output.Append(CategoryBuild, text) })()
	profile := *launch.Profile
	profile.Configuration = cmp.Or(profile.Configuration, profiles.DefaultConfiguration)
	plan, err := l.plan(ctx, l.Get(), profile, nil, l.Build.target)
	if err != nil {
		return err
	}
	if port := system.Port(r.service.Host); port != 0 && !strings.Contains(strings.Join(plan.URLs, ";"), fmt.Sprint(":", port)) {
		plan.URLs = nil // its host takes their place
	}
	if err := plan.Check(ctx); err != nil {
		return err
	}
	launch.Built(plan)
	return nil
}

// clearUp runs a postDebugTask. Its failure is logged, and is not the service's.
func (s *Services) clearUp(r *serviceRun, task *launchjson.Task) {
	if task == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(s.c.ctx, func() { time.AfterFunc(lastTaskTimeout, cancel) })()
	s.change(func() { r.doing = "running its postDebugTask" })
	use := s.tasks.Use(r.session.Output.Writer(CategoryBuild))
	defer use.Close()
	if err := use.Run(ctx, task); err != nil {
		s.say(r, "%v", err)
		s.c.Alerts.Notify(fmt.Errorf("%s: %w", r.name, err))
	}
}
