package aspire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"flightdeck/internal/testkit/rig"
)

// launcher starts nothing. It reports a process and a line for each request, and an end when that is asked for.
type launcher struct{ requests chan Request }

func (launcher) Refused(error) {}

func (l launcher) Launch(ctx context.Context, request Request, session *Session) error {
	if strings.Contains(request.Project, "Foreign") {
		return ErrForeign
	}
	l.requests <- request
	session.Started(7)
	session.Log(true, "a line")
	context.AfterFunc(ctx, func() { session.End(new(-1)) })
	return nil
}

// orchestrator trusts only the certificate in the endpoint's variables, as the real one does.
type orchestrator struct {
	t              *testing.T
	client         *http.Client
	address, token string
	requests       chan Request
}

func listen(t *testing.T) *orchestrator {
	requests := make(chan Request, 10)
	endpoint, err := Listen(launcher{requests})
	rig.Must(t, err)
	t.Cleanup(endpoint.Close)
	variables := endpoint.Variables(true)
	der, err := base64.StdEncoding.DecodeString(variables["DEBUG_SESSION_SERVER_CERTIFICATE"])
	rig.Must(t, err)
	certificate, err := x509.ParseCertificate(der)
	rig.Must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return &orchestrator{t, client, variables["DEBUG_SESSION_PORT"], variables["DEBUG_SESSION_TOKEN"], requests}
}

func (o *orchestrator) send(line, body string, status int) (location string) {
	o.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, "https://"+o.address+path, strings.NewReader(body))
	rig.Must(o.t, err)
	request.Header.Set("Authorization", "Bearer "+o.token)
	response, err := o.client.Do(request)
	rig.Must(o.t, err)
	rig.Must(o.t, response.Body.Close())
	if response.StatusCode != status {
		o.t.Fatalf("%s gave %d, want %d", line, response.StatusCode, status)
	}
	return strings.TrimPrefix(response.Header.Get("Location"), "https://"+o.address)
}

const sample = `{"launch_configurations": [{"type": "python"}, {"type": "project", "project_path": "/w/Api/Api.csproj"}],
	"env": [{"name": "DEBUG_SESSION_TOKEN", "value": "t"}, {"name": "services__Db-1__tcp__0", "value": "tcp://u:p@localhost:1/x"}], "args": []}`

func TestASessionIsReportedFromItsStartToItsEnd(t *testing.T) {
	o := listen(t)
	socket, _, err := websocket.Dial(t.Context(), "wss://"+o.address+"/run_session/notify", &websocket.DialOptions{
		HTTPClient: o.client, HTTPHeader: http.Header{"Authorization": {"Bearer " + o.token}},
	})
	rig.Must(t, err)
	defer func() { _ = socket.CloseNow() }()
	session := o.send("PUT /run_session", sample, http.StatusCreated)
	request := <-o.requests
	if request.Args == nil || len(request.Env) != 1 || request.Resource() != "Api" ||
		!reflect.DeepEqual(request.References(), map[string][]string{"db-1": {"tcp://localhost:1"}}) {
		t.Errorf("the request is %+v", request)
	}
	o.send("DELETE "+session, "", http.StatusOK)
	for _, fields := range []string{
		`"notification_type":"processRestarted","pid":7`, `"is_std_err":true,"log_message":"a line","notification_type":"serviceLogs"`,
		`"exit_code":4294967295,"notification_type":"sessionTerminated"`,
	} {
		_, got, err := socket.Read(t.Context())
		if want := fmt.Sprintf("{%s,\"session_id\":%q}\n", fields, strings.TrimPrefix(session, "/run_session/")); string(got) != want {
			t.Fatalf("got %s and %v, want %s", got, err, want)
		}
	}
	o.send("DELETE /run_session/unknown", "", http.StatusNoContent)
}

func TestRequestsAreRefused(t *testing.T) {
	o := listen(t)
	o.send("PUT /run_session", strings.Replace(sample, "Api.csproj", "Foreign.csproj", 1), http.StatusForbidden)
	o.send("PUT /run_session", strings.Replace(sample, "/w/", "", 1), http.StatusBadRequest)
	o.token = ""
	for _, line := range []string{"PUT /run_session", "GET /info", "GET /run_session/notify", "DELETE /run_session/1"} {
		o.send(line, sample, http.StatusUnauthorized)
	}
	if len(o.requests) > 0 {
		t.Errorf("%+v was started", <-o.requests)
	}
}

func TestTheRealOrchestratorsRequestsAreRead(t *testing.T) {
	recording, err := os.ReadFile(rig.Repo("..", "shared", "recordings", "aspire", "aspire.jsonl"))
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("the recording is not in the repository")
	}
	var got []string
	for line := range strings.Lines(strings.ReplaceAll(string(recording), "$WORKSPACE", "/w")) {
		var entry struct {
			HTTP string
			Body json.RawMessage
		}
		rig.Must(t, json.Unmarshal([]byte(line), &entry))
		if strings.HasPrefix(entry.HTTP, "PUT") {
			r, err := ParseRequest(entry.Body)
			rig.Must(t, err)
			got = append(got, fmt.Sprint(r.Resource(), " ", len(r.Instance()), " ", r.Profile, " ", r.NoProfile, r.Args, r.References()))
		}
	}
	const api, web = "api 8 http false [] map[]", "web 8 http false [--from-host two words] map[api:[http://localhost:23110]]"
	if want := []string{"job 8  true [] map[]", api, web, api, web}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add(sample)
	f.Add(`{"env": [{"name": "A", "value": 123456789}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		request, err := ParseRequest([]byte(body))
		if err != nil && strings.Contains(err.Error(), "123456789") || err == nil && request.Project == "" {
			t.Errorf("got %+v and %v", request, err)
		}
		request.References()
	})
}
