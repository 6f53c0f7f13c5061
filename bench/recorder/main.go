// Command recorder measures the flight recorder beside the same Debug build without it.
package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"flightdeck/assets"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/recording"
	"flightdeck/internal/replay"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/tracing/tracer"
)

// loops prints the nanoseconds of a pass of its arithmetic, or with "calls" runs a loop of calls and writes.
const loops = `using System;
using System.Diagnostics;
int passes = int.Parse(args[1]);
var watch = Stopwatch.StartNew();
long result = args[0] == "calls" ? Loops.Calls(passes) : Loops.Arithmetic(passes);
Console.WriteLine((watch.Elapsed.TotalNanoseconds / passes).ToString(System.Globalization.CultureInfo.InvariantCulture));
class Loops
{
    public long Sum;
    public static long Arithmetic(int passes)
    {
        long sum = 0;
        for (int i = 0; i < passes; i++)
        {
            sum = sum * 31 + i % 7;
        }
        return sum;
    }
    static long Add(long a, long b) => a + b;
    public static long Calls(int passes)
    {
        var totals = new Loops();
        long first = Add(passes, 1);
        for (int i = 0; i < passes; i++)
        {
            totals.Sum = Add(totals.Sum, first); // asked
        }
        return totals.Sum;
    }
}
`

var (
	ctx = context.Background()
	sdk = benchkit.Must(dotnet.Find())
)

func main() {
	root := store.Resolve(benchkit.Must(os.MkdirTemp("", "recorder")))
	defer func() { _, _ = os.RemoveAll(root), os.RemoveAll(store.WorkspaceCacheDir(root)) }()
	benchkit.Check(assets.WriteDemo(root))
	benchkit.Check(store.Write(filepath.Join(root, "Loops/Program.cs"), []byte(loops)))
	benchkit.Check(store.Write(filepath.Join(root, "Loops/Loops.csproj"), fmt.Appendf(nil, `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>`+
		`<OutputType>Exe</OutputType><TargetFramework>net%d.0</TargetFramework></PropertyGroup></Project>`, sdk.Major())))
	program := build(root, "Loops")
	arithmetic(root, program)
	questions(root, program)
	requests(root, build(root, "src/Shop.Api"))
}

func build(root, project string) string {
	out := filepath.Join(root, project, "bin", "out")
	cmd := sdk.Command("build", filepath.Join(root, project), "--disable-build-servers", "-o", out)
	cmd.Stdout = os.Stderr
	benchkit.Check(proc.Run(ctx, cmd))
	return filepath.Join(out, filepath.Base(project)+".dll")
}

// command gives the take too, if the program is to be recorded.
func command(root, program string, recorded bool, args ...string) (cmd *exec.Cmd, take *replay.Take) {
	config := launchjson.Config{"type": launchjson.DotNet, "program": program}
	if recorded {
		take = benchkit.Must(replay.Record(ctx, config, tracer.Recording{Root: root, Megabytes: replay.DefaultMegabytes}))
	}
	cmd = sdk.Command(append([]string{program}, args...)...)
	cmd.Env, cmd.Dir = config.Environ(), filepath.Dir(program)
	return cmd, take
}

func arithmetic(root, program string) {
	times := map[bool][]float64{}
	for round := range 10 {
		recorded := round%2 == 1
		cmd, take := command(root, program, recorded, "arithmetic", "50000000")
		var printed strings.Builder
		cmd.Stdout = &printed
		benchkit.Check(proc.Run(ctx, cmd))
		times[recorded] = append(times[recorded], benchkit.Must(strconv.ParseFloat(strings.TrimSpace(printed.String()), 64)))
		if recorded {
			benchkit.Check(take.Close())
		}
	}
	figure.Print("a pass of an arithmetic loop, recorded", "ns", figure.Median(times[true]), "unrecorded", figure.Median(times[false]), figure.AtMost(10))
}

func questions(root, program string) {
	const eventsPerPass, limit = 12, 50
	line := 1 + strings.Count(loops[:strings.Index(loops, "// asked")], "\n")
	times := map[string][]float64{}
	names := []string{"a step back", "the first page of a line's history", "an origin"}
	for _, events := range []int{1e6, 1e7} {
		cmd, take := command(root, program, true, "calls", fmt.Sprint(events/eventsPerPass))
		benchkit.Check(proc.Run(ctx, cmd))
		began := time.Now()
		r := benchkit.Must(take.Read())
		fmt.Fprintf(os.Stderr, "reading %d events took %v\n", r.Events(), time.Since(began))
		runtime.GC() // of what the reading has left behind
		place := func() recording.Place {
			return benchkit.Must(r.Place(filepath.Join(root, "Loops/Program.cs"), line, false))
		}
		moment := r.ID(place().Pass(place().Passes() - 2))
		for i, ask := range []func(){
			func() {
				m, _ := r.Back(benchkit.Must(r.Find(moment)), recording.Over)
				for _, v := range r.Stack(m, r.Thread(m), 0)[0].Variables() {
					r.Top(m).Text(v.Value)
				}
			},
			func() { benchkit.Must(r.History(ctx, place(), "", 0, 200)) },
			func() { benchkit.Must(r.Top(benchkit.Must(r.Find(moment))).Origin("first")) },
		} {
			var samples []float64
			for range 51 {
				began := time.Now()
				ask()
				samples = append(samples, time.Since(began).Seconds()*1000)
			}
			times[names[i]] = append(times[names[i]], figure.Median(samples))
		}
		benchkit.Check(take.Close())
	}
	for _, name := range names {
		figure.Limit(name+", at ten million events", "ms", times[name][1], limit)
		figure.Print(name+", at ten million events", "ms", times[name][1], "at one million", times[name][0], figure.AtMost(2))
	}
}

func requests(root, program string) {
	addresses := map[bool]string{}
	for _, recorded := range []bool{false, true} {
		listener := benchkit.Must(net.Listen("tcp", "127.0.0.1:0"))
		addresses[recorded] = "http://" + listener.Addr().String()
		benchkit.Check(listener.Close())
		cmd, take := command(root, program, recorded, "--urls", addresses[recorded], "--Shop:StockOfEach=1000000")
		server := benchkit.Must(proc.Start(cmd))
		defer server.Kill()
		if recorded {
			defer func() { _ = take.Close() }()
		}
		for deadline := time.Now().Add(time.Minute); get(addresses[recorded]+"/orders/sample") != nil && time.Now().Before(deadline); {
			time.Sleep(50 * time.Millisecond)
		}
	}
	// An order waits 25 ms for the warehouse, which would hide the probes. Finding one waits for nothing.
	for path, rounds := range map[string]int{"/orders/sample": 100, "/orders/1042": 2000} {
		times := map[bool][]float64{}
		for round := range 2 * rounds {
			recorded, began := round%2 == 1, time.Now()
			benchkit.Check(get(addresses[recorded] + path))
			times[recorded] = append(times[recorded], time.Since(began).Seconds()*1000)
		}
		figure.Print("GET "+path+", recorded", "ms", figure.Median(times[true]), "unrecorded", figure.Median(times[false]), figure.AtMost(2))
	}
}

func get(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s gave %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
