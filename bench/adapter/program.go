package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
)

//go:embed program/*.*
var programFiles embed.FS

// program is the built C# program that every adapter debugs.
type program struct {
	sdk              dotnet.SDK
	source, assembly string
	results          string         // the file in which the program leaves the times of its loops
	lines            map[string]int // by the comment at the end of the line
}

func buildProgram(dir string) (program, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return program{}, err
	}
	files, err := fs.Sub(programFiles, "program")
	if err != nil {
		return program{}, err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return program{}, err
	}
	dir = store.Resolve(dir)
	p := program{
		sdk:      sdk,
		source:   filepath.Join(dir, "Program.cs"),
		assembly: filepath.Join(dir, "out", "Timed.dll"),
		results:  filepath.Join(dir, "results.txt"),
		lines:    map[string]int{},
	}
	source, err := os.ReadFile(p.source)
	if err != nil {
		return program{}, err
	}
	for i, line := range strings.Split(string(source), "\n") {
		if _, comment, found := strings.Cut(line, " // "); found {
			p.lines[strings.TrimSpace(comment)] = i + 1
		}
	}
	return p, runTool(sdk.Command("build", dir, "--disable-build-servers", "-p:OutDir="+filepath.Dir(p.assembly)+"/"))
}

// takeResults reads the times of the program's loops, and deletes them so that no later run can report them.
func (p program) takeResults() (figures, error) {
	content, err := os.ReadFile(p.results)
	if err != nil {
		return nil, err
	}
	var condition, exception float64
	if _, err := fmt.Sscan(string(content), &condition, &exception); err != nil {
		return nil, fmt.Errorf("the program reported %q: %w", content, err)
	}
	return figures{falseConditions: 1000 / condition, caughtException: exception}, os.Remove(p.results)
}

func (p program) runWithoutDebugger() (figures, error) {
	if err := runTool(p.sdk.Command(p.assembly, p.results)); err != nil {
		return nil, err
	}
	return p.takeResults()
}
