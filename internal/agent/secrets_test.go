package agent_test

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/secret"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/keyringtest"
	"flightdeck/internal/testkit/rig"
)

// Every secret of these tests holds this word, and nothing else does.
const hush = "hush"

var login = system.Request{
	Service: "api", Method: "POST", Path: "/login?api_key=hush-query&page=2",
	Headers: map[string]string{"Authorization": "Bearer hush-header"}, Body: `{"user":"ann","password":"hush-body"}`,
}

const loginAsReceived = `/login?api_key=hush-query&page=2 Bearer hush-header {"user":"ann","password":"hush-body"}`

// loginService is a workspace with a service that has secrets in its settings and its answers.
type loginService struct {
	*agenttest.Client
	t        *testing.T
	c        *cockpit.Cockpit
	dir, url string
	received chan string
}

func newLoginService(t *testing.T) *loginService {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	s := &loginService{t: t, received: make(chan string, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.received <- fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " ", string(body))
		w.Header().Set("Set-Cookie", "session=hush-cookie")
		_, _ = fmt.Fprintf(w, `{"access_token":"hush-answer","you_sent":%q,"user":"ann"}`, r.URL.Query().Get("api_key"))
	}))
	t.Cleanup(server.Close)
	const env = `{"DB_PASSWORD": "hush-env", "ConnectionStrings__Shop": "Host=db;Password=hush-db", "MODE": "fast"}`
	s.url, s.dir = server.URL, rig.Dir(t, map[string]string{
		".vscode/launch.json": `{"configurations": [{"name": "api", "type": "node", "request": "launch", "program": "a.js", ` +
			`"args": ["--token", "hush-arg"], "env": ` + env + `}]}`,
		"a.js": "", "App/App.csproj": rig.ConsoleProject(t),
		"App/Properties/launchSettings.json": `{"profiles": {"App": {"commandName": "Project", ` +
			`"commandLineArgs": "--api-key=hush-arg", "environmentVariables": ` + env + `}}}`,
	})
	return s
}

func (s *loginService) restart() {
	if s.c != nil {
		s.c.Close()
	}
	s.Client, s.c = agenttest.Open(s.t, s.dir)
	s.Call("configure_service", agenttest.Args{"name": "api", "host": s.url})
}

func argsOf(r system.Request) agenttest.Args {
	return agenttest.Args{"service": r.Service, "method": r.Method, "path": r.Path, "headers": r.Headers, "body": r.Body}
}

func (s *loginService) expectReceived(want string) {
	s.t.Helper()
	if got := <-s.received; got != want {
		s.t.Fatalf("the service got %s, want %s", got, want)
	}
}

// sendKept sends the latest kept request again, as the person does.
func (s *loginService) sendKept() {
	s.t.Helper()
	_, err := s.c.Services.Send(s.t.Context(), s.c.Services.Requests.Get()[0].Request)
	rig.Must(s.t, err)
}

// filesWithSecrets names the files of the person's folders that hold a secret, each with its permissions.
func (s *loginService) filesWithSecrets() (files []string) {
	rig.Must(s.t, filepath.WalkDir(store.ConfigDir(), func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), hush) {
			info, _ := entry.Info()
			files = append(files, fmt.Sprint(entry.Name(), " ", info.Mode()))
		}
		return err
	}))
	return files
}

func TestSecretsAreMaskedForAgentsUntilThePersonRevealsThem(t *testing.T) {
	s := newLoginService(t)
	s.restart()
	trace := agenttest.Args{"trace_id": s.Call("send_request", argsOf(login)).Text("data.trace_id")}
	s.expectReceived(loginAsReceived)
	hops := s.Call("get_hops", trace)
	hops.Expect(t, "data.hops.0.path", "/login?api_key=••••••&page=2", "data.hops.0.request.body", `{"user":"ann","password":"••••••"}`)
	s.Call("list_launch_profiles", nil).Expect(t, "data.profiles.0.env",
		`{"ConnectionStrings__Shop":"Host=db;Password=••••••","DB_PASSWORD":"••••••","MODE":"fast"}`)
	calls := map[string]agenttest.Args{
		"send_request": argsOf(login), "resend_hop": {"hop_id": hops.Text("data.hops.0.id")}, "get_hops": nil,
		"list_services": nil, "list_launch_profiles": nil,
	}
	for _, revealed := range []bool{false, true} {
		for tool, args := range calls {
			if answer := s.Call(tool, args).String(); strings.Contains(answer, hush) != revealed {
				t.Errorf("with secrets revealed %v, %s gave %s", revealed, tool, answer)
			}
		}
		s.expectReceived(loginAsReceived)
		s.expectReceived(loginAsReceived)
		if listed := fmt.Sprint(s.c.Agents.Get().Calls); strings.Contains(listed, hush) && !revealed {
			t.Errorf("the Agent page lists %s", listed)
		}
		rig.Must(t, s.c.Commands.Run(t.Context(), "secrets.reveal", nil))
	}
	if files := s.filesWithSecrets(); len(files) > 0 {
		t.Errorf("secrets are in %s", files)
	}
}

