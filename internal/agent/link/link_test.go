package link

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/agent"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func configFor(dir string, gui bool) Config {
	return Config{Cockpit: cockpit.Options{Path: dir, GUI: gui}, Log: slog.New(slog.DiscardHandler)}
}

func startRelay(t *testing.T, dir string) net.Conn { return relayWith(t, configFor(dir, false)) }

func relayWith(t *testing.T, config Config) net.Conn {
	ours, theirs := net.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		if err := Relay(context.Background(), config, theirs, theirs); err != nil {
			t.Error(err)
		}
		_ = theirs.Close()
	})
	t.Cleanup(func() {
		_ = ours.Close()
		running.Wait()
	})
	return ours
}

func startAgent(t *testing.T, dir string) *agenttest.Client { return connect(t, startRelay(t, dir)) }

func connect(t *testing.T, conn net.Conn) *agenttest.Client {
	return agenttest.Connect(t, &mcp.IOTransport{Reader: conn, Writer: conn})
}

func TestOneCockpitThroughWindowsComingAndGoing(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"a.cs": "one\r\ntwo\r\n"})
	first, second := startAgent(t, dir), startAgent(t, dir)
	rig.Must(t, second.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "debug://breakpoints"}))
	first.Call("apply_edit", agenttest.Args{"file": "a.cs", "line": 2, "column": 1, "text": "new "})
	second.Call("get_cockpit_state", nil).Expect(t, "data.gui", "false", "data.unsaved", `["a.cs"]`)

	window, err := OpenWindow(t.Context(), configFor(dir, true))
	rig.Must(t, err)
	defer window.Close()
	window.Cockpit.CatchUp(t.Context())
	if document, _ := window.Cockpit.Documents.Lookup("a.cs"); !document.Dirty || document.Text.String() != "one\r\nnew two\r\n" {
		t.Fatalf("the agent's edit did not reach the window: %q", document.Text.String())
	}
	rig.Eventually(t, "both agents to rejoin", func() bool { return window.Cockpit.Agents.Get().Connected == 2 })
	first.Call("get_cockpit_state", nil).Expect(t, "data.gui", "true")
	rig.Eventually(t, "the subscription to carry over", func() bool {
		window.Cockpit.Debug.Breakpoints.Toggle(filepath.Join(dir, "a.cs"), 1)
		return slices.Contains(second.Updated(), "debug://breakpoints")
	})

	summoned := make(chan struct{}, 1)
	window.Summoned.SubscribeInline(func(struct{}) { summoned <- struct{}{} })
	if _, err := OpenWindow(t.Context(), configFor(dir, true)); !errors.Is(err, ErrAlreadyOpen) {
		t.Fatalf("a second window gave %v", err)
	}
	<-summoned

	window.Close()
	for _, agent := range []*agenttest.Client{first, second} {
		agent.Refused("cockpit_closed", "get_cockpit_state", nil)
		agent.Call("get_cockpit_state", nil).Expect(t, "data.gui", "false", "data.unsaved", `["a.cs"]`)
	}
}

func TestOnlyTheUserCanReachTheSocket(t *testing.T) {
	runtime := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	for _, base := range []string{os.Getenv("XDG_RUNTIME_DIR"), runtime} {
		t.Setenv("XDG_RUNTIME_DIR", base)
		dir := rig.Dir(t, nil)
		startAgent(t, dir)
		at, err := addressOf(dir)
		rig.Must(t, err)
		for _, path := range []string{at.socket(), filepath.Dir(at.socket())} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s: %v, %v", path, info, err)
			}
		}
	}
}

func TestGarbageIsRefusedAndTheSessionLives(t *testing.T) {
	conn := startRelay(t, rig.Dir(t, nil))
	answers := bufio.NewReader(conn)
	for _, c := range [][2]string{
		{"not json", "-32700"}, {`{"jsonrpc":"2.0","id":1,"method":"ping"} x`, "-32700"}, {`[1]`, "-32600"}, {`{"id":4}`, `"id":4`},
		{`{"jsonrpc":"1.0","id":6,"method":"ping"}`, `"id":6`}, {`{"jsonrpc":"2.0","id":null,"method":"ping"}`, "-32600"},
		{`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, "-32600"}, {`[{"jsonrpc":"2.0","id":7,"method":"ping"}]`, "-32600"},
		{strings.Repeat("x", maxMessage+1), "at most 15 MB"}, {`{"jsonrpc":"2.0","id":5,"method":"ping"}`, `"id":5,"result"`},
	} {
		_, err := io.WriteString(conn, c[0]+"\n")
		rig.Must(t, err)
		if answer, _ := answers.ReadString('\n'); !strings.Contains(answer, c[1]) {
			t.Errorf("%.40s gave %s", c[0], answer)
		}
	}
}

func TestWhatTheSpecificationAsksOnTheWire(t *testing.T) {
	conn := startRelay(t, rig.Dir(t, nil))
	answers := bufio.NewReader(conn)
	request := func(id, method, params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q,"params":%s}`, id, method, params)
	}
	wait := `{"name":"wait_for_stop","arguments":{"timeout_seconds":600}}`
	for _, c := range []struct{ line, want string }{
		{
			request(`"id":1,`, "initialize",
				`{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"a","version":"1"}}`), `"2025-03-26"`,
		},
		{request("", "notifications/initialized", "{}"), ""},
		{request(`"id":2,`, "resources/read", `{"uri":"debug://output"}`), `"cacheScope":"private".*"text":""`},
		{request(`"id":3,`, "resources/subscribe", `{"uri":"debug://typo"}`), "not found"},
		{request(`"id":4,`, "tools/call", wait), ""},
		{request("", "notifications/cancelled", `{"requestId":4}`), ""},
		{"[" + request(`"id":5,`, "tools/call", wait) + `,7,` + request(`"id":6,`, "ping", "{}") + "]", ""},
		{request("", "notifications/cancelled", `{"requestId":5}`), `^\[{"error".*-32600.*"id":6,"result":{}}\]\n`},
		{request(`"id":8,`, "tools/call", `{"name":"wait_for_stop","arguments":{"timeout_seconds":0.05}}`), `"id":8,"result"`},
	} {
		_, err := io.WriteString(conn, c.line+"\n")
		rig.Must(t, err)
		if c.want == "" {
			continue
		}
		if answer, _ := answers.ReadString('\n'); !regexp.MustCompile(c.want).MatchString(answer) {
			t.Errorf("%s gave %s", c.line, answer)
		}
	}
}

func TestTheLastRequestIsAnsweredAfterTheInputEnds(t *testing.T) {
	config := configFor(rig.Dir(t, nil), false)
	c, err := cockpit.Open(config.Cockpit)
	rig.Must(t, err)
	defer c.Close()
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait_for_stop","arguments":{"timeout_seconds":0.05}}}`
	var out strings.Builder
	rig.Must(t, Serve(t.Context(), agent.NewServer(c, "1", config.Log), strings.NewReader(requests), &out))
	if !strings.Contains(out.String(), "The wait timed out") || strings.Contains(out.String(), "isError") {
		t.Errorf("the answers were %s", &out)
	}
}
