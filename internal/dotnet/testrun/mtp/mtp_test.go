package mtp_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/dotnet/testrun/mtp"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
)

func play(messages ...json.RawMessage) *testframework.Wire {
	return &testframework.Wire{Reader: bytes.NewReader(testframework.PlatformFrames(messages...))}
}

func update(changes string) json.RawMessage {
	return []byte(`{"method":"testing/testUpdates/tests","params":{"changes":` + changes + `}}`)
}

var (
	answer = json.RawMessage(`{"id":2,"result":{}}`)
	aRun   = []json.RawMessage{answer, update(`[]`), []byte(`{"id":"a","method":"client/attachDebugger"}`), update(`[
		{"node":{"uid":"g","node-type":"group","execution-state":"passed"}},
		{"node":{"uid":"1","execution-state":"failed","retry.is-superseded":true}},
		{"node":{"uid":"1","execution-state":"passed","vstest.TestCase.FullyQualifiedName":"Shop.Till.Adds"}},
		{"node":{"uid":"2","execution-state":"canceled","location.namespace":"Shop","location.type":"Till","location.method":"Waits(Int32)"}},
		{"node":{"uid":"3","execution-state":"cancelled"}}, {"node":{"uid":"4","execution-state":"timed-out"}}]`), update("null")}
)

func TestARunLastsUntilItsAnswerAndItsLastUpdate(t *testing.T) {
	var heard testframework.Heard
	wire := play(aRun...)
	rig.Must(t, mtp.Run(t.Context(), wire, nil, &heard))
	var got []string
	for _, result := range heard.Results {
		got = append(got, fmt.Sprint(result.Case.Type, ".", result.Case.Method, " ", result.Outcome == testrun.Passed))
	}
	if want := []string{"Shop.Till.Adds true", "Shop.Till.Waits false", ". false", ". false"}; !slices.Equal(got, want) {
		t.Errorf("the results are %q", got)
	}
	if sent := wire.Written.String(); strings.Contains(sent, `"tests"`) || !strings.Contains(sent, `"id":"a"`) || !strings.Contains(sent, `"exit"`) {
		t.Errorf("the client has sent %s", sent)
	}
	for _, alone := range []json.RawMessage{answer, update("null")} {
		if err := mtp.Run(t.Context(), play(alone), nil, &heard); !errors.Is(err, mtp.ErrClosed) {
			t.Errorf("a run that ends after %s gives %v", alone, err)
		}
	}
	err := mtp.Discover(t.Context(), play([]byte(`{"id":2,"error":{"message":"no float"}}`)), &heard)
	if err == nil || !strings.Contains(err.Error(), "no float") {
		t.Errorf("a refusal gives %v", err)
	}
}

func TestRecordingsOfRealFrameworks(t *testing.T) {
	for _, recording := range testframework.Recordings(t, "*-mtp?") {
		t.Run(recording.Name, func(t *testing.T) {
			var found, ran testframework.Heard
			rig.Must(t, mtp.Discover(t.Context(), play(recording.Step(t, "discover").Received...), &found))

			step := recording.Step(t, "run selected")
			var recorded struct {
				Params struct{ Tests []map[string]string }
			}
			rig.Must(t, json.Unmarshal(step.Sent[0], &recorded))
			var chosen []testrun.Case
			for _, sent := range recorded.Params.Tests {
				chosen = append(chosen, found.Cases[slices.IndexFunc(found.Cases, func(c testrun.Case) bool { return c.ID == sent["uid"] })])
			}
			wire := play(step.Received...)
			rig.Must(t, mtp.Run(t.Context(), wire, chosen, &ran))
			want, _ := json.Marshal(recorded.Params.Tests)
			if !bytes.Contains(wire.Written.Bytes(), want) || len(ran.Results) != len(chosen) {
				t.Errorf("the client has sent %s, and has %d results", wire.Written.String(), len(ran.Results))
			}
			for _, name := range []string{"crash", "hang"} {
				if err := mtp.Run(t.Context(), play(recording.Step(t, name).Received...), nil, &ran); !errors.Is(err, mtp.ErrClosed) {
					t.Errorf("the %s gives %v", name, err)
				}
			}
		})
	}
}

func FuzzClient(f *testing.F) {
	f.Add(testframework.PlatformFrames(aRun...))
	f.Fuzz(func(t *testing.T, frames []byte) {
		var heard testframework.Heard
		_ = mtp.Run(t.Context(), &testframework.Wire{Reader: bytes.NewReader(frames)}, nil, &heard)
		for _, result := range heard.Results {
			if result.Outcome == 0 || !json.Valid(result.Case.Raw) {
				t.Errorf("the result is %+v", result)
			}
		}
	})
}
