package netcoredbgmcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// notifyEvery keeps a program that prints or loads without pause from flooding subscribers.
const notifyEvery = 100 * time.Millisecond

const (
	stateURI       = "debug://state"
	breakpointsURI = "debug://breakpoints"
	outputURI      = "debug://output"
	threadsURI     = "debug://threads"
)

func (s *Layer) addDebugResources() {
	debugger := s.debugger
	s.addResource(stateURI, "state", "The debugger's state, as get_debug_state gives it.", func(ctx context.Context) any {
		return s.stateData(ctx, debugger.Current(), debugger.Get())
	})
	s.addResource(breakpointsURI, "breakpoints", "The breakpoints by file, as list_breakpoints gives them.",
		func(context.Context) any {
			byFile, _, _ := s.breakpointData("")
			return byFile
		})
	s.addResource(threadsURI, "threads", "The threads of the debugged program.", func(ctx context.Context) any {
		var threads []dap.Thread
		if client, err := debugger.Current().Client(); err == nil {
			threads, _ = client.Threads(ctx) // a program that has just ended has none
		}
		return mapped(threads, threadData)
	})
	output := &mcp.Resource{
		URI: outputURI, Name: "output", MIMEType: "text/plain",
		Description: "The last 30 KB that the debugged program has printed.",
	}
	s.mcp.AddResource(output, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		lines := debugger.Current().Output.Lines(programCategories...)
		first, _ := page(lines, 0)
		text := joinLines(lines[first:])
		if first > 0 {
			text = fmt.Sprintf("[%d earlier lines are cut; get_output pages through them]\n%s", first, text)
		}
		return resourceText(output, text), nil
	})

	s.mcp.AddReceivingMiddleware(keepEmptyText)

	notify(s, stateURI, debugger.Topic, nil)
	notify(s, threadsURI, debugger.Topic, func(state debug.State) string { return fmt.Sprint(state.Active(), state.Threads) })
	notify(s, breakpointsURI, debugger.Breakpoints.Topic, nil)
	notify(s, breakpointsURI, debugger.Bindings, nil)
	notify(s, outputURI, s.host.Output.Revision, nil)
}

func (s *Layer) addResource(uri, name, description string, read func(context.Context) any) {
	resource := &mcp.Resource{URI: uri, Name: name, MIMEType: "application/json", Description: description}
	s.mcp.AddResource(resource, func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		text, err := json.Marshal(read(ctx))
		return resourceText(resource, string(text)), err
	})
}

func resourceText(resource *mcp.Resource, text string) *mcp.ReadResourceResult {
	return &mcp.ReadResourceResult{
		Cacheable: mcp.Cacheable{CacheScope: "private"},
		Contents:  []*mcp.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: text}},
	}
}

// keepEmptyText puts back the text that the SDK leaves out when it is empty,
// since other clients reject a resource without it.
func keepEmptyText(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if read, ok := result.(*mcp.ReadResourceResult); ok && err == nil && read.Contents[0].Text == "" {
			return emptyResource{read}, nil
		}
		return result, err
	}
}

type emptyResource struct{ *mcp.ReadResourceResult }

func (r emptyResource) MarshalJSON() ([]byte, error) {
	encoded, err := r.ReadResourceResult.MarshalJSON()
	return bytes.Replace(encoded, []byte(`"contents":[{`), []byte(`"contents":[{"text":"",`), 1), err
}

// Subscribe is the MCP server's handler for subscriptions to the layer's resources.
func Subscribe(_ context.Context, request *mcp.SubscribeRequest) error {
	if uri := request.Params.URI; !slices.Contains([]string{stateURI, breakpointsURI, outputURI, threadsURI}, uri) {
		return mcp.ResourceNotFoundError(uri)
	}
	return nil
}

// notify tells a resource's subscribers of each change to a topic or, with part, to that part of it.
func notify[T any](s *Layer, uri string, topic *host.Topic[T], part func(T) string) {
	before, changed := topic.Next()
	s.host.Go(func(ctx context.Context) error {
		for {
			select {
			case <-changed:
			case <-ctx.Done():
				return nil
			}
			var now T
			now, changed = topic.Next()
			if part == nil || part(now) != part(before) {
				_ = s.mcp.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri})
			}
			before = now
			host.Sleep(ctx, notifyEvery)
		}
	})
}
