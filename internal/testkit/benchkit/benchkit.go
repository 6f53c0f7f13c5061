// Package benchkit holds what the benchmark programs share. Any failure ends the benchmark.
package benchkit

import (
	"context"
	"log"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Must gives the value of a call that has to succeed.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Agent works a headless cockpit of a flightdeck program.
type Agent struct{ session *mcp.ClientSession }

// Open starts the cockpit of a workspace, which Close ends.
func Open(program, dir string) Agent {
	transport := &mcp.CommandTransport{Command: exec.Command(program, "mcp", "--project", dir)}
	return Agent{Must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(context.Background(), transport, nil))}
}

// Call calls a tool, and gives its result.
func (a Agent) Call(tool string, arguments map[string]any) map[string]any {
	result := Must(a.session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	if result.IsError {
		log.Panicf("%s: %v", tool, result.StructuredContent)
	}
	return result.StructuredContent.(map[string]any)
}

// Close ends the cockpit.
func (a Agent) Close() { _ = a.session.Close() }
