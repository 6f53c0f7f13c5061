package link

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
)

const (
	// rootsID marks the relay's own question to the client.
	rootsID = "flightdeck-roots"
	// rootsTimeout is how long the agent's requests are held for a client that does not answer.
	rootsTimeout = 5 * time.Second
)

// roots is how far the relay has come with asking the client for its folders.
type roots struct {
	offered bool // by the client's capabilities
	asked   bool
	// overdue is not nil while the answer is awaited. The agent's messages are held for that long.
	overdue <-chan time.Time
	held    []admitted
}

type rootsAnswer struct{ Roots []struct{ URI string } }

// rootsParams is what any request may say about roots.
type rootsParams struct {
	Capabilities struct{ Roots json.RawMessage }
	// From revision 2026-07-28 on, each request carries the capabilities, and a client answers by repeating its request.
	Meta struct {
		Capabilities struct{ Roots json.RawMessage } `json:"io.modelcontextprotocol/clientCapabilities"`
	} `json:"_meta"`
	InputResponses map[string]rootsAnswer
}

// route passes a message of the agent's on, once the client has had its say about the workspace.
func (r *relay) route(ctx context.Context, message admitted) {
	request := message.request
	switch {
	case r.config.Choose == nil:
		r.fromAgent(ctx, request, message.line)
	case request == nil:
		var answer struct {
			ID     any
			Result rootsAnswer
		}
		_ = json.Unmarshal(message.line, &answer)
		if answer.ID != rootsID {
			r.fromAgent(ctx, nil, message.line)
			return
		}
		r.moveTo(ctx, answer.Result)
		r.release(ctx)
	case r.roots.overdue != nil:
		r.roots.held = append(r.roots.held, message)
	default:
		r.routeRequest(ctx, request, message.line)
	}
}

func (r *relay) routeRequest(ctx context.Context, request *jsonrpc.Request, line []byte) {
	question := map[string]any{"method": "roots/list", "params": struct{}{}}
	var params rootsParams
	if !r.roots.asked || r.homeless != nil || strings.Contains(string(request.Params), rootsID) {
		_ = json.Unmarshal(request.Params, &params)
	}
	given, answered := params.InputResponses[rootsID]
	switch {
	case request.Method == "initialize":
		r.roots.offered = params.Capabilities.Roots != nil
		if !r.roots.offered && r.homeless != nil {
			r.failWith(request.ID, request.Method, host.Code(r.homeless), r.homeless.Error())
			r.refused = true
			return
		}
	case answered:
		r.roots.held = []admitted{{request, line}} // it has been with no host yet
		r.moveTo(ctx, given)
		r.roots.held = nil
	case request.Method == methodCallTool && params.Meta.Capabilities.Roots != nil:
		r.roots.asked = true
		_, _ = r.desk.Write(answer(request.ID.Raw(), "result", map[string]any{
			"resultType": "input_required", "inputRequests": map[string]any{rootsID: question},
		}))
		return
	}
	r.fromAgent(ctx, request, line)
	if r.roots.offered && (request.Method == "notifications/initialized" || request.Method == "notifications/roots/list_changed") {
		r.roots.asked, r.roots.overdue = true, time.After(rootsTimeout)
		question["jsonrpc"], question["id"] = "2.0", rootsID
		_, _ = r.desk.Write(encodeLine(question))
	}
}

// release passes on the messages that were held.
func (r *relay) release(ctx context.Context) {
	held := r.roots.held
	r.roots.overdue, r.roots.held = nil, nil
	for _, message := range held {
		r.route(ctx, message)
	}
}

// moveTo changes to the workspace that the client's roots lead to, if that is another one.
func (r *relay) moveTo(ctx context.Context, given rootsAnswer) {
	var folders []string
	for _, root := range given.Roots {
		if folder := folderOf(root.URI); folder != "" {
			folders = append(folders, folder)
		}
	}
	path, err := r.config.Choose(folders)
	root, missing := workspace.Locate(path)
	if cmp.Or(err, missing) != nil || root == r.root && r.homeless == nil {
		return
	}
	r.leave()
	r.failSent("the client's roots have changed, so Flightdeck now serves " + root + ": repeat this call")
	r.config.Cockpit.Path, r.root, r.homeless, r.untold = path, root, nil, false
	_ = r.join(ctx) // the next request reports a failure
	if r.roots.offered {
		_, _ = r.desk.Write(encodeLine(map[string]any{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}))
	}
}

// folderOf gives the path of a file URI, or "" for any other URI.
func folderOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(parsed.Path, "/"))
	}
	return parsed.Path
}
