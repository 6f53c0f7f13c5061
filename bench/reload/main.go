// Reload measures hot reload in the flightdeck program named by its argument, beside `dotnet watch` and beside a restart.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"flightdeck/assets"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/large"
	"flightdeck/internal/testkit/rig"
)

const edits, launches = 7, 3

const endpoint = `app.MapGet("/word", () => Word.Get());` + "\napp.Run();"

// scene is a web project whose endpoint answers with a number from a library.
type scene struct {
	name, dir, project, profile, library, address string
	word                                          int
}

func main() {
	program := benchkit.Must(filepath.Abs(os.Args[1]))
	defer benchkit.Must(rig.Isolate())()
	benchkit.Check(os.Unsetenv("FLIGHTDECK_HOT_RELOAD_PREPARE"))
	dir := store.Resolve(benchkit.Must(os.MkdirTemp("", "reload")))
	defer func() { _ = os.RemoveAll(dir) }()

	demo := &scene{
		name: "the demo's API", dir: filepath.Join(dir, "shop"), project: "src/Shop.Api", profile: "Shop.Api/bench", library: "src/Shop.Core",
	}
	benchkit.Check(assets.WriteDemo(demo.dir))
	demo.write("src/Shop.Api/Program.cs", strings.Replace(demo.read("src/Shop.Api/Program.cs"), "app.Run();", endpoint, 1))
	demo.measure(program)

	big := &scene{name: "200,000 lines", dir: filepath.Join(dir, "large"), project: "Api", profile: "bench", library: "P0"}
	benchkit.Must(large.Generate(big.dir, 200_000))
	big.write("Api/Api.csproj", strings.NewReplacer(`NET.Sdk"`, `NET.Sdk.Web"`, "P17", "P19").Replace(big.read("P19/P19.csproj")))
	big.write("Api/Program.cs", "var app = WebApplication.Create(args);\n"+endpoint)
	big.write("Large.sln", strings.Replace(big.read("Large.sln"), "Global\n",
		"Project(\"{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}\") = \"Api\", \"Api/Api.csproj\", "+
			"\"{00000000-0000-0000-0000-000000000099}\"\nEndProject\nGlobal\n", 1))
	big.measure(program)
}

func (s *scene) read(file string) string {
	return string(benchkit.Must(os.ReadFile(filepath.Join(s.dir, file))))
}

func (s *scene) write(file, content string) {
	path := filepath.Join(s.dir, file)
	benchkit.Check(store.MakeDir(filepath.Dir(path)))
	benchkit.Check(os.WriteFile(path, []byte(content), 0o600))
}

func (s *scene) edit() {
	s.word++
	s.write(s.library+"/Word.cs", fmt.Sprintf("public static class Word\n{\n    public static int Get() => %d;\n}\n", s.word))
}

// untilAnswered gives the milliseconds from the start of some work until the endpoint answers with the latest number.
func (s *scene) untilAnswered(work func()) float64 {
	started := time.Now()
	work()
	for ; time.Since(started) < rig.Patience; time.Sleep(2 * time.Millisecond) {
		response, err := http.Get(s.address + "/word")
		if err != nil {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		body, _ := io.ReadAll(response.Body)
		benchkit.Check(response.Body.Close())
		if string(body) == strconv.Itoa(s.word) {
			return time.Since(started).Seconds() * 1000
		}
	}
	log.Panicf("%s never answered %d", s.name, s.word)
	return 0
}

// editTimes makes the edits, each once the machine has come to rest.
func (s *scene) editTimes() (first, later float64) {
	const settling = 3 * time.Second // both tools begin to prepare some time after the start
	time.Sleep(settling)
	var times []float64
	for range 1 + edits {
		awaitRest()
		times = append(times, s.untilAnswered(s.edit))
	}
	return times[0], figure.Median(times[1:])
}

func awaitRest() {
	const window, mostBusyTicks = 500 * time.Millisecond, 10
	busy := func() (ticks int) {
		for _, field := range strings.Fields(string(benchkit.Must(os.ReadFile("/proc/stat"))))[1:4] {
			ticks += benchkit.Must(strconv.Atoi(field))
		}
		return ticks
	}
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); {
		before := busy()
		time.Sleep(window)
		if busy()-before <= mostBusyTicks {
			return
		}
	}
}

func (s *scene) measure(program string) {
	defer func() { _ = os.RemoveAll(store.WorkspaceCacheDir(s.dir)) }()
	listener := benchkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	s.address = "http://" + listener.Addr().String()
	benchkit.Check(listener.Close())
	s.write(s.project+"/Properties/launchSettings.json",
		fmt.Sprintf(`{"profiles": {"bench": {"commandName": "Project", "applicationUrl": %q}}}`, s.address))
	s.edit()

	first, later, restart, ready, unready := s.inFlightdeck(program)
	watchFirst, watchLater := s.inWatch()
	figure.Print(s.name+": an edit", "ms", later, "dotnet watch", watchLater, figure.AtMost(1))
	figure.Print(s.name+": the first edit", "ms", first, "dotnet watch", watchFirst, figure.AtMost(1))
	figure.Print(s.name+": an edit", "ms", later, "a restart", restart, figure.AtMost(0.1))
	figure.Print(s.name+": the first edit", "ms", first, "a later edit", later, figure.AtMost(3))
	figure.Print(s.name+": F5 to the first answer", "ms", ready, "hot reload off", unready, figure.Target{})
}

func (s *scene) inFlightdeck(program string) (first, later, restart, ready, unready float64) {
	agent := benchkit.Open(program, s.dir)
	defer agent.Close()
	call := agent.Call
	launch := func() { call("debug_launch", map[string]any{"profile_name": s.profile}) }
	s.untilAnswered(launch)
	first, later = s.editTimes()

	var restarts []float64
	starts := map[bool][]float64{}
	for range launches {
		call("stop_debug", nil)
		s.edit()
		awaitRest()
		restarts = append(restarts, s.untilAnswered(launch))
		for _, off := range []bool{true, false} {
			call("stop_debug", nil)
			s.write(".cascade-ide/settings.toml", fmt.Sprintf("[hot_reload]\noff = %t\n", off))
			awaitRest()
			starts[off] = append(starts[off], s.untilAnswered(launch))
		}
	}
	call("stop_debug", nil)
	return first, later, figure.Median(restarts), figure.Median(starts[false]), figure.Median(starts[true])
}

func (s *scene) inWatch() (first, later float64) {
	command := benchkit.Must(dotnet.Find()).Command("watch", "--non-interactive", "--project", s.project)
	command.Dir = s.dir
	watch := benchkit.Must(proc.Start(command))
	defer watch.Kill()
	s.untilAnswered(func() {})
	return s.editTimes()
}
