package wine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/testkit/winetest"
)

type args = agenttest.Args

const greeter = `var words = string.Join("|", args);
var level = System.Environment.GetEnvironmentVariable("Logging:Level");
System.Console.WriteLine($"Příliš {level} {System.Console.ReadLine()}");
System.Threading.Thread.Sleep(-1);
`

// join starts a headless cockpit for Windows.
func join(t *testing.T, exe, workspace string) *agenttest.Client {
	cmd := exec.Command("wine", exe, "mcp", "--project", workspace)
	cmd.Env = append(os.Environ(), winetest.WithSDK(t)...)
	return agenttest.Connect(t, &mcp.CommandTransport{Command: cmd})
}

// writeGreeter writes a console project.
func writeGreeter(t *testing.T, dir string) {
	for name, content := range map[string]string{
		"Greeter.csproj": rig.ConsoleProject(t), "nuget.config": rig.NoFeeds, "Source/Program.cs": greeter,
		"Properties/launchSettings.json": `{"profiles": {"greet": {"commandName": "Project", "environmentVariables": {"Logging:Level": "é"}}}}`,
	} {
		rig.Write(t, filepath.Join(dir, name), content)
	}
}

// buildAndDebug is the short form of the main job, on another drive. A stop at the first line happens only if the runtime
// has waited for the adapter.
func buildAndDebug(t *testing.T, exe string) {
	drive := t.TempDir()
	link := filepath.Join(os.Getenv("WINEPREFIX"), "dosdevices", "w:")
	_ = os.Remove(link)
	rig.Must(t, os.Symlink(drive, link))
	writeGreeter(t, filepath.Join(drive, "My Shöp"))
	greet(t, join(t, exe, `w:\my shöp`))
}

func greet(t *testing.T, agent *agenttest.Client) {
	agent.Call("add_breakpoint", args{"file": `SOURCE\program.CS`, "line": 1}).Expect(t, "data.file", "Source/Program.cs")
	agent.Call("debug_launch", args{"program_args": []string{"two words", "", `a"b\`}})
	agent.Await("wait_for_stop", nil, "state", "stopped").Expect(t, "location.file", "Source/Program.cs", "location.line", "1")
	agent.Call("step_over", nil).Expect(t, "location.line", "2")
	agent.Call("evaluate_expression", args{"expression": "words"}).Expect(t, "data.result", `"two words||a\"b\\"`)
	agent.Call("evaluate_expression", args{"expression": "System.Array.FindIndex(args, word => word == \"\")"}).Expect(t, "data.result", "1")
	agent.Call("send_input", args{"text": "žluťoučký\n"})
	agent.Call("add_breakpoint", args{"file": "source/program.cs", "line": 4})
	agent.Call("continue_execution", nil).Expect(t, "location.line", "4")
	agent.Await("search_output", args{"pattern": "^Příliš é žluťoučký$"}, "data.match_count", "1")
	agent.Call("stop_debug", nil)
}

func TestPathsAndAttachingUnderWine(t *testing.T) {
	archive := winetest.Package(t)
	uitest.Desktop(t)
	winetest.Boot(t)()
	exe := filepath.Join(winetest.Unpack(t, archive), "flightdeck.exe")
	t.Run("share", func(t *testing.T) {
		dir := filepath.Join(os.Getenv("WINEPREFIX"), "dosdevices", "unc", "server", "share", "Shop")
		writeGreeter(t, dir)
		// Under Wine, a launcher on a share cannot find its own file.
		rig.Write(t, filepath.Join(dir, "Directory.Build.props"), "<Project><PropertyGroup><UseAppHost>false</UseAppHost></PropertyGroup></Project>")
		greet(t, join(t, exe, `\\server\share\shop`))
	})
	t.Run("attach", func(t *testing.T) {
		dir := filepath.Join(winetest.DriveC(), "Running")
		writeGreeter(t, dir)
		rig.Write(t, filepath.Join(dir, "Source/Program.cs"),
			"System.Console.WriteLine(System.Environment.ProcessId);\nfor (var beat = 0; ; beat++)\n    System.Threading.Thread.Sleep(50);\n")
		program := exec.Command("wine", exe, "run", "-w", `C:\Running`)
		program.Env = append(os.Environ(), winetest.WithSDK(t)...)
		_, _, printed, err := proc.Pipes(program) // the program ends with Wine's server
		rig.Must(t, err)
		var pid int
		_, err = fmt.Fscan(printed, &pid)
		rig.Must(t, err)
		agent := join(t, exe, `C:\Running`)
		agent.Call("add_breakpoint", args{"file": "Source/Program.cs", "line": 3})
		for range 2 { // a second attach shows that the program has outlived the first
			agent.Call("attach_debug", args{"process_id": pid})
			agent.Await("wait_for_stop", nil, "state", "stopped").Expect(t, "location.line", "3")
			agent.Call("stop_debug", nil)
		}
	})
	t.Run("past 260 characters", func(t *testing.T) {
		const file = "Source/Program.cs"
		dir, deep := filepath.Join(winetest.DriveC(), "Deep"), strings.Repeat("A folder with a long name/", 12)+"Program.cs"
		writeGreeter(t, dir)
		rig.Must(t, os.Remove(filepath.Join(dir, file)))
		rig.Write(t, filepath.Join(dir, deep), greeter)
		agent := join(t, exe, `C:\Deep`)
		agent.Call("apply_edit", args{"file": strings.ToUpper(deep), "line": 1, "column": 1, "text": "/* edited */ "})
		agent.Call("add_breakpoint", args{"file": deep, "line": 2})
		agent.Call("debug_launch", nil)
		agent.Await("wait_for_stop", nil, "state", "stopped").Expect(t, "location.file", deep, "location.line", "2")
		if saved := rig.Read(t, filepath.Join(dir, deep)); !strings.HasPrefix(saved, "/* edited */") {
			t.Errorf("the file holds %q", saved)
		}
		agent.Call("stop_debug", nil)
	})
}
