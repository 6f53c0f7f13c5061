package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit/host"
)

// Listing chooses the tools that an agent finds in tools/list, by the names of families, "core" and "all".
// The empty Listing has the families that the workspace can use. Every tool can be called whether it is listed or not.
type Listing []string

const (
	listAll  = "all"
	listCore = "core"
)

// coreTools are what finding and mending a bug needs.
var coreTools = []string{
	"get_cockpit_state", "get_diagnostics", "get_semantic_map", "find_references", "get_changes",
	"apply_edit", "rename_symbol", "save_file", "revert_file", "build", "hot_reload",
	"list_tests", "run_tests", "get_coverage",
	"list_launch_profiles", "debug_launch", "restart_debug", "stop_debug", "wait_for_stop", "send_input", "get_output",
	"add_breakpoint", "remove_breakpoint", "continue_execution", "pause_execution", "step_over", "step_into", "step_out",
	"run_to", "get_stop_context", "get_exception_context", "get_call_stack", "get_scopes", "get_variables",
	"evaluate_expression", "list_services", "start_service", "send_request", pageTool,
}

// ParseListing reads the value of --tools, whose names are separated by commas.
func ParseListing(value string) (Listing, error) {
	known := []string{listAll, listCore}
	for _, family := range host.AllFamilies() {
		known = append(known, string(family))
	}
	listing := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range listing {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is no family of tools: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return listing, nil
}

func (l Listing) has(tool string, family host.Family) bool {
	return tool == pageTool || // any tool's result may have further pages
		slices.Contains(l, listAll) || slices.Contains(l, string(family)) ||
		slices.Contains(l, listCore) && slices.Contains(coreTools, tool)
}

func (s *Server) usableFamilies() (usable Listing) {
	for _, family := range host.AllFamilies() {
		if s.c.Families.Usable(family) {
			usable = append(usable, string(family))
		}
	}
	return usable
}

// listChosen cuts each answer to tools/list down to the listing of the agent that asks.
func (s *Server) listChosen(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		list, isList := result.(*mcp.ListToolsResult)
		if err != nil || !isList {
			return result, err
		}
		listing := s.connectionOf(request.GetSession()).listing
		if len(listing) == 0 {
			listing = s.usableFamilies()
			s.listedByDefault.Store(&listing)
		}
		list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return !listing.has(t.Name, s.families[t.Name]) })
		return list, nil
	}
}

// announceFamilies tells the clients when the default list is no longer the one that they were given.
func (s *Server) announceFamilies(int) {
	listed := s.listedByDefault.Load()
	if listed != nil && !slices.Equal(*listed, s.usableFamilies()) {
		s.addPageTool() // the SDK notifies only when a tool is added
	}
}
