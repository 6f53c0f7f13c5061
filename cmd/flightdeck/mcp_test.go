package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// startMCP runs `flightdeck mcp` in this process, in a folder. It returns the client's end, and the command's error.
func startMCP(t *testing.T, dir string, args ...string) (net.Conn, <-chan error) {
	t.Chdir(dir)
	ours, theirs := net.Pipe()
	cmd, ended, over := rootCommand(), make(chan error, 1), make(chan struct{})
	cmd.SetArgs(append([]string{"mcp"}, args...))
	cmd.SetIn(theirs)
	cmd.SetOut(theirs)
	go func() {
		defer close(over)
		ended <- cmd.Execute()
		_ = theirs.Close()
	}()
	t.Cleanup(func() {
		_ = ours.Close()
		<-over
	})
	return ours, ended
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
	`"capabilities":{%s},"clientInfo":{"name":"a","version":"1"}}}` + "\n"

func homeWithSolutions(t *testing.T) string {
	home := rig.Dir(t, map[string]string{
		".git/HEAD": "", "Stray.csproj": "<Project/>", "notes/todo.txt": "", "my shop/Shop.slnx": "<Solution/>", "my shop/src/a.cs": "",
	})
	t.Setenv("HOME", home)
	return home
}

func TestTheHomeFolderIsNoWorkspaceByFallback(t *testing.T) {
	home := homeWithSolutions(t)
	for _, dir := range []string{home, filepath.Dir(home), "/"} {
		for _, args := range [][]string{nil, {"--project-from-cwd"}} {
			conn, ended := startMCP(t, dir, args...)
			_, err := fmt.Fprintf(conn, initialize, "")
			rig.Must(t, err)
			answer, _ := io.ReadAll(conn)
			if err := <-ended; err == nil || !strings.Contains(string(answer), "is not taken as a workspace") {
				t.Errorf("mcp %s in %s answered %s, and ended with %v", args, dir, answer, err)
			}
		}
	}
	for dir, want := range map[string]string{"notes": "notes", "my shop/src": "my shop"} {
		conn, _ := startMCP(t, filepath.Join(home, dir), "--project-from-cwd")
		agenttest.Connect(t, &mcp.IOTransport{Reader: conn, Writer: conn}).
			Call("get_cockpit_state", nil).Expect(t, "data.workspace", filepath.Join(home, want))
	}
	conn, _ := startMCP(t, home)
	agenttest.Connect(t, &mcp.IOTransport{Reader: conn, Writer: conn}).Refused("no_workspace", "get_cockpit_state", nil)
}

func TestTheClientsRootsChooseTheWorkspace(t *testing.T) {
	home := homeWithSolutions(t)
	shop, notes := filepath.Join(home, "my shop"), filepath.Join(home, "notes")
	roots := []string{"https://example.com/", "file://" + notes, "file://" + strings.ReplaceAll(shop, " ", "%20")}
	for _, dir := range []string{home, t.TempDir()} {
		conn, _ := startMCP(t, dir, "--project-from-cwd")
		agenttest.Connect(t, &mcp.IOTransport{Reader: conn, Writer: conn}, roots...).
			Call("get_cockpit_state", nil).Expect(t, "data.workspace", shop)
	}
	conn, _ := startMCP(t, home, "--project", notes)
	agenttest.Connect(t, &mcp.IOTransport{Reader: conn, Writer: conn}, roots...).
		Call("get_cockpit_state", nil).Expect(t, "data.workspace", notes)

	// Before revision 2026-07-28 the server sends a request, and holds the client's calls until it is answered.
	conn, _ = startMCP(t, home)
	answers := bufio.NewReader(conn)
	for _, step := range [][2]string{
		{fmt.Sprintf(initialize, `"roots":{}`), `"id":1,"result"`},
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get_cockpit_state"}}` + "\n", `"roots/list"`},
		{`{"jsonrpc":"2.0","id":"flightdeck-roots","result":{"roots":[{"uri":"` + roots[2] + `"}]}}` + "\n", "list_changed"},
		{"", `"workspace":"` + shop + `"`},
	} {
		_, err := io.WriteString(conn, step[0])
		rig.Must(t, err)
		if answer, _ := answers.ReadString('\n'); !strings.Contains(answer, step[1]) {
			t.Fatalf("%s gave %s", step[0], answer)
		}
	}
}
