package tracer_test

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

type object = map[string]any

// The system's folder keeps its path from run to run, so that Go's build cache can be used.
var systemDir = sync.OnceValue(func() string {
	return store.Resolve(filepath.Join(os.TempDir(), "flightdeck-hops-"+store.Key(rig.Repo())))
})

func TestMain(m *testing.M) { rig.Main(cleaned{m}) }

type cleaned struct{ *testing.M }

func (m cleaned) Run() int {
	defer func() { _ = errors.Join(os.RemoveAll(systemDir()), os.RemoveAll(demandingDir())) }()
	return m.M.Run()
}

func run(dir string, words ...string) (string, error) {
	var output strings.Builder
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	if err := proc.Run(context.Background(), cmd); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", words[0], err, &output)
	}
	return output.String(), nil
}

// wovenDir is where the cache keeps the copies of the assemblies in a folder.
func wovenDir(built string) string {
	return filepath.Join(store.CacheDir(), "tracers", "woven", store.Key(built))
}

func tomcat() string {
	jars, _ := filepath.Glob("/usr/share/java/tomcat*-embed-core.jar")
	api, _ := filepath.Glob("/usr/share/java/jakarta-annotation-api.jar")
	return strings.Join(append(jars, api...), ":")
}

// buildSystem builds testdata/system once, and commits all of it.
var buildSystem = sync.OnceValue(func() error {
	dir := systemDir()
	_ = os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS("testdata/system")); err != nil {
		return err
	}
	secure := httptest.NewTLSServer(nil) // each has the same certificate, which it has signed itself
	secure.Close()
	if err := os.WriteFile(filepath.Join(dir, "trusted.pem"),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		return err
	}
	sdk, err := dotnet.Find()
	for _, command := range [][]string{
		{sdk.Exe(), "build", "dotnet/Api", "-o", "dotnet/bin", "--disable-build-servers", "-p:RunAnalyzers=false"},
		{
			"javac", "-J-XX:TieredStopAtLevel=1", "-g", "-cp", tomcat(), "-sourcepath", "java", "-d", "java/out",
			"java/shop/Hosted.java",
		},
		{
			"keytool", "-J-XX:TieredStopAtLevel=1", "-importcert", "-noprompt", "-file", "trusted.pem", "-keystore",
			"trusted.jks", "-storetype", "jks", "-storepass", "public",
		},
	} {
		if err == nil {
			_, err = run(dir, command...)
		}
	}
	return err
})

// oldPython says that the tests' Python, as on Debian 12 without micromamba, is one
// that gives hops but no execution.
var oldPython = sync.OnceValue(func() bool {
	return exec.Command("python-traced", "-c", "import sys; sys.monitoring").Run() != nil
})

