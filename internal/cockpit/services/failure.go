package services

import (
	"errors"
	"fmt"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
)

const (
	// lastOutputLines is enough for a stack trace's cause.
	lastOutputLines = 20
	// debugpyKilledCode is how debugpy's launcher reports SIGKILL: as -9.
	debugpyKilledCode = 256 - 9
)

// fail shows why a run has ended, unless err is nil.
func (s *Services) fail(r *serviceRun, err error) {
	if err == nil {
		return
	}
	s.flush(r)
	failure := &system.Failure{Problem: system.Problem{Code: host.Code(err), Message: err.Error()}, LastOutput: []string{}}
	if exited, ok := errors.AsType[interface {
		error
		Exited() *int
	}](err); ok {
		failure.ExitCode = exited.Exited()
	}
	lines, _ := s.Logs.Find(system.Query{Service: r.name, After: r.firstLine, Limit: 2 * lastOutputLines})
	for _, line := range lines {
		if line.Category != host.CategoryRun && !adapters.Chatter(line.Text) {
			failure.LastOutput = append(failure.LastOutput, line.Text)
		}
	}
	failure.LastOutput = failure.LastOutput[max(len(failure.LastOutput)-lastOutputLines, 0):]
	s.note(r, "Failed: %s.", failure.Message)
	if !r.f5 { // the toolbar shows the end of F5's program
		s.host.Alerts.Raise(host.Alert{
			Key: serviceKey(r.name), Level: host.LevelFailure, Text: r.name + " failed: " +
				failure.Message, File: r.definition.File, Line: r.definition.Entry.Line,
		})
	}
	s.change(func() { r.failure = failure })
}

// exited is the end of a service's process.
type exited struct {
	code  *int // nil if the adapter has not said
	early bool
}

func (e exited) Exited() *int    { return e.code }
func (exited) ErrorCode() string { return "service_failed" }

func (e exited) Error() string {
	text := "it ended"
	if e.code != nil && (*e.code == debug.KilledCode || *e.code == debugpyKilledCode) {
		text = fmt.Sprintf("it was killed from outside, or for lack of memory (exit code %d)", *e.code)
	} else if e.code != nil {
		text = fmt.Sprintf("it exited with code %d", *e.code)
	}
	if e.early {
		text += " before it was ready"
	}
	return text
}

// exitFailure is nil for a service that became ready and then ended well.
func (s *Services) exitFailure(r *serviceRun, code *int) error {
	s.flush(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ready && (code == nil || *code == 0) {
		return nil
	}
	return exited{code, !r.ready}
}
