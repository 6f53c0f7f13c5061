package testframework

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/testkit/rig"
)

// Recording is what a real framework and its runner have said, step by step.
type Recording struct {
	Name  string
	Steps []Step
}

// Step is one request. Sent holds the IDE's messages, and Received the runner's.
type Step struct {
	Name           string
	Sent, Received []json.RawMessage
}

// Recordings reads the recordings whose names match a pattern. They are not in the repository, so there may be none.
func Recordings(t testing.TB, pattern string) (all []Recording) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(RecordingsDir(), pattern+".jsonl"))
	for _, file := range files {
		recording := Recording{Name: strings.TrimSuffix(filepath.Base(file), ".jsonl")}
		for line := range strings.Lines(rig.Read(t, file)) {
			var entry struct {
				Step, From string
				Message    json.RawMessage
			}
			rig.Must(t, json.Unmarshal([]byte(line), &entry))
			if entry.Step != "" {
				recording.Steps = append(recording.Steps, Step{Name: entry.Step})
			}
			switch step := &recording.Steps[len(recording.Steps)-1]; entry.From {
			case "ide":
				step.Sent = append(step.Sent, entry.Message)
			case "runner":
				step.Received = append(step.Received, entry.Message)
			}
		}
		all = append(all, recording)
	}
	return all
}

// RecordingsDir is where the recordings lie, if they are at hand.
func RecordingsDir() string {
	return rig.Repo("..", "shared", "recordings", "tests")
}

// Step gives the step whose name has a prefix.
func (r Recording) Step(t testing.TB, prefix string) Step {
	t.Helper()
	for _, step := range r.Steps {
		if strings.HasPrefix(step.Name, prefix) {
			return step
		}
	}
	t.Fatalf("%s has no step %q", r.Name, prefix)
	return Step{}
}

// Wire is a connection that plays some bytes and then ends, and keeps what is written to it.
type Wire struct {
	io.Reader
	Written bytes.Buffer
}

// Write implements io.Writer.
func (w *Wire) Write(data []byte) (int, error) { return w.Written.Write(data) }

// Close implements io.Closer.
func (w *Wire) Close() error { return nil }

// VSTestFrames gives the bytes in which vstest.console sends some messages, after its greeting.
func VSTestFrames(messages ...json.RawMessage) (frames []byte) {
	greeting := []json.RawMessage{
		[]byte(`{"MessageType":"TestSession.Connected","Payload":null}`), []byte(`{"MessageType":"ProtocolVersion","Payload":7}`),
	}
	for _, message := range append(greeting, messages...) {
		frames = append(binary.AppendUvarint(frames, uint64(len(message))), message...)
	}
	return frames
}

// PlatformFrames gives the bytes in which a test program sends some messages, after its answer to initialize. Each
// answer among the messages becomes that to the client's second request.
func PlatformFrames(messages ...json.RawMessage) (frames []byte) {
	add := func(message []byte) {
		frames = fmt.Appendf(frames, "Content-Length: %d\r\nContent-Type: application/testingplatform\r\n\r\n%s", len(message), message)
	}
	add([]byte(`{"jsonrpc":"2.0","id":1,"result":{}}`))
	for _, message := range messages {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(message, &fields)
		if bytes.Contains(fields["result"], []byte("serverInfo")) {
			continue
		}
		if fields["id"] != nil && fields["method"] == nil {
			fields["id"] = []byte("2")
			message, _ = json.Marshal(fields)
		}
		add(message)
	}
	return frames
}

// Heard is a listener that keeps what it is told.
type Heard struct {
	Cases, Begun []testrun.Case
	Results      []testrun.Result
	Log          string
}

// Found implements testrun.Listener.
func (h *Heard) Found(found testrun.Case) { h.Cases = append(h.Cases, found) }

// Started implements testrun.Listener.
func (h *Heard) Started(begun testrun.Case) { h.Begun = append(h.Begun, begun) }

// Ended implements testrun.Listener.
func (h *Heard) Ended(result testrun.Result) { h.Results = append(h.Results, result) }

// Logged implements testrun.Listener.
func (h *Heard) Logged(text string, _ bool) { h.Log += text + "\n" }