// testSystem gives the folder and the launch configurations of services that all answer as testdata/system/README.md says.
func testSystem(t testing.TB) (dir string, configurations map[string]object) {
	rig.Must(t, buildSystem())
	dir = systemDir()
	python, err := exec.LookPath("python-traced")
	if err != nil {
		t.Fatalf("the tests' Python is missing: run scripts/provision.sh test, and source scripts/env.sh (%v)", err)
	}
	in := func(path string) string { return filepath.Join(dir, path) }
	pythonEnv := object{"PYTHONPATH": in("python/own"), "PYTHONDONTWRITEBYTECODE": "1", "HOME": t.TempDir()}
	trustStore := "-Djavax.net.ssl.trustStore=" + in("trusted.jks")
	configurations = map[string]object{
		"dotnet": {
			"type": "coreclr", "cwd": in("dotnet/Api"), "program": in("dotnet/bin/Relay.Api"), "env": object{
				"DOTNET_STARTUP_HOOKS": in("dotnet/bin/Relay.Core.dll"),
			},
		},
		"node": {
			"type": "node", "cwd": in("node"), "runtimeExecutable": "npm", "runtimeArgs": []any{"run", "dev"},
			"env": object{"NODE_OPTIONS": "--require " + in("node/preload.cjs")},
		},
		"python": {"type": "debugpy", "cwd": in("python"), "program": in("python/server.py")},
		"asgi": {
			"type": "debugpy", "cwd": in("python"), "module": "uvicorn", "args": []any{
				"server:asgi", "--port={port}", "--lifespan=off", "--no-access-log",
			},
		},
		"wsgi": {
			"type": "debugpy", "cwd": in("python"), "module": "gunicorn", "args": []any{
				"server:wsgi", "--bind=127.0.0.1:{port}", "--threads=4",
			},
		},
		"go":   {"type": "go", "cwd": in("go"), "program": in("go"), "mode": "debug", "buildFlags": "-buildvcs=false"},
		"java": {"type": "java", "cwd": in("java"), "mainClass": "shop.Relay", "vmArgs": []any{"-Xverify:all", trustStore}},
		"tomcat": {
			"type": "java", "cwd": in("java"), "mainClass": "shop.Hosted", "classPaths": []any{
				in("java/out:") + tomcat(),
			}, "args": []any{t.TempDir()}, "vmArgs": []any{trustStore},
		},
		"php": {
			"type": "php", "cwd": in("php"), "runtimeArgs": []any{
				"-q", "-dcurl.cainfo=" + in("trusted.pem"), "-S", "127.0.0.1:{port}", "-t", "public",
			},
		},
		"router": {"type": "php", "cwd": in("php"), "runtimeArgs": []any{"-q", "-S", "127.0.0.1:{port}", "public/index.php"}},
	}
	maps.Copy(configurations, withOpenTelemetry(in("node")))
	for name, c := range configurations {
		c["name"], c["request"] = name, "launch"
		if c["type"] == "debugpy" {
			c["python"], c["env"] = []any{store.Resolve(python)}, pythonEnv
		}
		for _, variable := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
			launchjson.Config(c).SetEnv(variable, in("trusted.pem"))
		}
	}
	return dir, configurations
}

// onPort gives a copy of a configuration that listens on a free port, and its host.
func onPort(t testing.TB, configuration object) (launchjson.Config, string) {
	c, port := launchjson.Config(maps.Clone(configuration)), fmt.Sprint(rig.FreePort(t))
	for _, key := range []string{"args", "runtimeArgs"} {
		words := []any{}
		for _, word := range c.List(key) {
			words = append(words, strings.ReplaceAll(word, "{port}", port))
		}
		c[key] = words
	}
	c.SetEnv("PORT", port)
	return c, "http://127.0.0.1:" + port
}

// start runs a service with no cockpit and no debugger, traced if there is a run, and gives its host once it listens.
func start(t testing.TB, configuration object, run *tracer.Run) string {
	host, _ := startProcess(t, configuration, run)
	return host
}

func startProcess(t testing.TB, configuration object, run *tracer.Run) (string, *proc.Process) {
	c, host := onPort(t, configuration)
	if run != nil {
		run.Project, run.Redirects, run.Progress = cmp.Or(run.Project, systemDir()), filepath.Join(t.TempDir(),
			"redirects"), func(string) {}
		if tracing := tracer.Inject(t.Context(), c, *run); !tracing.Hops {
			t.Fatalf("%s is untraced: %s", c["name"], tracing.Reason)
		}
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	rig.Must(t, err)
	cmd, err := adapters.Command(t.Context(), c, t.TempDir(), log)
	if err != nil {
		t.Fatal(err, rig.Read(t, log.Name()))
	}
	cmd.Stdout, cmd.Stderr = log, log
	process, err := proc.Start(cmd)
	rig.Must(t, err)
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			t.Logf("%s printed: %.3000s", c["name"], rig.Read(t, log.Name()))
		}
		_ = log.Close()
	})
	rig.Eventually(t, host+" to listen", func() bool {
		select {
		case <-process.Done():
			t.Fatalf("%s has ended", c["name"])
		default:
		}
		conn, err := net.Dial("tcp", strings.TrimPrefix(host, "http://"))
		return err == nil && conn.Close() == nil
	})
	return host, process
}

// outsideHost is a server that is no service. It refuses the id 404, and hangs up on 499.
func outsideHost(t testing.TB) string { return serveOutside(t, httptest.NewServer) }

func serveOutside(t testing.TB, serve func(http.Handler) *httptest.Server) string {
	server := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		switch r.URL.Query().Get("id") {
		case "404":
			w.WriteHeader(http.StatusNotFound)
		case "499":
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, "outside")
	}))
	t.Cleanup(server.Close)
	return server.URL
}
