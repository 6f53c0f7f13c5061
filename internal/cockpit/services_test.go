package cockpit_test

import (
	"context"
	"fmt"
	"io"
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
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
)

// sleepers is a launch.json of services that print their names and folders, and stay.
func sleepers(names ...string) string {
	var configurations []string
	for i, name := range names {
		configurations = append(configurations,
			fmt.Sprintf(`{"name": %q, "type": "script", "program": "/bin/sh", "args": ["-c", "echo %d in $PWD; sleep 600"]}`, name, i))
	}
	return `{"configurations": [` + strings.Join(configurations, ",\n") + `]}`
}

func awaitServices(t *testing.T, c *cockpit.Cockpit, what string, holds func(services.List) bool) services.List {
	t.Helper()
	return rig.Await(t, what, func() (services.List, bool) { list := c.Services.Get(); return list, holds(list) })
}

func TestARenamedConfigurationKeepsItsNodeHostKindAndRequests(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		_, _ = fmt.Fprintf(w, `{"type":%q,"extra":%q,"got":%s}`, r.Header.Get("Content-Type"), r.Header.Get("Extra"), body)
	}))
	defer server.Close()
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": sleepers("db", "old")})
	c, file := open(t, dir), launchjson.FileIn(dir)
	c.Services.AroundSend(func(x *system.Exchange) func() { x.Sent.Headers["Extra"] = "added"; return nil })
	rig.Must(t, c.Services.EditCanvas("Main", func(c canvas.Canvas) (canvas.Canvas, error) {
		return c.Add("db").Place("old", 70, 200).Connect(canvas.Edge{From: "db", To: "old"})
	}))
	rig.Must(t, c.Services.Configure(t.Context(), "old", system.Change{Host: &server.URL, Kind: new("api")}))
	for range 2 {
		x, err := c.Services.Send(t.Context(), system.Request{Service: "old", Method: "post", Path: "tea", Body: "[1]"})
		rig.Must(t, err)
		if x.Status != http.StatusTeapot ||
			x.Formatted() != "{\n  \"type\": \"application/json\",\n  \"extra\": \"added\",\n  \"got\": [\n    1\n  ]\n}" {
			t.Fatalf("%+v", x)
		}
	}

	rig.Write(t, file, "{\n\"configurations\": [,")
	if list := awaitServices(t, c, "the fault",
		func(l services.List) bool { return l.Fault != nil }); len(list.Services) != 2 || list.Fault.Line != 2 {
		t.Fatalf("a broken file gave %+v", list)
	}
	rig.Write(t, file, sleepers("db", "new", "unrelated"))
	awaitServices(t, c, "the rename", func(l services.List) bool {
		return slices.Equal(l.Missing, []system.Missing{{Name: "old", RenamedTo: "new"}})
	})
	rig.Must(t, c.Services.Repoint("old", "new"))
	c.Close()

	c = open(t, dir)
	list, kept := c.Services.Get(), c.Services.Requests.Get()
	service, _ := list.Find("new")
	node, _ := list.Current().Node("new")
	if service.Host != server.URL || service.Kind != "api" || node.Y != 200 ||
		!slices.Equal(list.Current().Before("new"), []string{"db"}) || len(list.Missing) > 0 {
		t.Errorf("%+v", list)
	}
	if len(kept) != 1 || kept[0].Request.Service != "new" || kept[0].Status != http.StatusTeapot ||
		len(kept[0].Request.Headers) > 0 {
		t.Errorf("the requests are %+v", kept)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || rig.Read(t, file) != sleepers("db", "new", "unrelated") {
		t.Errorf("the repository was written to: %v", entries)
	}
}

func TestARenameKeepsWhatOnlyLaunchJSONSaid(t *testing.T) {
	const shared = `{"compounds": [{"name": "All", "configurations": ["db", "old"]}], "flightdeck": {"old": {"host": "4711", "startsAfter": "db"}},`
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": shared + sleepers("db", "old")[1:]})
	c := open(t, dir)
	rig.Write(t, launchjson.FileIn(dir), shared+sleepers("db", "new")[1:])
	if missing := c.Services.Current(t.Context()).Missing; !slices.Equal(missing,
		[]system.Missing{{Name: "old", RenamedTo: "new"}}) {
		t.Fatal(missing)
	}
	rig.Must(t, c.Services.Repoint("old", "new"))
	list := c.Services.Get()
	if service, _ := list.Find("new"); service.Host != "http://localhost:4711" ||
		!slices.Equal(list.Current().Before("new"), []string{"db"}) {
		t.Fatalf("%+v", list)
	}
}

