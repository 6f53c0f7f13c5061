package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
)

const editRounds = 3

// editing measures launches after a one-line edit in the library that every other project depends on.
func editing(program, dir string, projects int) {
	sdk := benchkit.Must(dotnet.Find())
	writeLayers(dir, fmt.Sprintf("net%d.0", sdk.Major()), projects)
	defer func() { _ = os.RemoveAll(store.WorkspaceCacheDir(dir)) }()
	edits := 0
	edit := func() (printed string) {
		edits++
		code := fmt.Sprintf("public static class Lib0 { public static int Value() => %d; }\n", edits)
		benchkit.Check(store.Write(filepath.Join(dir, "Lib0", "Lib.cs"), []byte(code)))
		return fmt.Sprintf("%s %d\n", marker, edits)
	}
	// The program only prints, so a run is timed to its end. It must print the value of the last edit.
	run := func(cmd *exec.Cmd) time.Duration {
		want, started := edit(), time.Now()
		cmd.Dir = dir
		if output := string(benchkit.Must(cmd.Output())); !strings.HasSuffix(output, want) {
			log.Panicf("%q printed %q, want %q", cmd.Args, output, want)
		}
		return time.Since(started)
	}
	// dotnet run leaves its servers running, as it does for a user. The family finds them again.
	servers := benchkit.Must(proc.NewFamily())
	dotnetRun := func() time.Duration {
		cmd := sdk.Command("run", "--project", "App")
		cmd.Env = append(cmd.Env, "MSBUILDDISABLENODEREUSE=", proc.FamilyVariable+"="+servers.Mark)
		return run(cmd)
	}
	ourRun := func() time.Duration { return run(exec.Command(program, "run", "App", "-w", dir)) }
	debug, closeSession := debugger(program, dir, "App", "App/Program.cs", 1)
	f5 := func() time.Duration {
		edit()
		return debug()
	}

	warm := inTurns(dotnetRun, f5, ourRun)
	closeSession()
	servers.Stop(time.Second)
	cold := inTurns(ourRun)
	after := fmt.Sprintf(" after an edit, %d projects", projects)
	report("F5 to a breakpoint"+after, warm[1], "dotnet run", warm[0], figure.AtMost(0.5))
	report("flightdeck run"+after, warm[2], "dotnet run", warm[0], figure.AtMost(1))
	report("flightdeck run"+after+", no compiler running", cold[0], "dotnet run, warm", warm[0], figure.Target{})
}

// inTurns runs each measure once to warm up and then in rounds, and returns their medians.
func inTurns(measures ...func() time.Duration) []time.Duration {
	times := make([][]time.Duration, len(measures))
	for range 1 + editRounds {
		for i, measure := range measures {
			times[i] = append(times[i], measure())
		}
	}
	var medians []time.Duration
	for _, measured := range times {
		medians = append(medians, slices.Sorted(slices.Values(measured[1:]))[editRounds/2])
	}
	return medians
}

// writeLayers makes a tree of libraries with Lib0 at its root, and a program that refers to them all.
func writeLayers(dir, framework string, projects int) {
	write := func(name, content string) { benchkit.Check(store.Write(filepath.Join(dir, name), []byte(content))) }
	project := func(name, kind, references string) {
		write(name+"/"+name+".csproj", fmt.Sprintf(`<Project Sdk="Microsoft.NET.Sdk">
			<PropertyGroup><TargetFramework>%s</TargetFramework><OutputType>%s</OutputType></PropertyGroup>
			<ItemGroup>%s</ItemGroup></Project>`, framework, kind, references))
	}
	reference := func(i int) string { return fmt.Sprintf(`<ProjectReference Include="../Lib%[1]d/Lib%[1]d.csproj"/>`, i) }
	write("nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>")
	project("Lib0", "Library", "")
	references := reference(0)
	for i := 1; i < projects-1; i++ {
		name, parent := fmt.Sprint("Lib", i), (i-1)/2
		project(name, "Library", reference(parent))
		write(name+"/Lib.cs", fmt.Sprintf("public static class %s { public static int Value() => Lib%d.Value(); }\n", name, parent))
		references += reference(i)
	}
	project("App", "Exe", references)
	write("App/Program.cs", fmt.Sprintf("System.Console.WriteLine(\"%s \" + Lib%d.Value());\n", marker, projects-2))
}
