package tracer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
)

// A proxy passes on the traceparent that it received. Sampling is off in this one, and must stay off.
func TestAHeaderThatAServicePassesOnIsLeftAlone(t *testing.T) {
	rig.Slow(t)
	_, configurations := testSystem(t)
	store, admit := collect(t)
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Header.Values("Traceparent"))
	}))
	t.Cleanup(echo.Close)
	for _, name := range []string{"node", "python", "go", "java", "php"} {
		t.Run(name, func(t *testing.T) {
			run, asking := admit(name), tracing.Begin(tracing.Runner)
			run.Project = systemDir()
			host, header := start(t, configurations[name], run), strings.TrimSuffix(asking.Traceparent(), "01")+"00"
			// The service calls itself, and then the echo.
			route := fmt.Sprintf("%[1]s %[2]s/relay?id=2 %[4]s\n%[1]s %[3]s/ %[4]s\n", firstClients[name], host, echo.URL, header)
			want := 3
			if name == "php" { // its server takes one request at a time
				route, want = fmt.Sprintf("curl %s/ %s\n", echo.URL, header), 2
			}
			request, _ := http.NewRequest(http.MethodPost, host+"/relay?id=2", strings.NewReader(route))
			request.Header.Set("Traceparent", header)
			response, err := http.DefaultClient.Do(request)
			rig.Must(t, err)
			rig.Must(t, response.Body.Close())
			rig.Await(t, "one chain of calls, whose end got the header", func() (tracing.Request, bool) {
				got, _ := store.Request(asking.Trace, nil)
				return got, len(got.Hops) == want && got.Hops[want-1].Depth == want-1 &&
					got.Hops[want-1].Response.Body == "["+header+"]"
			})
		})
	}
}
