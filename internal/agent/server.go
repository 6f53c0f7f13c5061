// Package agent serves the cockpit to coding agents over MCP.
//
// It derives a tool from each command that a feature has declared with a tool's name, and from
// those of package netcoredbgmcp. Each call runs on a goroutine of the MCP SDK, which ends with its connection.
package agent

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/agent/netcoredbgmcp"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
)

const instructions = `Flightdeck is the person's .NET editor and debugger. You share one cockpit with them: ` +
	`the same open files, cursor, launch profile, breakpoints and paused program, and they see each call. ` +
	`Start with get_cockpit_state. If the program is stopped, get_stop_context reads that very stop. ` +
	`To debug: add_breakpoint, debug_launch, wait_for_stop. Paths are relative to the workspace; lines and columns count from 1. ` +
	`A tool that moves the program returns at the next stop or exit, or after 30 seconds with timed_out. ` +
	`A debugger tool without service addresses the program that stopped or was launched last. ` +
	`Every result gives the debugger's state and the useful next_actions.`

// Server serves any number of agents from one cockpit.
type Server struct {
	c   *cockpit.Cockpit
	mcp *mcp.Server
	log *slog.Logger
	// tools are those that belong to the server itself, and to no feature.
	tools    *host.Commands
	families map[string]host.Family // by tool
	pages    pages
	// listedByDefault is the default listing that an agent was given last.
	listedByDefault atomic.Pointer[Listing]

	mu          sync.Mutex
	connections map[mcp.Session]connection
	connected   int
}

// connection is one client.
type connection struct {
	number  int
	listing Listing
}

func newServer(c *cockpit.Cockpit, log *slog.Logger) *Server {
	return &Server{
		c: c, log: log, tools: host.NewCommands(), families: map[string]host.Family{},
		connections: map[mcp.Session]connection{},
	}
}

// NewServer offers the cockpit's tools, resources and prompts. It starts no process.
func NewServer(c *cockpit.Cockpit, version string, log *slog.Logger) *Server {
	s := newServer(c, log)
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "flightdeck", Title: "Flightdeck", Version: version}, &mcp.ServerOptions{
		Instructions:       instructions,
		SubscribeHandler:   netcoredbgmcp.Subscribe,
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		// A multiplexer that sees this tags each request with its session.
		Capabilities: &mcp.ServerCapabilities{Experimental: map[string]any{"x-mux": map[string]any{"sharing": "session-aware"}}},
	})
	layer := netcoredbgmcp.New(s.mcp, c)
	s.addStateTool()
	s.serve(s.tools, host.FamilyCode)
	s.serve(c.Commands, host.FamilyCode)
	s.serve(layer.Tools, host.FamilyDebug)
	s.serve(layer.UITools, host.FamilyUI)
	s.addPageTool()
	s.mcp.AddReceivingMiddleware(s.listChosen)
	host.OnChange(c.Host, c.Families.Revision, s.announceFamilies)
	return s
}

func (s *Server) connectionOf(session mcp.Session) connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections[session]
}

// Serve speaks MCP with one agent until the connection or ctx ends.
func (s *Server) Serve(ctx context.Context, conn io.ReadWriteCloser, listing Listing) error {
	s.mu.Lock() // held until the session is known, since its first call may come at once
	session, err := s.mcp.Connect(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}, nil)
	if err != nil {
		s.mu.Unlock()
		return err
	}
	s.connected++
	s.connections[session] = connection{s.connected, listing}
	defer s.c.Agents.Connect(s.connected)()
	s.mu.Unlock()

	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = session.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, session)
	return err
}
