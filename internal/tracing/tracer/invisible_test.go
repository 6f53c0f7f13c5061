package tracer_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

// runtimes gives the roots of .NET 8 and 9, and then that of the main SDK.
func runtimes(t testing.TB) []string {
	roots := filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))
	if len(roots) == 0 {
		t.Fatal("FLIGHTDECK_TEST_RUNTIMES names no other runtime: source scripts/env.sh")
	}
	return append(roots, rig.SDK(t).Root)
}

func demandingDir() string { return systemDir() + "-demanding" }

// buildDemanding builds testdata/demanding into one folder, with the oldest SDK so that it runs on every runtime.
var buildDemanding = sync.OnceValue(func() error {
	dir, root := demandingDir(), filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))[0]
	_ = os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS("testdata/demanding")); err != nil {
		return err
	}
	both := `<Project><Target Name="Build">
		<MSBuild Projects="Web/Demanding.Web.csproj;Worker/Demanding.Worker.csproj" Targets="Restore" Properties="Restoring=true" />
		<MSBuild Projects="Web/Demanding.Web.csproj;Worker/Demanding.Worker.csproj" /></Target></Project>`
	if err := os.WriteFile(filepath.Join(dir, "both.proj"), []byte(both), 0o600); err != nil {
		return err
	}
	_, err := run(dir, "env", "DOTNET_ROOT="+root, filepath.Join(root, "dotnet"), "build", "both.proj", "--no-restore",
		"-o", "bin", "--disable-build-servers", "-p:RunAnalyzers=false")
	if err != nil {
		return err
	}
	// Any native library will do as the program's own.
	libraries, _ := filepath.Glob(filepath.Join(root, "shared/Microsoft.NETCore.App/*/libSystem.Native.so"))
	_, err = run(dir, "cp", libraries[0], "bin/libown.so")
	return err
})

// demanding gives the configuration of Web or Worker on a runtime.
func demanding(t testing.TB, name, root string) object {
	runtimes(t)
	rig.Must(t, buildDemanding())
	return object{
		"name": name, "type": "coreclr", "request": "launch", "cwd": demandingDir(),
		"program": filepath.Join(demandingDir(), "bin", "Demanding."+name),
		"env":     object{"DOTNET_ROOT": root, "DOTNET_ROLL_FORWARD": "Major", "PORT2": fmt.Sprint(rig.FreePort(t))},
	}
}

func collect(t testing.TB) (*tracing.Store, func(service string) *tracer.Run) {
	store := &tracing.Store{}
	collector, err := tracing.Listen(store)
	rig.Must(t, err)
	t.Cleanup(collector.Close)
	return store, func(service string) *tracer.Run {
		return &tracer.Run{
			Address: collector.Address(), Token: collector.Admit(service), Execution: true, F5: true, Project: demandingDir(),
		}
	}
}

// plans gives ways to read a request's body and to write a response's, in the letters of Web/Bodies.cs. After 'b'
// has buffered a body, the stream and the pipe no longer share their position, so only one of them is used.
func plans(seed uint64, count int) (read, write []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	steps := func(letters string, count int) (plan string) {
		for range count {
			plan += string(letters[random.IntN(len(letters))])
		}
		return plan
	}
	read, write = []string{"lS", "lP", "bsS", "lblpP"}, []string{"apsorf"}
	for range count {
		read = append(read, steps("lpsz", 8)+steps("PS", 1))
		write = append(write, steps("apsor", 8))
	}
	return read, write
}

// runDemanding runs Worker against Web, and gives what Worker printed. admit gives nil for an untraced run.
func runDemanding(t *testing.T, root string, admit func(service string) *tracer.Run, read, write []string) string {
	web := demanding(t, "Web", root)
	return runWorker(t, root, web, start(t, web, admit("Web")), admit("Worker"), read, write)
}

