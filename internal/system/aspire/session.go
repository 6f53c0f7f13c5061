package aspire

import (
	"context"
	"encoding/json"
	"sync"
)

// Session reports one project's life to the host. No method waits for the host.
type Session struct {
	id     string
	outbox *outbox
	stop   context.CancelFunc

	mu sync.Mutex
	// held keeps the notifications until the host has been told the session's id.
	held             queue
	announced, ended bool
}

// Started reports the project's process, also after the IDE has restarted the project.
func (s *Session) Started(pid int) { s.notify("processRestarted", map[string]any{"pid": pid}) }

// Log reports one line of output.
func (s *Session) Log(isError bool, line string) {
	s.notify(logType, map[string]any{"is_std_err": isError, "log_message": line})
}

// End reports that the project has ended. exitCode is nil if it is not known.
func (s *Session) End(exitCode *int) {
	fields := map[string]any{}
	if exitCode != nil {
		fields["exit_code"] = uint32(*exitCode)
	}
	s.notify(endType, fields)
	s.stop()
}

const logType, endType = "serviceLogs", "sessionTerminated"

func (s *Session) notify(kind string, fields map[string]any) {
	fields["notification_type"], fields["session_id"] = kind, s.id
	text, _ := json.Marshal(fields)
	n := notification{text: append(text, '\n'), dispensable: kind == logType}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended:
	case s.announced:
		s.outbox.add(n)
	default:
		s.held.add(n)
	}
	s.ended = s.ended || kind == endType
}

func (s *Session) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outbox.add(s.held.items...)
	s.announced, s.held = true, queue{}
}