func TestAServiceStartsInTheWindowThatHasItsProject(t *testing.T) {
	parent := rig.Dir(t, map[string]string{
		".vscode/launch.json": sleepers("api"), "repos/other/.vscode/launch.json": sleepers("api"),
	})
	nested := filepath.Join(parent, "repos", "other")
	here := openWith(t, cockpit.Options{Path: parent, Trusted: true, GUI: true})
	if found := here.Services.Candidates(t.Context()); len(found) != 1 || found[0].Path != nested {
		t.Fatalf("the candidates are %v", found)
	}
	rig.Must(t, here.Services.AddProject("repos/other"))
	there := openWith(t, cockpit.Options{Path: nested, GUI: true})
	in := func(window string) func(services.List) bool {
		return func(l services.List) bool {
			return len(l.Services) == 2 && l.Services[1].Name == "other/api" && l.Services[1].Window == window
		}
	}
	awaitServices(t, here, "the other window", in(nested))
	if err := here.Services.Start(t.Context(), "other/api", services.StartOptions{}); host.Code(err) != "untrusted" {
		t.Fatalf("an untrusted window gave %v", err)
	}
	rig.Must(t, there.Trust.Grant())
	rig.Must(t, here.Services.Start(t.Context(), "other/api", services.StartOptions{}))
	if service, _ := there.Services.Get().Find("api"); service.State != system.Running {
		t.Fatalf("there it is %+v", service)
	}
	rig.Eventually(t, "its output here", func() bool {
		lines, _ := here.Services.Logs.Find(system.Query{Service: "other/api", Text: "0 in " + nested, Limit: 1})
		return len(lines) == 1
	})
	rig.Must(t, here.Services.Stop(t.Context(), "other/api"))
	if service, _ := there.Services.Get().Find("api"); service.State != system.Stopped {
		t.Fatalf("there it is %+v", service)
	}
	there.Close()
	awaitServices(t, here, "the project to be this window's again", in(""))
}

func TestEditsMarkOnlyTheServicesThatTheyBelongTo(t *testing.T) {
	const stay = "setInterval(() => require('fs').writeFileSync('state.json', 'x'), 10)"
	dir := rig.Dir(t, map[string]string{"a/main.js": stay, "b/main.js": stay, "b/node_modules/x.js": "", "b.env": "A=1",
		"a/page.html": "", ".vscode/launch.json": `{
		"inputs": [{"id": "word", "type": "promptString"}],
		"configurations": [
			{"name": "a", "type": "node", "program": "a/main.js", "args": ["${input:word}"]},
			{"name": "b", "type": "node", "program": "main.js", "cwd": "b", "envFile": "${workspaceFolder}/b.env"}]}`})
	c, asked := open(t, dir), 0
	options := services.StartOptions{
		NoDebug: true, Ask: func(context.Context, string, launchjson.Question) (string, error) { asked++; return "", nil },
	}
	rig.Must(t, c.Services.Run(t.Context(), canvas.Canvas{}.Add("a").Add("b"), options))
	for _, edit := range []struct{ file, service string }{{"a/new/deep.js", "a"}, {"b.env", "b"}, {"a/page.html", "a"}} {
		rig.Write(t, filepath.Join(dir, "b", "node_modules", "x.js"), "fetched")
		rig.Write(t, filepath.Join(dir, edit.file), "A=2")
		awaitServices(t, c, edit.service+" to be edited", func(l services.List) bool {
			s, _ := l.Find(edit.service)
			return s.Edited
		})
		if names, err := c.Services.RestartEdited(t.Context(),
			options); err != nil || !slices.Equal(names, []string{edit.service}) || asked != 1 {
			t.Fatalf("restarted %v, asked %d times: %v", names, asked, err)
		}
	}
}

func TestAdaptersAreFoundInSettingsAndExtensions(t *testing.T) {
	// Each is the real debugpy under another type's name.
	const adapter = "#!/bin/sh\nexec /usr/bin/python3 -m debugpy.adapter \"$@\"\n"
	dir := rig.Dir(t, map[string]string{
		"main.py": "print('done')\n", "extensions/snake/adapter.sh": adapter,
		"extensions/snake/package.json": `{"contributes": {"debuggers": [{"type": "snake", "program": "./adapter.sh", "runtime": "sh"}]}}`,
		".cascade-ide/settings.toml": "[services.adapters.socket]\ncommand = ['sh', 'extensions/snake/adapter.sh', " +
			"'--port', '${port}']\n",
		".vscode/launch.json": `{"configurations": [
			{"name": "snake", "type": "snake", "request": "launch", "program": "main.py"},
			{"name": "socket", "type": "socket", "request": "launch", "program": "main.py"}]}`,
	})
	t.Setenv("VSCODE_EXTENSIONS", filepath.Join(dir, "extensions"))
	if list := openWith(t, cockpit.Options{Path: dir}).Services.Current(t.Context()); len(list.Services[0].Problems) != 0 || len(list.Services[1].Problems) != 1 {
		t.Fatalf("an untrusted workspace has named an adapter: %+v", list)
	}
	c := open(t, dir)
	c.Debug.Breakpoints.Toggle("main.py", 1)
	rig.Must(t, c.Services.Run(t.Context(), canvas.Canvas{}.Add("snake").Add("socket"), services.StartOptions{}))
	awaitServices(t, c, "both to pause", func(l services.List) bool {
		return l.Services[0].State == system.Paused && l.Services[1].State == system.Paused
	})
	first := c.Debug.Get().Service
	rig.Must(t, c.Services.Stop(t.Context(), first))
	if now := c.Debug.Get(); now.Service == first || now.Stop == nil {
		t.Fatalf("after %s the focus is on %+v", first, now)
	}
}
