//go:build linux

// Package faults breaks the things that the real program depends on. Each test must end with a working cockpit, one
// clear alert, no lost data and no stray process.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

type args = agenttest.Args

var seed = flag.Uint64("seed", 1, "chooses the moments at which faults strike")

func TestMain(m *testing.M) {
	rig.Program()
	rig.Main(m)
}

// moments gives each test its own repeatable random numbers.
func moments(t *testing.T) *rand.Rand {
	t.Logf("-seed %d", *seed)
	return rand.New(rand.NewPCG(*seed, uint64(len(t.Name()))))
}

// drift waits for a random time. No outcome may depend on how long that is.
func drift(random *rand.Rand, most time.Duration) {
	<-time.After(time.Duration(random.Int64N(int64(most))))
}

const source = `var total = 0;
for (var i = 1; args.Length > 0 || i <= 3; i++)
{
    total += Twice(i);
    System.Threading.Thread.Sleep(1);
}
System.Console.WriteLine(total);

static int Twice(int n) => n * 2;
`

// workspace is the smallest solution that can be mapped, built and debugged.
func workspace(t *testing.T) string {
	return rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"App/App.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`,
		"App/Program.cs": source,
		"App/Notes.cs":   "class Notes { }\n",
		"App/Properties/launchSettings.json": `{"profiles": {"once": {"commandName": "Project"},
			"spin": {"commandName": "Project", "commandLineArgs": "spin"}}}`,
	})
}

// cockpit is a running `flightdeck mcp`, with an agent connected to it.
type cockpit struct {
	*agenttest.Client
	t       *testing.T
	dir     string
	process *proc.Process
}

type options struct {
	env []string
	// restrict runs on the thread that starts the program, so the program inherits the restrictions that it sets.
	restrict func() error
}

func open(t *testing.T, dir string, o options) *cockpit {
	t.Helper()
	cmd := exec.Command(rig.Program(), "mcp", "--project", dir)
	cmd.Env = append(os.Environ(), o.env...)
	c, transport, started := &cockpit{t: t, dir: dir}, &mcp.IOTransport{}, make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with this goroutine
		var err error
		if o.restrict != nil {
			err = o.restrict()
		}
		if err == nil {
			c.process, transport.Writer, transport.Reader, err = proc.Pipes(cmd)
		}
		started <- err
		if err == nil {
			<-c.process.Done()
		}
	}()
	rig.Must(t, <-started)
	t.Cleanup(c.process.Kill)
	c.Client = agenttest.Connect(t, transport)
	return c
}

func (c *cockpit) path(file string) string { return filepath.Join(c.dir, file) }

// children lists the descendants whose command line holds a word.
func (c *cockpit) children(word string) []proc.Identity {
	return slices.DeleteFunc(proc.Descendants(c.process.Pid()), func(id proc.Identity) bool {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id.Pid))
		return !strings.Contains(string(line), word)
	})
}

func (c *cockpit) child(word string) proc.Identity {
	c.t.Helper()
	return rig.Await(c.t, "a process of "+word, func() ([]proc.Identity, bool) {
		found := c.children(word)
		return found, len(found) > 0
	})[0]
}

func signal(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	rig.Must(t, syscall.Kill(pid, signal))
}

func awaitEnd(t *testing.T, what string, processes ...proc.Identity) {
	t.Helper()
	rig.Await(t, what+" to end", func() ([]proc.Identity, bool) {
		processes = slices.DeleteFunc(processes, func(id proc.Identity) bool { return !id.Alive() })
		return processes, len(processes) == 0
	})
}

// awaitAlert waits until the alert line has exactly one entry, which contains these words.
func (c *cockpit) awaitAlert(words string) {
	c.t.Helper()
	rig.Await(c.t, "one alert, about "+words, func() (agenttest.Result, bool) {
		alerts := c.Call("get_cockpit_state", nil).At("data.alerts")
		return alerts, len(alerts.List("")) == 1 && strings.Contains(alerts.Text("0.text"), words)
	})
}

// draft makes an unsaved edit, which declares a type of this name.
func (c *cockpit) draft(name string) {
	c.t.Helper()
	c.Call("apply_edit", args{"file": "App/Notes.cs", "line": 1, "column": 1, "text": "class " + name + " { }\n"})
}

// awaitType waits for Roslyn to know a type.
func (c *cockpit) awaitType(name string) {
	c.t.Helper()
	rig.Await(c.t, "the type "+name+" on the solution map", func() (agenttest.Result, bool) {
		result := c.Try("get_solution_map", args{"level": "type", "refresh": true})
		return result, strings.Contains(result.Text("data.nodes"), `"`+name+`"`)
	})
}

// debugs checks that the debugger works, by reaching a breakpoint with F5 and reading a value.
func (c *cockpit) debugs() {
	c.t.Helper()
	c.Call("add_breakpoint", args{"file": "App/Program.cs", "line": 7})
	c.Call("debug_launch", args{"profile_name": "once"})
	c.Await("wait_for_stop", nil, "state", "stopped")
	c.Call("evaluate_expression", args{"expression": "total"}).Expect(c.t, "data.result", "12")
	c.Call("stop_debug", nil)
}

// quit closes the program's input, as an MCP client does, and checks that no process stays behind.
func (c *cockpit) quit() {
	c.t.Helper()
	tree := proc.Descendants(c.process.Pid())
	_ = c.Close()
	if code := c.process.ExitCode(); code != 0 {
		c.t.Fatalf("flightdeck exited with %d", code)
	}
	awaitEnd(c.t, "every process", tree...)
}
