package services

import (
	"cmp"
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

func (s *Services) variables(ctx context.Context, r *serviceRun) launchjson.Variables {
	cursor, project := s.documents.Cursor.Get(), cmp.Or(r.definition.Project, &launchjson.Project{})
	editor := launchjson.Editor{File: cursor.File, Line: cursor.Line, Column: cursor.Column, Selection: s.documents.Selection()}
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
				r.setDoing("waiting for an answer")
				answer, err = r.options.Ask(ctx, r.name, question)
			case question.Default != "":
				answer = question.Default
			default:
				err = host.Fail("input_needed", "it needs the input %q (%s), which has no default: give it a value",
					question.ID, question.Prompt)
			}
			if err == nil {
				r.answers[question.ID] = answer
			}
			return answer, err
		},
	}
}

// Question is a question that a starting service waits on.
type Question struct {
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
		s.asked.Emit(&Question{question, service, func(answer string) {
			select {
			case answers <- answer:
			default:
			}
		}})
		return nil
	}
	s.host.Alerts.Raise(host.Alert{Key: key, Level: host.LevelCaution,
		Text:    fmt.Sprintf("%s waits for an answer: %s", service, question.Prompt),
		Choices: []host.Choice{{Label: "Answer…", Run: ask}, {Label: "Cancel", Run: func() error { cancel(); return nil }}}})
	defer s.host.Alerts.Clear(key)
	_ = ask()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Processes lists the running .NET programs, for a Question that asks which process to attach to.
func (s *Services) Processes() []dotnet.RunningProgram { return dotnet.RunningPrograms() }
