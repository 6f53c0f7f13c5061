package tracer_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

// answers describes what a service says to a few requests: status, framing, headers and every byte of the body.
func answers(t *testing.T, host, outside, client string) (text string) {
	large := make([]byte, 2<<20)
	for i := range large {
		large[i] = byte(i * i >> 3)
	}
	for _, request := range []struct {
		method, path string
		body         []byte
	}{
		{"GET", "/stream", nil}, {"POST", "/echo", large}, {"POST", "/echo", []byte("é")}, {
			"POST", "/relay?id=1", []byte(client + " " + outside + "\n"),
		},
	} {
		response, body := send(t, request.method, host+request.path, request.body)
		for _, changing := range []string{"Date", "Host"} {
			response.Header.Del(changing)
		}
		text += fmt.Sprintf("%s %s %v %v %d %x\n", request.path, response.Status, response.TransferEncoding,
			response.Header, len(body), sha256.Sum256(body))
		if response.StatusCode != http.StatusOK || request.path == "/echo" && !bytes.Equal(body, request.body) ||
			request.path == "/stream" && len(body) != 3<<20 {
			t.Fatalf("%s: %s %.200q", request.path, response.Status, body)
		}
	}
	return text
}

func send(t testing.TB, method, url string, body []byte) (*http.Response, []byte) {
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	rig.Must(t, err)
	request.Header.Set("Content-Type", "application/octet-stream")
	response, err := http.DefaultClient.Do(request)
	rig.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	rig.Must(t, err)
	return response, answer
}

var firstClients = map[string]string{
	"dotnet": "HttpClient", "node": "fetch", "python": "urllib", "go": "http", "java": "send", "php": "curl",
}

func TestAServiceAnswersAlikeWhateverBecomesOfTheCollector(t *testing.T) {
	rig.Slow(t)
	_, configurations := testSystem(t)
	for name, client := range firstClients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var store tracing.Store
			collector, err := tracing.Listen(&store)
			rig.Must(t, err)
			defer collector.Close()
			// A proxy that the test can stall stands between the tracer and the collector.
			var stalled atomic.Bool
			released := make(chan struct{})
			forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: collector.Address()})
			forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
			gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if stalled.Load() {
					select {
					case <-released:
					case <-t.Context().Done():
					}
				}
				forward.ServeHTTP(w, r)
			}))
			t.Cleanup(gate.Close)
			outside := outsideHost(t)
			want := answers(t, start(t, configurations[name], nil), outside, client)
			host := start(t, configurations[name],
				&tracer.Run{Address: gate.Listener.Addr().String(), Token: collector.Admit(name), Execution: true})
			same(t, "with the collector", want, answers(t, host, outside, client))
			rig.Await(t, "the hops, with capped bodies", func() ([]tracing.Request, bool) {
				requests := store.Latest(10, nil)
				for _, request := range requests {
					if hop := request.Hops[0]; hop.Request.Size == 2<<20 && len(hop.Request.Body) == tracing.MaxBody &&
						hop.Request.Cut() {
						return nil, len(requests) == 4
					}
				}
				return nil, false
			})

			stalled.Store(true)
			for range 600 { // more than any tracer holds
				send(t, "POST", host+"/echo", make([]byte, tracing.MaxBody))
			}
			same(t, "with a stalled collector", want, answers(t, host, outside, client))
			close(released)
			rig.Eventually(t, "the drops to be told of", func() bool {
				send(t, "POST", host+"/echo", nil)
				return store.Dropped()[name] > 0
			})

			_ = gate.Listener.Close()
			gate.CloseClientConnections()
			for range 2 {
				same(t, "with the collector gone", want, answers(t, host, outside, client))
			}
		})
	}
}

