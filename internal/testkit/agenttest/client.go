// Package agenttest is a typed MCP client that keeps tests of the tools short.
package agenttest

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/agent"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
)

// Args are a call's arguments.
type Args = map[string]any

// Client is one agent.
type Client struct {
	*mcp.ClientSession
	// Mux, if set, is sent as the multiplexer's session id.
	Mux string

	t        testing.TB
	mu       sync.Mutex
	progress []string
	updated  []string
}

// Open serves a trusted headless cockpit on dir, and connects an agent to it.
func Open(t testing.TB, dir string) (*Client, *cockpit.Cockpit) {
	t.Helper()
	c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: true})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	return Join(t, NewServer(c)), c
}

// NewServer serves a cockpit without a log.
func NewServer(c *cockpit.Cockpit) *agent.Server {
	return agent.NewServer(c, "test", slog.New(slog.DiscardHandler))
}

// Join connects one more agent to a server, which lists all its tools.
func Join(t testing.TB, server *agent.Server) *Client {
	t.Helper()
	return JoinListing(t, server, "all")
}

// JoinListing is Join with the value of --tools. Without one, the server lists what it does by default.
func JoinListing(t testing.TB, server *agent.Server, listing ...string) *Client {
	t.Helper()
	ours, theirs := net.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(t.Context(), theirs, listing) })
	t.Cleanup(serving.Wait)
	return Connect(t, &mcp.IOTransport{Reader: ours, Writer: ours})
}

// Connect connects an agent over any transport, such as `flightdeck mcp`. roots are the URIs of the client's folders.
func Connect(t testing.TB, transport mcp.Transport, roots ...string) *Client {
	t.Helper()
	c := &Client{t: t}
	note := func(list *[]string, text string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		*list = append(*list, text)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			note(&c.progress, r.Params.Message)
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { note(&c.updated, "tools") },
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			note(&c.updated, r.Params.URI)
		},
	})
	for _, uri := range roots {
		client.AddRoots(&mcp.Root{URI: uri}) //nolint:staticcheck // clients still give roots
	}
	session, err := client.Connect(t.Context(), transport, nil)
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	c.ClientSession = session
	return c
}

// Progress lists the progress messages so far.
func (c *Client) Progress() []string { return c.copyOf(&c.progress) }

// Updated lists the resources that the server has said were updated, and "tools" for each change of the tools' list.
func (c *Client) Updated() []string { return c.copyOf(&c.updated) }

func (c *Client) copyOf(list *[]string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]string(nil), *list...)
}

// Try calls a tool, which may fail.
func (c *Client) Try(tool string, args Args) Result {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), rig.Patience)
	defer cancel()
	params := &mcp.CallToolParams{Name: tool, Arguments: args, Meta: mcp.Meta{"progressToken": tool}}
	if c.Mux != "" {
		params.Meta["muxSessionId"] = c.Mux
	}
	answer, err := c.CallTool(ctx, params)
	rig.Must(c.t, err)
	return ResultOf(c.t, answer)
}

// ResultOf reads the JSON text of an answer, which comes after any image.
func ResultOf(t testing.TB, answer *mcp.CallToolResult) Result {
	t.Helper()
	result := Result{Failed: answer.IsError}
	rig.Must(t, json.Unmarshal([]byte(answer.Content[len(answer.Content)-1].(*mcp.TextContent).Text), &result.Value))
	return result
}

// Call calls a tool, which must succeed.
func (c *Client) Call(tool string, args Args) Result {
	c.t.Helper()
	result := c.Try(tool, args)
	if result.Failed {
		c.t.Fatalf("%s %v failed: %s", tool, args, result)
	}
	return result
}

// Refused calls a tool, which must fail with this code.
func (c *Client) Refused(code, tool string, args Args) Result {
	c.t.Helper()
	result := c.Try(tool, args)
	if !result.Failed || result.Text("code") != code {
		c.t.Fatalf("%s %v: want the failure %s, got %s", tool, args, code, result)
	}
	return result
}

// Await repeats a call until the value at path in its result is want.
func (c *Client) Await(tool string, args Args, path, want string) Result {
	c.t.Helper()
	return rig.Await(c.t, tool+" to give "+path+" = "+want, func() (Result, bool) {
		result := c.Try(tool, args)
		return result, result.Text(path) == want
	})
}

// Result is a tool's result, or a part of one.
type Result struct {
	Value  any
	Failed bool
}

// At follows a path such as "data.frames.0.name". A missing part is null.
func (r Result) At(path string) Result {
	value := r.Value
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if index, err := strconv.Atoi(step); err == nil && index < len(list) {
			value = list[index]
		} else {
			value = object[step]
		}
	}
	return Result{Value: value}
}

// Text returns the value at path. A string is returned as it is, and anything else as JSON.
func (r Result) Text(path string) string { return r.At(path).String() }

// Int is the number at path, or 0.
func (r Result) Int(path string) int {
	number, _ := r.At(path).Value.(float64)
	return int(number)
}

// List is the items at path.
func (r Result) List(path string) (items []Result) {
	list, _ := r.At(path).Value.([]any)
	for _, item := range list {
		items = append(items, Result{Value: item})
	}
	return items
}

// Expect takes pairs of a path and a text, and fails the test unless each path has that Text.
func (r Result) Expect(t testing.TB, pathsAndTexts ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndTexts); i += 2 {
		if path, want := pathsAndTexts[i], pathsAndTexts[i+1]; r.Text(path) != want {
			t.Fatalf("%s = %s, want %s, in %s", path, r.Text(path), want, r)
		}
	}
}

func (r Result) String() string {
	if text, ok := r.Value.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r.Value)
	return strings.TrimSpace(text.String())
}
