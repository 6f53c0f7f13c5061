package dap_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	protocol "github.com/google/go-dap"

	"flightdeck/dap"
	"flightdeck/internal/testkit/rig"
)

// quirky is the start of a session as netcoredbg conducts it: numbers as strings,
// capabilities before the answer to initialize, a breakpoint that binds late and
// moves, a stop that names no breakpoint, and a frame 0.
const quirky = `
{"direction":"to-adapter","message":{"seq":1,"command":"initialize"}}
{"message":{"seq":"1","type":"event","event":"capabilities","body":{"capabilities":{"supportsConfigurationDoneRequest":true}}}}
{"message":{"seq":"2","type":"response","request_seq":1,"success":true,"body":{"supportsSetVariable":true}}}
{"message":{"seq":"3","type":"event","event":"initialized","body":{}}}
{"direction":"to-adapter","message":{"seq":2,"command":"launch"}}
{"direction":"to-adapter","message":{"seq":3,"command":"setBreakpoints"}}
{"message":{"seq":"4","type":"response","request_seq":2,"success":true,"body":{}}}
{"message":{"seq":"5","type":"response","request_seq":3,"success":true,"body":{"breakpoints":[{"id":1,"line":7,"verified":false}]}}}
{"direction":"to-adapter","message":{"seq":4,"command":"configurationDone"}}
{"message":{"seq":"6","type":"response","request_seq":4,"success":true}}
{"message":{"seq":"7","type":"event","event":"breakpoint","body":{"reason":"changed","breakpoint":{"id":1,"line":8,"verified":true}}}}
{"message":{"seq":"8","type":"event","event":"stopped","body":{"reason":"breakpoint","threadId":5}}}
{"direction":"to-adapter","message":{"seq":5,"command":"stackTrace"}}
{"message":{"seq":"9","type":"response","request_seq":5,"success":false,"message":"Failed command 'stackTrace' : 0x80131302"}}
{"direction":"to-adapter","message":{"seq":6,"command":"stackTrace"}}
{"message":{"seq":"10","type":"response","request_seq":6,"success":true,"body":{"stackFrames":[{"id":0,"line":8,"name":"Run()","source":{"path":"/src/app/App/Basics.cs"}}]}}}
{"direction":"to-adapter","message":{"seq":7,"command":"evaluate"}}
{"message":{"seq":"11","type":"response","request_seq":7,"success":true,"body":{"result":"7"}}}
{"direction":"to-adapter","message":{"seq":8,"command":"continue"}}
{"message":{"seq":"12","type":"event","event":"continued","body":{"allThreadsContinued":true,"threadId":5}}}
{"message":{"seq":"13","type":"response","request_seq":8,"success":true}}
{"message":{"seq":14,"type":"event","event":"output","body":{"category":"stdout","output":"result -170\n"}}}
{"message":{"seq":"15","type":"event","event":"exited","body":{"exitCode":7}}}
{"message":{"seq":"16","type":"event","event":"terminated","body":{}}}
{"direction":"to-adapter","message":{"seq":9,"command":"disconnect"}}
{"message":{"seq":"17","type":"response","request_seq":9,"success":true}}`

// exchange is a recorded request, with its response and the events up to the next request.
type exchange struct {
	command string
	answers []map[string]any
}

func readRecording(t *testing.T, recording string) (exchanges []*exchange) {
	bySeq := map[any]*exchange{}
	for line := range strings.Lines(strings.TrimSpace(recording)) {
		var entry struct {
			Direction string
			Message   map[string]any
		}
		rig.Must(t, json.Unmarshal([]byte(line), &entry))
		if entry.Direction == "to-adapter" {
			exchanges = append(exchanges, &exchange{command: fmt.Sprint(entry.Message["command"])})
			bySeq[entry.Message["seq"]] = exchanges[len(exchanges)-1]
			continue
		}
		owner := bySeq[entry.Message["request_seq"]]
		if owner == nil {
			owner = exchanges[len(exchanges)-1]
		}
		owner.answers = append(owner.answers, entry.Message)
	}
	return exchanges
}

// replay answers each request with the next recorded response to the same command. It never closes the connection.
func replay(t *testing.T, conn net.Conn, exchanges []*exchange) {
	for reader := bufio.NewReader(conn); ; {
		content, err := protocol.ReadBaseMessage(reader)
		if err != nil {
			return
		}
		var request protocol.Request
		_ = json.Unmarshal(content, &request)
		i := slices.IndexFunc(exchanges, func(e *exchange) bool { return e.command == request.Command })
		if i < 0 || request.Command == "evaluate" && !strings.Contains(string(content), `"frameId":0`) {
			t.Errorf("the recording has no answer to %s", content)
			_ = conn.Close()
			return
		}
		for _, answer := range exchanges[i].answers {
			if answer["type"] == "response" {
				answer["request_seq"] = request.Seq
			}
			encoded, _ := json.Marshal(answer)
			_ = protocol.WriteBaseMessage(conn, encoded)
		}
		exchanges = slices.Delete(exchanges, i, i+1)
	}
}

func TestNetcoredbgQuirks(t *testing.T) {
	recordings := map[string]string{"written": quirky}
	if recorded, err := os.ReadFile(rig.Repo("..", "shared", "checks", "netcoredbg-session.jsonl")); err == nil {
		recordings["recorded"] = string(recorded)
	}
	for name, recording := range recordings {
		t.Run(name, func(t *testing.T) { followRecording(t, readRecording(t, recording)) })
	}
}

func followRecording(t *testing.T, exchanges []*exchange) {
	ours, theirs := net.Pipe()
	var replaying sync.WaitGroup
	replaying.Go(func() { replay(t, theirs, exchanges) })
	defer replaying.Wait()
	var output strings.Builder
	var binding dap.Binding
	s := dap.Open(ours, dap.Config{Output: func(_, text string) {
		output.WriteString(text)
	}, Bound: func(_ string, b dap.Binding) { binding = b }})
	defer s.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()

	rig.Must(t, s.SetPoints(ctx, dap.Points{List: []dap.Point{{Key: "first", File: "/src/app/App/Basics.cs", Line: 7,
		HitCondition: "1"}}}))
	rig.Must(t, s.Start(ctx))
	state, err := s.Wait(ctx, func(s dap.State) bool { return s.Stop != nil })
	rig.Must(t, err)
	if !slices.Equal(state.Stop.Hit, []string{"first"}) || binding != (dap.Binding{Verified: true, Line: 8}) {
		t.Fatalf("stopped as %+v, with the binding %+v", state.Stop, binding)
	}
	value, err := s.Evaluate(ctx, state.Stop.Frames[0].ID, "side + 1", dap.ForWatch)
	rig.Must(t, err)
	if value.Value != "7" {
		t.Errorf("evaluated %+v", value)
	}
	rig.Must(t, s.Continue(ctx, 0))
	state, err = s.Wait(ctx, func(s dap.State) bool { return !s.Active() })
	rig.Must(t, err)
	if state.ExitCode == nil || *state.ExitCode != 7 || !strings.Contains(output.String(), "result -170\n") {
		t.Errorf("ended as %+v, having printed %q", state, &output)
	}
}