func TestAReleaseBuildIsTracedOnTheOlderRuntimes(t *testing.T) {
	rig.Slow(t)
	// The service itself is built for the main SDK, so the tracer is checked against each older runtime's own libraries.
	roots := filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))
	if len(roots) == 0 {
		t.Fatal("FLIGHTDECK_TEST_RUNTIMES names no other runtime: source scripts/env.sh")
	}
	_, configurations := testSystem(t)
	dir := filepath.Join(systemDir(), "older")
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	rig.Must(t, os.CopyFS(dir, os.DirFS("testdata/system/dotnet")))
	_, err := run(dir, "env", "DOTNET_ROOT="+roots[0], filepath.Join(roots[0], "dotnet"), "build", "Api", "-o", "bin",
		"-c", "Release", "--disable-build-servers", "-p:RunAnalyzers=false")
	rig.Must(t, err)
	for _, root := range roots {
		var store tracing.Store
		collector, err := tracing.Listen(&store)
		rig.Must(t, err)
		defer collector.Close()
		c := configurations["dotnet"]
		c["program"], c["env"] = filepath.Join(dir, "bin/Relay.Api"), object{"DOTNET_ROOT": root, "DOTNET_ROLL_FORWARD": "Major"}
		answers(t, start(t, c, &tracer.Run{Address: collector.Address(), Token: collector.Admit("it"), Execution: true}),
			outsideHost(t), "HttpClient")
		rig.Eventually(t, "the call and its execution on "+root, func() bool {
			for _, request := range store.Latest(10, nil) {
				if calls, _ := request.Hops[0].Execution(); len(request.Hops) == 2 && len(calls) > 0 {
					return calls[len(calls)-1].Function == "Relay.Signer.Odd" && request.Hops[1].Response.Body == "outside"
				}
			}
			return false
		})
	}
}

func TestADotNetServiceOwnsItsProjectsAndWhatIsUnderItsCwd(t *testing.T) {
	rig.Slow(t)
	dir, configurations := testSystem(t)
	for project, want := range map[string]string{
		t.TempDir(): "Relay.Handlers.Handle 1\n",
		filepath.Join(dir, "dotnet/Core"): "Relay.Handlers.Handle 1\n. Relay.Signer.Sign 1\n. . " +
			"Relay.Signer.Digits 2\n. . Relay.Signer.Refuse 1\n. . Relay.Signer.Even 1\n",
	} {
		var store tracing.Store
		collector, err := tracing.Listen(&store)
		rig.Must(t, err)
		defer collector.Close()
		send(t, "POST", start(t, configurations["dotnet"], &tracer.Run{
			Address: collector.Address(), Token: collector.Admit("it"), Execution: true, Project: project,
		})+"/relay?id=2", nil)
		same(t, project, want, counted(rig.Await(t, "the hop", func() ([]tracing.Request, bool) {
			requests := store.Latest(1, nil)
			return requests, len(requests) > 0
		})[0].Hops[0]))
	}
}

func TestWhatCannotBeTracedSaysWhyAndIsLeftAlone(t *testing.T) {
	dir, configurations := testSystem(t)
	console := rig.Dir(t, map[string]string{
		"App.dll": "", "App.runtimeconfig.json": `{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}`,
	})
	for reason, c := range map[string]struct {
		service string
		change  object
	}{
		"attached to":      {"node", object{"request": "attach"}},
		"pipeTransport":    {"dotnet", object{"pipeTransport": object{"pipeProgram": "ssh"}}},
		"prebuilt binary":  {"go", object{"mode": "exec"}},
		"its own -overlay": {"go", object{"buildFlags": "-tags x -overlay=mine.json"}},
		"allows only one": {
			"go", object{"env": object{"GOFLAGS": "-overlay=" + filepath.Join(rig.Dir(t, map[string]string{"o": "{}"}), "o")}},
		},
		"own auto_prepend_file":  {"php", object{"runtimeArgs": []any{"-d", "auto_prepend_file=mine.php", "-S", "127.0.0.1:1"}}},
		"built-in server":        {"php", object{"runtimeArgs": []any{}, "program": filepath.Join(dir, "php/forward.php")}},
		"ignores the PYTHONPATH": {"python", object{"pythonArgs": []any{"-I"}}},
		"JDK of version 11":      {"java", object{"javaExec": "false"}},
		"no tracer for the type": {"node", object{"type": "cobol"}},
		"neither serves nor":     {"dotnet", object{"program": filepath.Join(console, "App.dll")}},
	} {
		config, _ := onPort(t, configurations[c.service])
		for key, value := range c.change {
			config[key] = value
		}
		before := fmt.Sprint(config)
		tracing := tracer.Inject(t.Context(), config, tracer.Run{F5: true, Execution: true, Progress: func(string) {}})
		if tracing.Hops || !strings.Contains(tracing.Reason, reason) || fmt.Sprint(config) != before {
			t.Errorf("want untraced for %q, got %+v with %v", reason, tracing, config)
		}
	}
}
