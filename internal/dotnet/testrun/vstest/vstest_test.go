package vstest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/dotnet/testrun/vstest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
)

func open(t *testing.T, messages ...json.RawMessage) (*vstest.Client, *testframework.Wire) {
	t.Helper()
	wire := &testframework.Wire{Reader: bytes.NewReader(testframework.VSTestFrames(messages...))}
	client, err := vstest.Open(t.Context(), wire)
	rig.Must(t, err)
	wire.Written.Reset()
	return client, wire
}

func launched(vstest.HostCommand) (int, error) { return 77, nil }

const aCase = `{"Id":"1","FullyQualifiedName":"Shop.Lanes(1).Adds(\"a.b\")","DisplayName":null,"CodeFilePath":null,"LineNumber":-1}`

var aRun = []json.RawMessage{
	[]byte(`{"MessageType":"TestExecution.CustomTestHostLaunch","Payload":{"FileName":"dotnet","EnvironmentVariables":null}}`),
	[]byte(`{"MessageType":"TestExecution.AttachDebugger","Payload":{}}`),
	[]byte(`{"MessageType":"TestExecution.StatsChange","Payload":{"NewTestResults":[{"TestCase":` + aCase + `,"Outcome":4}]}}`),
	[]byte(`{"MessageType":"TestExecution.Completed","Payload":{"TestRunCompleteArgs":{},"LastRunTests":{"NewTestResults":[{"TestCase":` +
		aCase + `,"Outcome":2,"Duration":"1.02:03:04.5000000","Messages":[{"Text":null},{"Text":"é"}]}]}}}`),
}

func TestTheLastBatchMayComeOnlyWithTheEnd(t *testing.T) {
	client, wire := open(t, append([]json.RawMessage{
		[]byte(`{"MessageType":"TestDiscovery.Completed","Payload":{"LastDiscoveredTests":[` + aCase + `]}}`),
	}, aRun...)...)
	var heard testframework.Heard
	rig.Must(t, client.Discover(t.Context(), vstest.Request{}, &heard))
	if found := heard.Cases[0]; found.Type != "Shop.Lanes" || found.Fixture != "(1)" || found.Method != "Adds" || found.Line != 0 {
		t.Errorf("the case is %+v", found)
	}
	rig.Must(t, client.Run(t.Context(), vstest.Request{Cases: heard.Cases}, launched, &heard))
	if got := heard.Results; len(got) != 1 || got[0].Outcome != testrun.Failed || got[0].Output != "é" ||
		got[0].Duration != 26*time.Hour+3*time.Minute+4500*time.Millisecond {
		t.Errorf("the results are %+v", got)
	}
	for _, want := range []string{`"Version":7`, `"TestCases":[` + aCase, `"HostProcessId":77`} {
		if !strings.Contains(wire.Written.String(), want) {
			t.Errorf("%s was not sent, in %q", want, wire.Written.String())
		}
	}
}

func TestRecordingsOfRealFrameworks(t *testing.T) {
	for _, recording := range testframework.Recordings(t, "*-vstest") {
		t.Run(recording.Name, func(t *testing.T) {
			var found, ran testframework.Heard
			client, _ := open(t, recording.Step(t, "discover").Received...)
			rig.Must(t, client.Discover(t.Context(), vstest.Request{}, &found))

			// The cases that the recorded IDE has chosen must go back just as it sent them.
			type request struct {
				MessageType string
				Payload     struct{ TestCases []map[string]any }
			}
			var want, got request
			step := recording.Step(t, "run selected")
			rig.Must(t, json.Unmarshal(step.Sent[0], &want))
			var chosen []testrun.Case
			for _, sent := range want.Payload.TestCases {
				for _, each := range found.Cases {
					if each.ID == sent["Id"] {
						chosen = append(chosen, each)
					}
				}
			}
			client, wire := open(t, step.Received...)
			rig.Must(t, client.Run(t.Context(), vstest.Request{Cases: chosen}, func(command vstest.HostCommand) (int, error) {
				if !strings.Contains(command.Arguments, "testhost.dll") || command.WorkingDirectory == "" {
					t.Errorf("the host is %+v", command)
				}
				return 1, nil
			}, &ran))
			written := wire.Written.Bytes()
			rig.Must(t, json.NewDecoder(bytes.NewReader(written[bytes.Index(written, []byte(`{"Version`)):])).Decode(&got))
			if !reflect.DeepEqual(got, want) || len(ran.Results) != len(chosen) {
				t.Errorf("the request is %+v, and has %d results", got, len(ran.Results))
			}

			var crashed testframework.Heard
			client, _ = open(t, recording.Step(t, "crash").Received...)
			err := client.Run(t.Context(), vstest.Request{}, launched, &crashed)
			if endsWell := recording.Name == "xunit3-vstest"; endsWell != (err == nil) || err != nil && !errors.Is(err, vstest.ErrAborted) {
				t.Errorf("the crash gives %v", err)
			}
			if cause, stack := testrun.Crash(crashed.Log); !strings.Contains(cause, "on fire") || !strings.Contains(stack, "TillTests.Crashes") {
				t.Errorf("the crash is read as %q, %q", cause, stack)
			}
			client, _ = open(t, recording.Step(t, "hang").Received...)
			if err := client.Run(t.Context(), vstest.Request{}, launched, &crashed); !errors.Is(err, vstest.ErrAborted) {
				t.Errorf("the hang gives %v", err)
			}
			client, wire = open(t, recording.Step(t, "debug").Received...)
			_ = client.Run(t.Context(), vstest.Request{}, launched, &crashed)
			if !strings.Contains(wire.Written.String(), "EditorAttachDebuggerCallback") {
				t.Error("a request to attach has no answer")
			}
		})
	}
}

func FuzzClient(f *testing.F) {
	f.Add(testframework.VSTestFrames(aRun...))
	f.Fuzz(func(t *testing.T, frames []byte) {
		client, err := vstest.Open(t.Context(), &testframework.Wire{Reader: bytes.NewReader(frames)})
		if err != nil {
			return
		}
		var heard testframework.Heard
		_ = client.Run(t.Context(), vstest.Request{}, launched, &heard)
		_ = client.Discover(t.Context(), vstest.Request{}, &heard)
		for _, result := range heard.Results {
			if result.Outcome == 0 || result.Duration < 0 {
				t.Errorf("the result is %+v", result)
			}
		}
	})
}
