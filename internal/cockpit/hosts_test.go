package cockpit_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// hostedProject sets its run command as the Azure Functions SDK does.
const hostedProject = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  </PropertyGroup>
  <Target Name="UseTheHost" BeforeTargets="ComputeRunArguments">
    <PropertyGroup>
      <RunCommand>$(MSBuildProjectDirectory)/func</RunCommand>
      <RunArguments>start $(RunArguments)</RunArguments>
      <RunWorkingDirectory>$(OutDir)</RunWorkingDirectory>
    </PropertyGroup>
  </Target>
</Project>`

func writeScript(t *testing.T, file, script string) {
	t.Helper()
	rig.Must(t, os.WriteFile(file, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func TestF5DebugsTheChildOfAHostOrSaysWhyNot(t *testing.T) {
	rig.Slow(t)
	dir := rig.Dir(t, map[string]string{"Worker.csproj": hostedProject, "Program.cs": "System.Console.WriteLine(args[0]);\n"})
	writeScript(t, filepath.Join(dir, "func"), fmt.Sprintf("'%s' Worker.dll --host; exit", rig.SDK(t).Exe()))
	c := open(t, dir)
	c.Debug.Breakpoints.Toggle(c.Abs("Program.cs"), 1)
	for _, request := range []run.Request{{}, {NetcoredbgPath: daptest.StandIn(t)}} {
		launched, err := c.Run.Launch(t.Context(), request)
		rig.Must(t, err)
		awaitPause(t, c.Debug.Main(), 1)
		if told := strings.Contains(fmt.Sprint(launched.Warnings), "cannot follow func"); told != (request.NetcoredbgPath != "") {
			t.Errorf("with %+v the warnings are %q", request, launched.Warnings)
		}
	}

	writeScript(t, filepath.Join(dir, "func"), "exit 0")
	_, err := c.Run.Launch(t.Context(), run.Request{})
	rig.Must(t, err)
	rig.Await(t, "the alert", func() (host.Alert, bool) { return alertWith(c, "nothing was debugged") })
}

func TestAServiceIsDebuggedThroughItsPipe(t *testing.T) {
	c, sample := openSample(t, false)
	adapter, err := coreclr.Command(t.Context(), rig.SDK(t), nil)
	rig.Must(t, err)
	// The program's path and folder exist only once the pipe has started.
	far, project := filepath.Join(t.TempDir(), "far"), rig.Dir(t, nil)
	writeScript(t, filepath.Join(project, "pipe"), fmt.Sprintf("ln -s '%s' '%s'; exec '%s'",
		filepath.Dir(sample.Assembly), far, strings.Join(adapter.Args, "' '")))
	configuration, err := json.Marshal(map[string]any{
		"name": "far", "type": "coreclr", "program": filepath.Base(sample.Assembly), "cwd": far, "args": []string{"values"},
		"pipeTransport": map[string]any{"pipeProgram": "./pipe"},
	})
	rig.Must(t, err)
	rig.Write(t, launchjson.FileIn(project), `{"configurations": [`+string(configuration)+`]}`)
	rig.Must(t, c.Services.AddProject(project))
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("values"))

	rig.Must(t, c.Services.Start(t.Context(), "far", services.StartOptions{}))
	session, err := c.Debug.Session("far")
	rig.Must(t, err)
	if state := awaitPause(t, session, sample.Line("values")); state.Pid != 0 {
		t.Errorf("the far side's process %d is taken for one of this machine", state.Pid)
	}
	rig.Must(t, c.Services.Stop(t.Context(), "far"))
	if service, _ := c.Services.Get().Find("far"); service.State != system.Stopped {
		t.Errorf("the service is %+v", service)
	}
}
