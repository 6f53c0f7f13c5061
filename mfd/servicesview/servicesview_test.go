package servicesview_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/servicesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

const launchJSON = `{"configurations": [
	{"name": "worker", "type": "script", "program": "/bin/sh", "args": ["-c", "echo the worker is up; sleep 600"]}
]}`

func open(t *testing.T) (*cockpit.Cockpit, *viewtest.Screen) {
	c := viewtest.TrustedCockpit(t, rig.Dir(t, map[string]string{".vscode/launch.json": launchJSON}))
	return c, viewtest.MFD(t, c, func(w *mfd.Window) { servicesview.Add(w, c.Services, c.Documents) })
}

func TestAServiceIsPutOnTheCanvasRunAndStopped(t *testing.T) {
	c, s := open(t)
	s.AwaitText("0 of 1 services up")
	if s.Button("services.run").Enabled() || s.Button("services.stopAll").Enabled() {
		t.Error("an empty canvas can be run or stopped")
	}
	s.Run("services.place")
	s.Answer("worker")
	s.Answer("") // it has no port
	s.Await("the service to be ready to run", func() bool {
		service, _ := c.Services.Get().Find("worker")
		return service.NoPort && s.Button("services.run").Enabled()
	})

	s.Click("Run")
	s.AwaitText("worker | running")
	s.AwaitText("the worker is up")
	s.Press("Ctrl+Alt+S")
	s.AwaitText("0 of 1 services up")

	s.Run("services.start")
	s.Answer("worker")
	s.AwaitText("worker | running")
	s.Run("services.stop")
	s.Answer("worker")
	s.AwaitText("0 of 1 services up")
}

func TestARequestIsSentAndKept(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no tea at "+r.URL.Path, http.StatusTeapot)
	}))
	defer server.Close()
	c, s := open(t)
	rig.Must(t, c.Services.Configure(t.Context(), "worker", system.Change{Host: &server.URL}))
	s.Click("worker")
	s.Run("services.request")
	s.Type("/kitchen")
	s.Press("Enter")
	s.AwaitText("no tea at /kitchen")
	s.AwaitText("GET /kitchen | 418")
}
