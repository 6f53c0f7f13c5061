package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/figure"
	"flightdeck/manager/roslyn"
)

const (
	components = 50
	typedFiles = 20
)

const component = `@page "/page{N}"
<h1>@title</h1>
@foreach (var item in items)
{
    <Page{M} Title="@item.Name" />
}
<button @onclick="Add">Add</button>

@code {
    private readonly List<Large.P19.Area0.Service19x0Item> items = [];
    private string title = "";

    [Parameter] public string Title { get; set; } = "";

    private void Add()
    {
        title += items.Count;
    }
}
`

// addSite adds a Blazor project that sees the whole generated solution.
func addSite(solution string) error {
	dir := filepath.Dir(solution)
	listed, err := store.ReadText(solution)
	put := func(file, content string) {
		err = errors.Join(err, store.Write(filepath.Join(dir, file), []byte(content)))
	}
	put(filepath.Base(solution), strings.Replace(string(listed), "Global\n", `Project("{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}") = `+
		`"Site", "Site/Site.csproj", "{00000000-0000-0000-0000-000000000099}"`+"\nEndProject\nGlobal\n", 1))
	put("Site/Site.csproj", `<Project Sdk="Microsoft.NET.Sdk.Razor"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings>`+
		`<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup><ItemGroup>`+
		`<FrameworkReference Include="Microsoft.AspNetCore.App" /><ProjectReference Include="../P19/P19.csproj" /></ItemGroup></Project>`)
	put("Site/_Imports.razor", "@using Microsoft.AspNetCore.Components.Web\n")
	for i := range components {
		put(fmt.Sprintf("Site/Page%d.razor", i), strings.NewReplacer("{N}", fmt.Sprint(i), "{M}", fmt.Sprint(i/2)).Replace(component))
	}
	return err
}

// measureTyping times completion in the generated solution with a Blazor project added, while the analyzers run.
func measureTyping(ctx context.Context, name, solution string) error {
	solution = store.Resolve(solution)
	defer func() { _ = os.RemoveAll(store.WorkspaceCacheDir(filepath.Dir(solution))) }()
	if err := addSite(solution); err != nil {
		return err
	}
	methods, longest, err := chooseMethods(ctx, solution)
	if err != nil {
		return err
	}
	s, err := openAt(ctx, solution, methods[0], new(time.Duration))
	if err != nil {
		return err
	}
	defer s.Close()
	_, err = s.Analysis.Check(ctx, "")
	s.fail(err)
	var inCSharp, inRazor, maps []time.Duration
	longest = slices.DeleteFunc(longest, func(item roslyn.OutlineItem) bool { return filepath.Ext(item.File) != ".cs" })
	for i, method := range longest[:typedFiles] {
		inCSharp = append(inCSharp, s.completions(ctx, method.File, method.LastLine, "Con", "sole.", "WriteLine(Cou")...)
		s.analyse(ctx, method.File)
		began := time.Now()
		s.move(ctx, methods[i+1])
		maps = append(maps, time.Since(began))
	}
	for _, method := range longest[:typedFiles] { // typing has cut most of their runs short
		_, err := s.Analysis.Hints(ctx, method.File)
		s.fail(err)
	}
	for i := range typedFiles {
		page := fmt.Sprintf("Site/Page%d.razor", i)
		inRazor = append(inRazor, s.completions(ctx, page, 18, "ite", "ms.")...)
		inRazor = append(inRazor, s.completions(ctx, page, 7, "<Pa", "ge1 Ti", `tle="@title.`)...)
	}
	if s.err != nil {
		return s.err
	}
	const completionLimit, mapLimit, memoryLimit = 100, 50, 600
	p95 := func(times []time.Duration) float64 { return percentileOf(0.95, times).Seconds() * 1000 }
	figure.Limit(name+": edit to completion list, p95", "ms", p95(inCSharp), completionLimit)
	figure.Limit(name+": the same in Razor", "ms", p95(inRazor), 2*completionLimit)
	figure.Limit(name+": cursor to drawn flow map while analyzers run, p95", "ms", p95(maps), mapLimit)
	figure.Limit(name+": Roslyn's peak memory with analyzers and Razor", "MB", serverPeak(), memoryLimit)
	return nil
}

// analyse has the analyzers start on a file, as the editor does after a pause.
func (s *session) analyse(ctx context.Context, file string) {
	go func() { _, _ = s.Analysis.Hints(ctx, file) }() // the next edit may end it
	time.Sleep(glance)
}

// completions types some texts in turn on a new line, and times the list for each from the edit on.
func (s *session) completions(ctx context.Context, file string, line int, texts ...string) (times []time.Duration) {
	const pause = 300 * time.Millisecond // between two words
	s.fail(s.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: 1, Text: "\n"}))
	at := roslyn.Position{File: file, Line: line, Column: 1}
	for _, typed := range texts {
		time.Sleep(pause)
		began := time.Now()
		s.fail(s.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: at.Column, Text: typed}))
		at.Column += len(typed)
		list, err := s.Analysis.Complete(ctx, at)
		times = append(times, time.Since(began))
		if err == nil && len(list.Items) == 0 {
			err = fmt.Errorf("%s:%d has no completion after %q", file, line, typed)
		}
		s.fail(err)
	}
	s.fail(s.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: 1, EndLine: line + 1, EndColumn: 1}))
	return times
}