func TestASavedRequestKeepsItsSecretsInTheKeyring(t *testing.T) {
	keyring, s := keyringtest.Start(t), newLoginService(t)
	s.restart()
	long, token := login, strings.Repeat("hush-é", 1000) // more than one item of a keyring may hold
	long.Body = `{"token":"` + token + `"}`
	for _, request := range []system.Request{long, login, login} {
		s.Call("send_request", argsOf(request))
		<-s.received
	}
	rig.Eventually(t, "the keyring to have both", func() bool { return len(keyring.Items()) == 5 })
	s.restart()
	kept := s.c.Services.Requests.Get()
	if files := s.filesWithSecrets(); len(files) > 0 || len(kept) != 2 || kept[0].Headers["Set-Cookie"] != secret.Masked {
		t.Fatalf("secrets are in %s; the requests are %+v", files, kept)
	}
	s.sendKept()
	s.expectReceived(loginAsReceived)
	if body := s.c.Services.Unmasked(t.Context(), kept[1].Request).Body; body != long.Body {
		t.Errorf("the long secret came back as %.50s", body)
	}

	edited := kept[0].Request
	edited.Body = strings.Replace(edited.Body, "ann", "bob", 1)
	_, err := s.c.Services.Send(t.Context(), edited)
	rig.Must(t, err)
	s.expectReceived(strings.Replace(loginAsReceived, "ann", "bob", 1))
	for _, x := range s.c.Services.Requests.Get() {
		rig.Must(t, s.c.Services.Forget(x.Request))
	}
	rig.Eventually(t, "the keyring to be emptied", func() bool { return len(keyring.Items()) == 0 })
}

func TestWithoutAKeyringASecretIsAskedForAgain(t *testing.T) {
	s := newLoginService(t)
	s.restart()
	s.Call("send_request", argsOf(login))
	<-s.received
	s.restart()
	s.Refused("secret_needed", "send_request", argsOf(s.c.Services.Requests.Get()[0].Request))
	answers := []string{"hush&query", "Bearer hush-header", `hush"body`}
	s.c.Services.Asked.SubscribeInline(func(q *services.Question) {
		q.Answer(answers[0])
		answers = answers[1:]
	})
	for range 2 { // the second time, nothing is asked
		s.sendKept()
		s.expectReceived(`/login?api_key=hush%26query&page=2 Bearer hush-header {"user":"ann","password":"hush\"body"}`)
	}
	if files, kept := s.filesWithSecrets(), s.c.Services.Requests.Get(); len(files) > 0 || len(kept) != 1 {
		t.Errorf("secrets are in %s; the requests are %+v", files, kept)
	}
}

func TestRequestsThatWereStoredWithTheirSecretsAreMigrated(t *testing.T) {
	s := newLoginService(t)
	old, err := json.Marshal(host.Object{"version": 1, "data": []host.Object{{
		"request": login, "url": s.url + login.Path, "status": 200, "headers": host.Object{"Set-Cookie": "session=hush-cookie"},
		"body": `{"you_sent":"hush-query"}`,
	}}})
	rig.Must(t, err)
	rig.Write(t, filepath.Join(store.PersonalDir(s.dir), "requests.json"), string(old))
	question := func() (host.Alert, bool) {
		alerts := s.c.Alerts.Get()
		i := slices.IndexFunc(alerts, func(a host.Alert) bool { return strings.Contains(a.Text, "no keyring") })
		return append(alerts, host.Alert{})[max(i, 0)], i >= 0
	}
	for range 2 { // the person is asked until they answer
		s.restart()
		rig.Await(t, "the question", question)
		if files := s.filesWithSecrets(); fmt.Sprint(files) != "[request-secrets.json -rw-------]" {
			t.Fatalf("without a keyring, secrets are in %s", files)
		}
		s.sendKept()
		s.expectReceived(loginAsReceived)
	}
	rig.Must(t, rig.Await(t, "the question", question).Choices[0].Run())
	s.restart()
	if _, asked := question(); asked {
		t.Error("the person is asked again")
	}

	keyring := keyringtest.Start(t)
	s.restart()
	rig.Eventually(t, "the keyring to take the secrets", func() bool { return len(s.filesWithSecrets()) == 0 })
	if items := keyring.Items(); len(items) != 1 || !strings.Contains(items[0], "hush-body") {
		t.Errorf("the keyring has %s", items)
	}
	s.restart()
	s.sendKept()
	s.expectReceived(loginAsReceived)
}
