package hopsview_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"flightdeck/internal/system"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/hopsview"
	"flightdeck/mfd/servicesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestARequestShowsAsAHopThatCanBeSentAgain(t *testing.T) {
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "answer ", served.Add(1))
	}))
	defer server.Close()
	c := viewtest.TrustedCockpit(t, rig.Dir(t, map[string]string{
		".vscode/launch.json": `{"configurations": [{"name": "api", "type": "script", "program": "/bin/true"}]}`,
	}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) {
		hopsview.Add(servicesview.Add(w, c.Services, c.Documents), c.Hops, c.Services, c.Documents)
	})
	s.Run("hops.show")
	s.AwaitText("Send a request to see it travel")

	rig.Must(t, c.Services.Configure(t.Context(), "api", system.Change{Host: &server.URL}))
	_, err := c.Services.Send(t.Context(), system.Request{Service: "api", Path: "/orders"})
	rig.Must(t, err)
	s.AwaitText("api  GET /orders | 200")
	s.Click("Send again")
	s.AwaitText("GET /orders | 200 | GET /orders | 200")
	s.AwaitText("answer 2")
	if served.Load() != 2 {
		t.Errorf("the service got %d requests", served.Load())
	}

	s.Click("Execution: on")
	s.AwaitText("Execution: off")
	s.Click("Clear")
	s.AwaitText("Send a request to see it travel")
}
