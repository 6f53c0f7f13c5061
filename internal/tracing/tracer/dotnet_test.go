package tracer_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

// copyOfWeb gives the demanding Web in a folder of its own.
func copyOfWeb(t *testing.T) (web object, bin string) {
	web, bin = demanding(t, "Web", rig.SDK(t).Root), filepath.Join(t.TempDir(), "bin")
	rig.Must(t, os.CopyFS(bin, os.DirFS(filepath.Join(demandingDir(), "bin"))))
	web["program"] = filepath.Join(bin, "Demanding.Web")
	t.Cleanup(func() { _ = os.RemoveAll(wovenDir(bin)) })
	return web, bin
}

func TestAProgramThatWouldSeeTheProbesRunsWithoutThemAndSaysWhy(t *testing.T) {
	rig.Slow(t)
	for reason, change := range map[string]func(bin string){
		"it uses DelegateDecompiler, which reads its compiled code": func(bin string) {
			deps := filepath.Join(bin, "Demanding.Web.deps.json")
			rig.Write(t, deps, strings.Replace(rig.Read(t, deps), `"libraries": {`,
				`"libraries": {"DelegateDecompiler/0.34.0": {"type": "package"},`, 1))
		},
		"GetILAsByteArray": func(bin string) {
			library := filepath.Join(bin, "Demanding.Library.dll")
			rig.Write(t, library, rig.Read(t, library)+"GetILAsByteArray\x00")
		},
		"it could tell that it runs copies": func(bin string) { // no runtime can be checked for it
			settings := filepath.Join(bin, "Demanding.Web.runtimeconfig.json")
			rig.Write(t, settings, strings.ReplaceAll(rig.Read(t, settings), `"8.0.0"`, `"99.0.0"`))
		},
	} {
		web, bin := copyOfWeb(t)
		change(bin)
		_, admit := collect(t)
		got := tracer.Inject(t.Context(), web, *admit("Web"))
		if !got.Hops || got.Execution || !strings.Contains(got.Reason, reason) ||
			launchjson.Config(web).Env()["DOTNET_ADDITIONAL_DEPS"] != "" {
			t.Errorf("want no execution for %q, got %+v", reason, got)
		}
	}
}

func TestADamagedCopyIsMadeAgain(t *testing.T) {
	rig.Slow(t)
	web, bin := copyOfWeb(t)
	_, admit := collect(t)
	c, _ := onPort(t, web)
	tracer.Inject(t.Context(), c, *admit("Web"))
	copies, _ := filepath.Glob(filepath.Join(wovenDir(bin), "*", "*", "*.dll"))
	if len(copies) != 2 {
		t.Fatalf("the copies are %v", copies)
	}
	whole := []string{rig.Read(t, copies[0]), rig.Read(t, copies[1])}
	rig.Must(t, os.Truncate(copies[0], 100))
	rig.Must(t, os.Remove(copies[1]))
	c, _ = onPort(t, web)
	tracer.Inject(t.Context(), c, *admit("Web"))
	if !slices.Equal(whole, []string{rig.Read(t, copies[0]), rig.Read(t, copies[1])}) {
		t.Error("the copies have not been made again")
	}
}

// withoutAspNetCore makes an installation that has an SDK, but neither ASP.NET Core's runtime nor its targeting pack.
// It keeps its path from run to run, so that the tracer is compiled only once for it.
func withoutAspNetCore(t *testing.T, root string) dotnet.SDK {
	bare := systemDir() + "-sdk"
	rig.Must(t, os.RemoveAll(bare))
	t.Cleanup(func() { _ = os.RemoveAll(bare) })
	for _, folder := range []string{
		"host", "sdk", "sdk-manifests", "shared/Microsoft.NETCore.App", "packs/Microsoft.NETCore.App.Ref",
	} {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(bare, folder)), 0o700))
		rig.Must(t, os.Symlink(filepath.Join(root, folder), filepath.Join(bare, folder)))
	}
	// The host finds the installation from its own real path. MSBuild would follow the link to the whole installation.
	_, err := run(root, "cp", "dotnet", bare)
	rig.Must(t, err)
	t.Setenv("NetCoreTargetingPackRoot", filepath.Join(bare, "packs"))
	sdk, err := dotnet.At(bare)
	rig.Must(t, err)
	return sdk
}

