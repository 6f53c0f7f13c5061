package hotreload_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type args = agenttest.Args

// unpack makes a workspace of an archive in testdata and further files, for the SDK that the test has chosen.
func unpack(t *testing.T, name string, more map[string]string) string {
	archive, err := txtar.ParseFile("testdata/" + name)
	rig.Must(t, err)
	files := map[string]string{
		"nuget.config": rig.NoFeeds,
		"Directory.Build.props": fmt.Sprintf("<Project><PropertyGroup><TargetFramework>net%d.0</TargetFramework>"+
			"<ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>", rig.SDK(t).Major()),
	}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	maps.Copy(files, more)
	return rig.Dir(t, files)
}

// desk is a cockpit with an agent, whose program answers each line of its input with a line of output.
type desk struct {
	*cockpit.Cockpit
	t     *testing.T
	agent *agenttest.Client
	asked int
}

func open(t *testing.T, dir string) *desk {
	agent, c := agenttest.Open(t, dir)
	return &desk{Cockpit: c, t: t, agent: agent}
}

// replace changes a file on disk, as an agent's own tools do.
func (d *desk) replace(file, old, now string) {
	d.t.Helper()
	before := rig.Read(d.t, d.Abs(file))
	if !strings.Contains(before, old) {
		d.t.Fatalf("%s lacks %q", file, old)
	}
	rig.Write(d.t, d.Abs(file), strings.Replace(before, old, now, 1))
}

func (d *desk) line(file, text string) int { return rig.LineOf(d.t, d.Abs(file), text) }

func (d *desk) reload() agenttest.Result {
	d.t.Helper()
	result := d.agent.Call("hot_reload", nil)
	if result.Text("data.applied") != "true" {
		d.t.Fatalf("the edit was not applied: %s", result)
	}
	return result
}

// send gives the program a line of input.
func (d *desk) send(question string) {
	d.asked++
	rig.Must(d.t, d.Debug.Main().Input(d.t.Context(), question+"\n"))
}

// answer waits for the program's answer to the last line.
func (d *desk) answer() string {
	d.t.Helper()
	mark := fmt.Sprintf("answer %d: ", d.asked)
	output := rig.Await(d.t, mark, func() (string, bool) {
		_, rest, _ := strings.Cut(d.Output.Text(), mark)
		return rest, strings.Contains(rest, "\n") || !d.Debug.Get().Active()
	})
	answer, _, found := strings.Cut(output, "\n")
	if !found {
		d.t.Fatalf("the program has ended with %+v:\n%s", d.Debug.Get().ExitCode, d.Output.Text())
	}
	return strings.TrimSpace(answer)
}

func (d *desk) expectAnswer(question, want string) {
	d.t.Helper()
	if question != "" {
		d.send(question)
	}
	if got := d.answer(); got != want {
		d.t.Fatalf("the program answered %q with %q, want %q", question, got, want)
	}
}

// expectPlace checks the innermost frame, whose line holds a text.
func (d *desk) expectPlace(file, text string) {
	d.t.Helper()
	frame := d.agent.Call("get_call_stack", nil).At("data.frames.0")
	if frame.Int("line") != d.line(file, text) {
		d.t.Fatalf("the program is at %s, want line %d of %s", frame, d.line(file, text), file)
	}
}

func (d *desk) expectValue(expression, want string) {
	d.t.Helper()
	d.agent.Call("evaluate_expression", args{"expression": expression}).Expect(d.t, "data.result", want)
}

func (d *desk) awaitStop() {
	d.t.Helper()
	d.agent.Call("wait_for_stop", args{"timeout_seconds": 200}).Expect(d.t, "state", "stopped")
}

// resume continues the program without waiting for its next stop.
func (d *desk) resume() {
	d.t.Helper()
	rig.Must(d.t, d.Debug.Main().Move(d.t.Context(), 0, (*dap.Session).Continue))
}
