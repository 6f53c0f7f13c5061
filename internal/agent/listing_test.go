package agent_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func listed(t *testing.T, agent *agenttest.Client) (tools []*mcp.Tool, names []string) {
	t.Helper()
	for tool, err := range agent.Tools(t.Context(), nil) {
		rig.Must(t, err)
		tools, names = append(tools, tool), append(names, tool.Name)
	}
	return tools, names
}

func TestTheListFitsTheClients(t *testing.T) {
	everything, c := agenttest.Open(t, rig.Demo(t))
	server := agenttest.NewServer(c)
	tools, names := listed(t, agenttest.JoinListing(t, server))
	encoded, err := json.Marshal(tools)
	rig.Must(t, err)
	t.Logf("The default list has %d tools and %d bytes.", len(tools), len(encoded))
	if len(tools) > 85 || len(encoded) > 50_000 || slices.Contains(names, "ui_click") {
		t.Errorf("the default list has %d tools and %d bytes: %s", len(tools), len(encoded), names)
	}
	core := agenttest.JoinListing(t, server, "core")
	if _, names := listed(t, core); len(names) > 40 || !slices.Contains(names, "debug_launch") {
		t.Errorf("core has %d tools: %s", len(names), names)
	}
	core.Call("list_hypotheses", nil) // which is not listed
	_, names = listed(t, agenttest.JoinListing(t, server, "hypotheses"))
	if got := strings.Join(names, " "); got != "add_hypothesis get_page list_hypotheses remove_hypothesis update_hypothesis" {
		t.Errorf("one family has %s", got)
	}
	tools, _ = listed(t, everything)
	for _, tool := range tools {
		if schema := (agenttest.Result{Value: tool.InputSchema}).String(); strings.Contains(schema, `"type":[`) {
			t.Errorf("%s has a list as a type: %s", tool.Name, schema)
		}
	}
}

func TestWindowToolsAreListedWhereAProgramCanHaveWindows(t *testing.T) {
	project := func(inside string) string {
		return `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>` + inside + `</Project>`
	}
	avalonia := project(`<ItemGroup><PackageReference Include="Avalonia.Desktop" /></ItemGroup>`)
	for _, files := range []map[string]string{
		{"App.csproj": avalonia},
		{"App.csproj": project(`<PropertyGroup><UseWindowsForms>true</UseWindowsForms></PropertyGroup>`)},
		{"App.csproj": project(""), "Native/Gtk.cs": `const string Library = "libgtk-3.so.0";`},
	} {
		_, c := agenttest.Open(t, rig.Dir(t, files))
		if _, names := listed(t, agenttest.JoinListing(t, agenttest.NewServer(c))); !slices.Contains(names, "ui_click") {
			t.Errorf("no ui_click for %v", files)
		}
	}
	dir := rig.Dir(t, map[string]string{"App.csproj": project("")})
	_, c := agenttest.Open(t, dir)
	agent := agenttest.JoinListing(t, agenttest.NewServer(c))
	if _, names := listed(t, agent); slices.Contains(names, "ui_click") {
		t.Error("a console program has ui_click")
	}
	rig.Write(t, filepath.Join(dir, "App.csproj"), avalonia)
	rig.Eventually(t, "the client to be told", func() bool {
		c.Families.Changed() // in case the client has only now begun to listen
		return slices.Contains(agent.Updated(), "tools")
	})
	if _, names := listed(t, agent); !slices.Contains(names, "ui_click") {
		t.Error("the list did not follow the project")
	}
}

func TestAClientAsksBeforeWhateverRunsCodeReplacesTextOrSends(t *testing.T) {
	agent, _ := agenttest.Open(t, notes(t))
	staysInside := []string{"apply_edit", "save_file", "remove_breakpoint", "remove_hypothesis"}
	reachesOut := []string{
		"evaluate_expression", "quick_evaluate", "set_variable", "start_debug", "debug_launch", "attach_debug", "step_over",
		"continue_execution", "add_breakpoint", "add_tracepoint", "add_hypothesis", "start_service", "send_request",
		"resend_hop", "add_redirect", "ui_click", "ui_send_keys",
	}
	tools, names := listed(t, agent)
	for _, name := range slices.Concat(staysInside, reachesOut) {
		hints := tools[slices.Index(names, name)].Annotations
		if hints.ReadOnlyHint || !*hints.DestructiveHint || *hints.OpenWorldHint != slices.Contains(reachesOut, name) {
			t.Errorf("%s has the hints %+v", name, hints)
		}
	}
	if !tools[slices.Index(names, "get_call_stack")].Annotations.ReadOnlyHint {
		t.Error("get_call_stack is not marked as reading")
	}
}