func runWorker(t *testing.T, root string, web object, address string, run *tracer.Run, read, write []string) string {
	worker := launchjson.Config(demanding(t, "Worker", root))
	host, _ := url.Parse(address)
	secondPort := launchjson.Config(web).Env()["PORT2"]
	for name, value := range map[string]string{
		"PORT": host.Port(), "PORT2": secondPort, "READ_PLANS": strings.Join(read, " "), "WRITE_PLANS": strings.Join(write, " "),
	} {
		worker.SetEnv(name, value)
	}
	if run != nil {
		if tracing := tracer.Inject(t.Context(), worker, *run); !tracing.Hops {
			t.Fatal(tracing.Reason)
		}
	}
	var output strings.Builder
	cmd, err := adapters.Command(t.Context(), worker, t.TempDir(), &output)
	rig.Must(t, err)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := proc.Run(t.Context(), cmd); err != nil {
		t.Fatalf("%v\n%s", err, output.String()[max(output.Len()-3000, 0):])
	}
	return strings.NewReplacer(":"+host.Port(), ":PORT", ":"+secondPort, ":PORT2").Replace(output.String())
}

func digest(body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf("%d:%X", len(body), sum[:6])
}

func written(plan string) (body string) {
	for _, step := range plan {
		body += strings.Repeat(string(step), 700)
	}
	return body
}

func largeBody() string {
	body := make([]byte, 100_000)
	for i := range body {
		body[i] = byte(i * 7 % 251)
	}
	return string(body)
}

func TestSeededProgramsBehaveAlikeTracedAndUntraced(t *testing.T) {
	rig.Slow(t)
	count := 6
	if rig.Long() {
		count = 200
	}
	for seed, root := range runtimes(t) {
		sdk, err := dotnet.At(root)
		rig.Must(t, err)
		t.Run(fmt.Sprint("runtime ", sdk.Major()), func(t *testing.T) {
			read, write := plans(uint64(seed), count)
			store, admit := collect(t)
			untraced := runDemanding(t, root, func(string) *tracer.Run { return nil }, read, write)
			traced := runDemanding(t, root, admit, read, write)
			same(t, "what the programs observe", untraced, traced)
			checkObservations(t, traced, read, write)
			checkHops(t, store, read, write)
		})
	}
}

// checkObservations makes sure that the two runs agree on the right values, and not on a failure.
func checkObservations(t *testing.T, output string, read, write []string) {
	const unsampled = "traceparent=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00"
	bin, source := filepath.Join(demandingDir(), "bin"), filepath.Join(demandingDir(), "Library", "Surroundings.cs")
	wanted := []string{
		"location at load: " + filepath.Join(bin, "Demanding.Library.dll"),
		"entry location at load: " + filepath.Join(bin, "Demanding.Web.dll"),
		"\nsatellite: Bonjour\nnative: True\n", "by name: True False\n",
		fmt.Sprintf("%s:line %d ", source, rig.LineOf(t, source, "the line in the stack trace")),
		"\nworker services: PieceContent PieceContent\n",
		"telemetry: 200 http://127.0.0.1:1/own key=own none\n",
		"form: 200 Zoë 0\n", "multipart: 200 Ada 100000\n", "synchronous read: 500", "too large: 413",
		"duplex: abc grpc-status: 0\n", "socket: hello\n",
		"no header: 200 Host=127.0.0.1:PORT Accept-Encoding=gzip activity=False",
		"own header: 200 Host=127.0.0.1:PORT Accept-Encoding=gzip " + unsampled,
		"own header, redirected: 200 Host=127.0.0.1:PORT Accept-Encoding=gzip " + unsampled,
		"passed on: 200 Host=127.0.0.1:PORT " + unsampled,
		"before listening: 200 listeners=False recorded= sent=\n",
		"a new trace: 200 listeners=True recorded=False sent=00\n",
		"a sampled trace: 200 listeners=True recorded=True sent=01\n",
	}
	for _, plan := range read {
		for _, way := range []string{"read ", "read chunks ", "read HTTP/2 "} {
			wanted = append(wanted, way+plan+": 200 "+digest(largeBody()))
		}
	}
	for _, plan := range write {
		wanted = append(wanted, "write "+plan+": "+digest(written(plan)))
	}
	for _, text := range wanted {
		if !strings.Contains(output, text) {
			t.Errorf("the output lacks %q", text)
		}
	}
}

