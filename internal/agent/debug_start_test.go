package agent_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestBreakpointsComeAndGo(t *testing.T) {
	d := openDebugger(t)
	d.Call("start_debug", agenttest.Args{"program": "out/Sample.dll", "pre_build": false, "stop_at_entry": true})
	d.wait().Expect(t, "state", "stopped", "reason", "entry")
	d.Call("add_breakpoint", d.place("before"))
	d.Call("remove_breakpoint", d.place("before"))
	d.Call("add_function_breakpoint", agenttest.Args{"function_name": "Square", "condition": "n == 4"})
	d.expectWords(d.Call("continue_execution", nil), "location.function", "Square")
	d.evaluate("n").Expect(t, "result", "4")
	d.Call("add_breakpoint", d.place("after"))
	d.Call("clear_breakpoints", nil)
	d.Call("continue_execution", nil).Expect(t, "state", "terminated", "exit_code", "3")
}

func TestAnAttachedProgramIsOnlyLetGo(t *testing.T) {
	d := openDebugger(t)
	program, _, out, err := proc.Pipes(rig.SDK(t).Command(d.Assembly, "spin"))
	rig.Must(t, err)
	defer program.Kill()
	_, err = out.Read(make([]byte, 1))
	rig.Must(t, err)
	d.Call("add_breakpoint", d.place("spin"))
	for range 2 { // the second attach finds it alive and running
		d.Call("attach_debug", agenttest.Args{"process_id": program.Pid()})
		d.expectAt(d.wait(), "breakpoint", "spin")
		d.Call("stop_debug", nil)
	}
}

func TestStartDebugBuildsItsProject(t *testing.T) {
	rig.Slow(t)
	dir := rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"Main.cs":      "int unused;\nreturn 5;\n",
		"App.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><UseAppHost>false</UseAppHost><OutDir>out</OutDir>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`,
	})
	agent, _ := agenttest.Open(t, dir)
	agent.Call("start_debug", agenttest.Args{"program": filepath.Join(dir, "out", "App.dll"), "build_project": "App.csproj"})
	d := debugger{Client: agent, t: t}
	d.wait().Expect(t, "exit_code", "5")
	d.expectWords(agent.Call("get_build_diagnostics", nil), "data", "CS0168")
}

func TestAnAgentRunsToALineAndTypesToTheProgram(t *testing.T) {
	d := openDebugger(t)
	d.Call("add_breakpoint", d.place("entry"))
	d.launch("echo")
	d.wait()
	line := rig.LineOf(t, d.Source, "Console.ReadLine")
	d.Call("run_to", agenttest.Args{"file": "Program.cs", "line": line}).Expect(t, "state", "stopped", "location.line", strconv.Itoa(line))
	d.Call("send_input", agenttest.Args{"text": "Ada\n"})
	d.Call("continue_execution", nil).Expect(t, "exit_code", "3")
	if output := d.Call("get_output", nil).Text("data.output"); !strings.Contains(output, "heard Ada") {
		t.Errorf("the program printed %q", output)
	}
}
