package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

// measureChain shows how a map's time grows with its method, on two chains of else-ifs.
func measureChain(ctx context.Context, dir string) error {
	const short, long, edits = 50, 500, 15
	put := func(name, text string) error { return store.Write(filepath.Join(dir, name), []byte(text)) }
	chain := func(arms int) error {
		var code strings.Builder
		fmt.Fprintf(&code, "class Chain%d\n{\n    void Handle(int n) => Run(n - 1);\n    void Run(int n)\n    {\n        ", arms)
		for i := range arms {
			fmt.Fprintf(&code, "if (n == %d) Handle(%d);\n        else ", i, i)
		}
		return put(fmt.Sprint(arms, ".cs"), code.String()+"return;\n    }\n}\n")
	}
	const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>` +
		`<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`
	if err := errors.Join(put("Chain.csproj", project), put("nuget.config", rig.NoFeeds), chain(short), chain(long)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(store.WorkspaceCacheDir(store.Resolve(dir))) }()
	s, err := openSession(dir)
	if err != nil {
		return err
	}
	defer s.Close()
	s.fail(s.Modes.Pin("auto_focus", "the benchmark"))
	took := map[int]time.Duration{}
	for _, arms := range []int{long, short, long} { // the first round warms the server up
		file := fmt.Sprint(arms, ".cs")
		s.fail(s.Documents.Open(file, arms/2, 1))
		s.drawn(ctx, func(view flowmap.View) bool { return view.Covers(file, arms/2) })
		took[arms] = s.percentile(0.5, edits, func(int) {
			end := s.Flow.Get().Nodes[0].EndLine
			s.fail(s.Documents.ApplyEdit(documents.Edit{File: file, Line: arms / 2, Column: 1, Text: "\n"}))
			s.drawn(ctx, func(view flowmap.View) bool { return view.Covers(file, end+1) })
		})
	}
	figure.Print(fmt.Sprintf("edit to drawn flow map, %d else-ifs", long), "ms", took[long].Seconds()*1000,
		fmt.Sprint(short, " of them"), took[short].Seconds()*1000, figure.AtMost(long/short))
	return s.err
}
