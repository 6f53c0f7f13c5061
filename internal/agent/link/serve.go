package link

import (
	"bufio"
	"context"
	"io"

	"flightdeck/internal/agent"
)

// Serve gives one agent a server of its own, on in and out, until in or ctx ends.
func Serve(ctx context.Context, server *agent.Server, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	desk := newDesk(out)
	reader, writer := io.Pipe()
	go func() { // ends with the input, or else with the process
		defer func() { _ = writer.Close() }()
		for lines := bufio.NewReader(in); ; {
			line, err := readLine(lines, maxMessage)
			next := input{line, err}
			if next.ended() {
				drain(ctx, desk)
				return
			}
			for _, message := range desk.screen(next) {
				_, _ = writer.Write(message.line)
			}
		}
	}()
	err := server.Serve(ctx, struct {
		io.ReadCloser
		io.Writer
	}{reader, desk}, nil)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// drain waits a while for the answers to the agent's last requests.
func drain(ctx context.Context, desk *desk) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for len(desk.unanswered()) > 0 {
		if pause(ctx) != nil {
			return
		}
	}
}
