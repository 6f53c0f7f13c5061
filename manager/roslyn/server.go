package roslyn

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// protocolVersion is the revision of MCP that the server speaks.
const protocolVersion = "2025-06-18"

// errLost marks a failure of the connection, as opposed to a failure of a tool.
var errLost = errors.New("the Roslyn server stopped")

// server is one run of the server's process.
type server struct {
	process *process
	session *mcp.ClientSession

	syncing chan struct{} // a lock for sent that a request can give up waiting for
	sent    map[string]sentBuffer
}

func startServer(ctx context.Context, program program, options Options, projects []string) (*server, error) {
	p, err := program.start()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "flightdeck", Version: "1"}, nil)
	session, err := client.Connect(ctx, p.transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		return nil, p.stop(err)
	}
	s := &server{process: p, session: session, syncing: make(chan struct{}, 1), sent: map[string]sentBuffer{}}
	open := fields{
		"root": options.Root, "projects": append([]string{}, projects...), "cache": options.Cache, "variant": options.Variant(),
	}
	if err := s.call(ctx, "open", open, nil); err != nil {
		return nil, s.stop(err)
	}
	return s, nil
}

// startPatience allows for a cold start of the runtime on a busy machine.
const startPatience = time.Minute

// stop ends the server, and adds its last line of standard error to the cause.
func (s *server) stop(cause error) error {
	err := s.process.stop(cause)
	_ = s.session.Close() // its only error is that the process has gone
	return err
}

// call runs a tool and decodes the result into answer, unless answer is nil.
func (s *server) call(ctx context.Context, tool string, arguments, answer any) error {
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	var refusal *jsonrpc.Error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &refusal) && refusal.Code == jsonrpc.CodeInvalidParams:
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", errLost, err)
	}
	text, err := textOf(result)
	switch {
	case err != nil:
		return err
	case result.IsError:
		return errors.New(string(text))
	case answer == nil:
		return nil
	}
	return json.Unmarshal(text, answer)
}

// textOf gives the text of a result. A long result comes compressed with gzip.
func textOf(result *mcp.CallToolResult) ([]byte, error) {
	for _, content := range result.Content {
		switch part := content.(type) {
		case *mcp.TextContent:
			return []byte(part.Text), nil
		case *mcp.EmbeddedResource:
			packed, err := gzip.NewReader(bytes.NewReader(part.Resource.Blob))
			if err != nil {
				return nil, err
			}
			return io.ReadAll(packed)
		}
	}
	return nil, nil
}

// watch returns when the server stops answering pings or its SDK is replaced. It kills the server's process first, so
// that nothing stays blocked on the server.
func (s *server) watch(ctx context.Context, program program, patience time.Duration) error {
	defer s.process.child.Kill()
	ticker := time.NewTicker(patience / pingsPerPatience)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if _, changed := program.superseded(); changed {
			return errors.New("the .NET SDK changed")
		}
		// A context's timeout would not work here, because a write to a full pipe ignores it.
		hung := time.AfterFunc(patience, s.process.child.Kill)
		err := s.session.Ping(ctx, nil)
		if !hung.Stop() {
			return errors.New("it stopped answering")
		}
		if err != nil {
			return err
		}
	}
}