// checkHops makes sure that the traced run was traced: every call is joined with its callee, whatever header it had.
func checkHops(t *testing.T, store *tracing.Store, read, write []string) {
	const toWeb, webToWeb = "Worker>Web", "Worker>Web Web>Web"
	wanted := map[string]string{
		"/echo": toWeb, "/echo?own": toWeb, "/echo?again": toWeb, "/flags?job": toWeb, "/duplex": toWeb, "/socket": toWeb,
		"/forward": webToWeb, "/forward?passed": webToWeb, "/sampled?new": webToWeb,
		"/forward?header=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00": webToWeb,
		"/sampled?yes": "Worker>Web Web>postgresql Web>Web",
	}
	hops := map[string]tracing.Hop{}
	rig.Await(t, "each request as one tree", func() (map[string]string, bool) {
		got := map[string]string{}
		for _, request := range store.Latest(2000, nil) {
			var edges []string
			for _, hop := range request.Hops {
				edges = append(edges, hop.From+">"+hop.To)
			}
			if first := request.Hops[0]; wanted[first.Path] != "" || first.From != "Worker" ||
				!first.Served() && first.Status != 0 {
				got[first.Path] = strings.Join(edges, " ")
			}
			hops[request.Hops[0].Path] = request.Hops[0]
		}
		delete(got, "/echo?disposed") // whether Web gets this request's head is a matter of time
		return got, maps.Equal(got, wanted)
	})
	for _, plan := range read {
		hop := hops["/read?chunks&plan="+plan]
		calls, _ := hop.Execution()
		answer, _ := hop.Response.Text()
		if hop.Request.Size != 100_000 || hop.Request.Body != largeBody()[:tracing.MaxBody] || answer != digest(largeBody()) {
			t.Errorf("read by %s, the hop has a request of %d bytes, and the answer %q", plan, hop.Request.Size, answer)
		}
		if !slices.ContainsFunc(calls, func(call tracing.Call) bool { return call.Function == "Demanding.Surroundings.Digest" }) {
			t.Errorf("read by %s, the execution is %v", plan, calls)
		}
	}
	for _, plan := range write {
		if body := hops["/write?plan="+plan].Response.Body; body != written(plan) {
			t.Errorf("written by %s, the hop's answer is %s", plan, digest(body))
		}
	}
}

func TestAFileBesideTheAssemblyGrowsFromBuildToBuild(t *testing.T) {
	rig.Slow(t)
	const builds = 6 // more than the cache keeps
	web, bin := copyOfWeb(t)
	assembly := filepath.Join(bin, "Demanding.Web.dll")
	store, admit := collect(t)
	for build := range builds {
		t.Run(fmt.Sprint("build ", build), func(t *testing.T) {
			rig.Write(t, assembly, rig.Read(t, assembly)+"\x00") // other bytes, as after an edit
			store.Clear()
			send(t, "POST", start(t, web, admit("Web"))+"/append", nil)
			rig.Eventually(t, "the request's execution", func() bool {
				return slices.ContainsFunc(store.Latest(1, nil), func(request tracing.Request) bool {
					calls, _ := request.Hops[0].Execution()
					return len(calls) > 0
				})
			})
		})
	}
	same(t, "the file", strings.Repeat("visit\n", builds), rig.Read(t, filepath.Join(bin, "visits.txt")))
	for name, want := range map[string]int{"Demanding.Web.dll": 4, "Demanding.Library.dll": 1} {
		if copies, _ := filepath.Glob(filepath.Join(wovenDir(bin), name, "*", name)); len(copies) != want {
			t.Errorf("the cache has %d copies of %s, want %d", len(copies), name, want)
		}
	}
}
