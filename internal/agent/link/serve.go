package link

import (
	"bufio"
	"context"
	"io"
	"sync"

	"flightdeck/internal/agent"
)

// Serve gives one agent a server of its own, on in and out, until in or ctx ends.
func Serve(ctx context.Context, server *agent.Server, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out = &lockedWriter{to: out}
	reader, writer := io.Pipe()
	go func() { // ends with the input, or else with the process
		defer func() { _ = writer.Close() }()
		for lines := bufio.NewReader(in); ; {
			line, err := readLine(lines, maxMessage)
			if next := (input{line, err}); next.ended() {
				return
			} else if (answerer{out}).screen(next) != nil {
				_, _ = writer.Write(line)
			}
		}
	}()
	err := server.Serve(ctx, struct {
		io.ReadCloser
		io.Writer
	}{reader, out})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// lockedWriter keeps each message whole.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(data)
}
