//go:build linux

// Command editor measures the editor from outside its process. It times a keystroke until its pixels show, beside other
// editors, in huge files and while Roslyn works. It also measures memory while paging, and the processor time of an
// idle cockpit. With the argument services or terminal, it measures the cockpit beside those instead.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/testkit/figure"
)

const keysPerRun = 200

var scratch string

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func newFolder() string {
	dir, err := os.MkdirTemp(scratch, "")
	must(err)
	return dir
}

func write(path, content string) string {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// source is C# in which no two lines are the same, so that no cache of drawn text helps.
func source(lines int) string {
	var code strings.Builder
	for i := range lines / 5 {
		fmt.Fprintf(&code, "class Item%d\n{ // %d\n    int a%d;\n    string Describe(int count) => $\"{count} of item "+
			"%d\" + Name(count * %d);\n} // %d\n", i, i, i, i, i, i)
	}
	return code.String()
}

// percentile is in milliseconds.
func percentile(times []time.Duration, p int) float64 {
	return float64(slices.Sorted(slices.Values(times))[(len(times)-1)*p/100]) / float64(time.Millisecond)
}

func spread(times []time.Duration) string {
	return fmt.Sprintf("%.1f ms (p5 %.1f, p95 %.1f)", percentile(times, 50), percentile(times, 5), percentile(times, 95))
}

func compare(what string, ours, theirs []time.Duration, them string, target figure.Target) {
	fmt.Printf("%s: %s; %s %s\n", what, spread(ours), them, spread(theirs))
	figure.Print(what, "ms", mean(ours), them, mean(theirs), target)
}

// mean is in milliseconds. About half of the keys wait for a frame, so a median would jump between the fast half and
// the slow half.
func mean(times []time.Duration) (milliseconds float64) {
	for _, took := range times {
		milliseconds += took.Seconds() * 1000 / float64(len(times))
	}
	return milliseconds
}

func main() {
	isolated := flag.Bool("isolated", false, "there is no network but loopback, so the peers may run")
	role := flag.String("service", "", "act as a service of that name")
	flag.Parse()
	if *role != "" {
		actAsService(*role)
		return
	}
	wanted := func(part string) bool { return flag.NArg() == 0 || slices.Contains(flag.Args(), part) }
	scratch = newFolder()
	defer func() { _ = os.RemoveAll(scratch) }()
	if flag.Arg(0) == "services" {
		s := newScreen(2)
		defer s.close()
		measureServices(s)
		return
	}
	s := newScreen(1)
	defer s.close()
	if flag.Arg(0) == "terminal" {
		measureTerminal(s)
		return
	}

	if flag.Arg(0) == "git" {
		measureGit(s)
		return
	}
	file := write(filepath.Join(newFolder(), "Small.cs"), source(200))
	small := measureFile(s, file, "3", nil)
	for _, p := range peers {
		if !wanted("peers") {
			break
		}
		if missing := p.missingProgram(); missing != "" {
			fmt.Printf("%s is absent, because %s is not on PATH\n", p.name, missing)
			figure.Absent("keystroke to pixels", "ms", mean(small), p.name)
			continue
		}
		if !*isolated {
			log.Panicf("%s cannot be measured, because unshare cannot cut it off from the network", p.name)
		}
		compare("keystroke to pixels", small, p.measure(s, file), p.name, p.target)
	}
	if wanted("large") {
		long := write(filepath.Join(newFolder(), "Long.cs"), strings.Repeat("a = b;  ", 1<<17))
		compare("keystroke in a 1 MB line", measureFile(s, long, "1:500000", nil), small, "small file", figure.AtMost(1.5))
		huge := write(filepath.Join(newFolder(), "Huge.cs"), source(500_000))
		compare("keystroke in 500,000 lines", measureFile(s, huge, "250003", reportPaging), small, "small file",
			figure.AtMost(1.5))
	}
	if wanted("roslyn") {
		measureDemo(s, small)
	}
}