func TestAnSDKWithoutAspNetCoreTracesConsolePrograms(t *testing.T) {
	rig.OnlyLong(t)
	root := runtimes(t)[0]
	web := demanding(t, "Web", root)
	host := start(t, web, nil)
	sdk := withoutAspNetCore(t, root)
	t.Setenv("DOTNET_ROOT", sdk.Root)
	store, admit := collect(t)
	if output := runWorker(t, sdk.Root, web, host, admit("Worker"), []string{"S"},
		[]string{"s"}); !strings.Contains(output, "socket: hello") {
		t.Error(output)
	}
	rig.Eventually(t, "the worker's calls", func() bool { return len(store.Latest(20, nil)) == 20 })
	if got := tracer.Inject(t.Context(), web, *admit("Web")); got.Execution ||
		!strings.Contains(got.Reason, "no ASP.NET Core targeting pack") {
		t.Errorf("the web program is traced as %+v", got)
	}
}

// The process runs woven copies under their originals' paths, and the debugger must not take the files for them.
func TestAttachingToATracedProgramFindsItsCode(t *testing.T) {
	rig.Slow(t)
	for _, root := range runtimes(t) {
		_, admit := collect(t)
		host, process := startProcess(t, demanding(t, "Web", root), admit("Web"))
		agent, _ := agenttest.Open(t, demandingDir())
		send(t, "GET", host+"/about", nil) // so that every assembly is loaded
		agent.Call("attach_debug", args{"process_id": process.Pid()})
		stopInLibrary(t, agent, host, nil)
		agent.Call("stop_debug", nil)
	}
}

func TestALaunchGetsItsStrandedFilesBackAndIsDebuggedUnderItsOwnPaths(t *testing.T) {
	web, bin := copyOfWeb(t)
	bin = store.Resolve(bin)
	rig.Write(t, filepath.Join(bin, "App.runtimeconfig.json"), "{}")
	strand(t, bin, "a", os.Link, 0, map[string]string{"visits.txt": "stranded\n"})
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Join(store.CacheDir(), "tracers", "copies", store.Key(bin))) })
	c, host := onPort(t, web)
	text, _ := json.Marshal(object{"configurations": []any{c}})
	rig.Write(t, filepath.Join(demandingDir(), ".vscode", "launch.json"), string(text))
	agent, cockpit := agenttest.Open(t, demandingDir())
	agent.Call("configure_service", args{"name": "Web", "host": host, "debug": true})
	agent.Call("start_service", args{"name": "Web", "wait_seconds": 200})
	send(t, "POST", host+"/append", nil)
	same(t, "the file", "stranded\nvisit\n", rig.Read(t, filepath.Join(bin, "visits.txt")))
	if alerts := fmt.Sprint(cockpit.Alerts.Get()); !strings.Contains(alerts, filepath.Join(bin, "visits.txt")) {
		t.Errorf("the alerts are %s", alerts)
	}
	agent.Call("configure_tracing", nil).Expect(t, "data.services.Web.execution", "true")
	stopInLibrary(t, agent, host, args{"service": "Web"})
	if modules := agent.Call("get_modules", args{"service": "Web"}).Text("data"); !strings.Contains(modules,
		filepath.Join(bin, "Demanding.Library.dll")) {
		t.Errorf("the modules are %s", modules)
	}
}

// stopInLibrary sends a request to a breakpoint in the library, and reads the locals there.
func stopInLibrary(t *testing.T, agent *agenttest.Client, host string, session args) {
	file := filepath.Join(demandingDir(), "Library", "Surroundings.cs")
	line := rig.LineOf(t, file, "the line in the stack trace")
	agent.Call("add_breakpoint", args{"file": file, "line": line})
	go func() {
		if response, err := http.Get(host + "/about"); err == nil {
			_ = response.Body.Close()
		}
	}()
	with := func(name string, value any) args {
		all := args{name: value}
		maps.Copy(all, session)
		return all
	}
	agent.Call("wait_for_stop", with("timeout_seconds", 200)).Expect(t, "location.line", fmt.Sprint(line))
	agent.Call("evaluate_expression", with("expression", "new[] { depth, next }.Sum(n => n * 10)")).Expect(t, "data.result", "10")
	agent.Call("remove_breakpoint", args{"file": file, "line": line})
}
