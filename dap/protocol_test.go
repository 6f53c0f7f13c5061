package dap_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/testkit/rig"
)

// plain is an adapter with no capabilities, whose one source is not on disk.
const plain = `
{"direction":"to-adapter","message":{"seq":1,"command":"initialize"}}
{"message":{"type":"response","request_seq":1,"success":true}}
{"message":{"type":"event","event":"initialized"}}
{"direction":"to-adapter","message":{"seq":2,"command":"launch"}}
{"message":{"type":"response","request_seq":2,"success":true}}
{"direction":"to-adapter","message":{"seq":3,"command":"setExceptionBreakpoints"}}
{"message":{"type":"response","request_seq":3,"success":true}}
{"message":{"type":"event","event":"stopped","body":{"reason":"exception","threadId":1,"text":"Fog","description":"thick"}}}
{"direction":"to-adapter","message":{"seq":4,"command":"stackTrace"}}
{"message":{"type":"response","request_seq":4,"success":true,"body":{"stackFrames":[{"id":0,"line":1,"source":{"path":"/built/Sea.cs","sourceReference":7}}]}}}
{"direction":"to-adapter","message":{"seq":5,"command":"source"}}
{"message":{"type":"response","request_seq":5,"success":true,"body":{"content":"throw new Fog();"}}}
{"direction":"to-adapter","message":{"seq":6,"command":"setBreakpoints"}}
{"message":{"type":"response","request_seq":6,"success":true,"body":{"breakpoints":[{"id":3,"line":1,"verified":true}]}}}
{"direction":"to-adapter","message":{"seq":7,"command":"evaluate"}}
{"message":{"type":"response","request_seq":7,"success":false,"message":"no"}}
{"message":{"type":"event","event":"breakpoint","body":{"reason":"removed","breakpoint":{"id":3,"verified":true}}}}
{"message":{"type":"event","event":"continued","body":{"threadId":2}}}
{"direction":"to-adapter","message":{"seq":8,"command":"disconnect"}}
{"message":{"type":"response","request_seq":8,"success":true}}`

// tapped keeps what is read from a connection.
type tapped struct {
	net.Conn
	received bytes.Buffer
}

func (c *tapped) Read(data []byte) (int, error) { return io.TeeReader(c.Conn, &c.received).Read(data) }

func TestAnAdapterIsAskedOnlyWhatItCanDo(t *testing.T) {
	ours, theirs := net.Pipe()
	adapter := &tapped{Conn: theirs}
	var replaying sync.WaitGroup
	replaying.Go(func() { replay(t, adapter, readRecording(t, plain)) })
	var binding dap.Binding
	s := dap.Open(ours, dap.Config{Bound: func(_ string, b dap.Binding) { binding = b }})
	defer s.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()

	rig.Must(t, s.Start(ctx))
	state, err := s.Wait(ctx, func(s dap.State) bool { return s.Stop != nil })
	rig.Must(t, err)
	frame := state.Stop.Frames[0]
	if text := rig.Read(t, frame.File); text != "throw new Fog();" {
		t.Errorf("%s holds %q", frame.File, text)
	}
	if exception, err := s.Exception(ctx, 1); err != nil || exception.ExceptionId != "Fog" ||
		exception.Description != "thick" {
		t.Errorf("the exception is %+v, %v", exception, err)
	}
	rig.Must(t, s.SetPoints(ctx, dap.Points{List: []dap.Point{{Key: "a", File: frame.File, Line: 1}}}))
	_, err = s.Evaluate(ctx, frame.ID, "fog", dap.ForHover)
	expectCode(t, err, "evaluation_failed")
	_, err = s.Wait(ctx, func(s dap.State) bool { return s.Phase == dap.Running })
	rig.Must(t, err)
	if binding.Verified {
		t.Error("a breakpoint that the adapter removed is still bound")
	}
	s.Close()
	replaying.Wait()
	for _, want := range []string{`"context":"watch"`,
		`"breakpoints":[{"line":1}],"source":{"path":"/built/Sea.cs","sourceReference":7}`} {
		if !strings.Contains(adapter.received.String(), want) {
			t.Errorf("the adapter never received %s in %s", want, &adapter.received)
		}
	}
}
