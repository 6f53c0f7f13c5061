package workspace

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// Kind is what a project builds.
type Kind string

// The kinds of project.
const (
	KindWeb     Kind = "web"
	KindConsole Kind = "console"
	KindLibrary Kind = "library"
	KindTest    Kind = "test"
)

// Project is a project as its files describe it.
type Project struct {
	Name   string
	File   string // the project file, or the C# file of a file-based app
	Folder string // its solution folder, such as "src/Services"
	Kind   Kind
	// Runnable says that the project builds a program. Where only MSBuild could tell, a project with launchSettings
	// counts as runnable.
	Runnable bool
	// InBrowser says that its code runs in a browser, as that of a Blazor WebAssembly client does.
	InBrowser bool
	// Desktop says that its project file asks for a toolkit that opens windows.
	Desktop bool
	// AppHost says that it is an Aspire app host.
	AppHost bool
	// Referenced says that it is open only because another project refers to it.
	Referenced bool
	Frameworks []string
	References []string // project files
	// BuildDependencies are the project files that the solution wants built before this one.
	BuildDependencies []string
	// LaunchSettings is where its launchSettings.json is, or would be.
	LaunchSettings string
	// Unavailable, if set, says why it cannot be loaded.
	Unavailable string
}

// Dir is the project's folder.
func (p Project) Dir() string { return filepath.Dir(p.File) }

// Linked gives the references whose code is part of the project's own program. An app host only starts the programs that
// it refers to.
func (p Project) Linked() []string {
	if !p.AppHost {
		return p.References
	}
	return slices.DeleteFunc(slices.Clone(p.References), func(file string) bool { return Describe(file).Runnable })
}

// Describe reads one project that need not be in any solution.
func Describe(file string) Project {
	l := &loader{Solution: &Solution{}, seen: map[string]bool{}}
	l.add(entry{path: file, source: file})
	return l.Projects[0]
}

func (l *loader) add(listed entry) {
	file, found := l.reader.Find("", listed.path)
	resolved := store.Resolve(file)
	if l.seen[resolved] {
		return
	}
	l.seen[resolved], l.respelled = true, l.respelled || file != listed.path
	project := Project{Name: cmp.Or(listed.name, stem(file)), File: file, Folder: listed.folder, Kind: KindLibrary}
	for _, written := range listed.buildDependencies {
		if dependency, found := l.reader.Find("", written); found && IsProject(dependency) {
			project.BuildDependencies = append(project.BuildDependencies, dependency)
		}
	}
	switch {
	case !IsProject(file) && !IsFileApp(file):
		project.Unavailable = cmp.Or(extension(file), "web site") + " projects are not supported"
	case !found:
		project.Unavailable = "the project file is missing"
		l.Sources = append(l.Sources, file)
		l.complain(listed.source, listed.line, "project %q: %s does not exist", project.Name, store.Display(l.Root, file))
	case IsFileApp(file):
		l.describeApp(&project)
	default:
		l.describe(&project)
	}
	l.Projects = append(l.Projects, project)
}

// addReferenced adds the projects that are referred to, directly or not, by the projects from the index first onwards.
func (l *loader) addReferenced(first int) {
	own := len(l.Projects)
	for i := first; i < len(l.Projects); i++ {
		l.Projects[i].Referenced = i >= own
		for _, reference := range l.Projects[i].References {
			l.add(entry{path: reference, source: l.Projects[i].File})
		}
	}
}

func (l *loader) describe(project *Project) {
	l.Sources = append(l.Sources, project.File)
	read, err := l.reader.Read(project.File)
	if err != nil {
		l.report(project.File, err)
		project.Unavailable = "the project file cannot be read: " + store.AsProblem(project.File, err).Message
		return
	}
	l.Sources = append(l.Sources, read.Files[1:]...)
	for _, written := range read.Includes("ProjectReference") {
		if !msbuild.Unresolved(written) && !strings.Contains(written, "*") {
			reference, _ := l.reader.Find(project.Dir(), written)
			project.References = append(project.References, reference)
		}
	}
	project.Frameworks = splitFrameworks(cmp.Or(read.Value("TargetFrameworks"), read.Value("TargetFramework")))
	project.LaunchSettings = l.launchSettings(project)
	project.Runnable = runnable(read, exists(project.LaunchSettings))
	project.Kind = kind(read, project.Runnable)
	project.InBrowser = anyOf(read.SDKs, browserSDKs...)
	project.Desktop = desktop(read)
	project.AppHost = project.Runnable && (anyOf(read.SDKs, appHostSDK) || anyOf(read.Values("IsAspireHost"), "true"))
}

var toolkitPackage = regexp.MustCompile(`(?i)^(Avalonia|GtkSharp|GirCore\.(Gtk|Adw)|Eto\.|Uno\.|Microsoft\.(Maui|WindowsAppSDK))`)

func desktop(project *msbuild.Project) bool {
	switchedOn := func(property string) bool { return anyOf(project.Values(property), "true") }
	return anyOf(project.Values("OutputType"), "WinExe") ||
		slices.ContainsFunc([]string{"UseWPF", "UseWindowsForms", "UseWinUI", "UseMaui"}, switchedOn) ||
		slices.ContainsFunc(slices.Concat(project.SDKs, project.Includes("PackageReference")), toolkitPackage.MatchString)
}

func splitFrameworks(list string) []string {
	frameworks := strings.FieldsFunc(list, func(r rune) bool { return r == ';' || r == ' ' || r == '\n' })
	return slices.DeleteFunc(frameworks, msbuild.Unresolved)
}

// launchSettings looks where dotnet run does: Visual Basic has a folder of its own,
// and a project without the file may have App.run.json beside it.
func (l *loader) launchSettings(project *Project) string {
	if extension(project.File) == ".vbproj" {
		if file, found := l.reader.Find(project.Dir(), "My Project/launchSettings.json"); found {
			return file
		}
	}
	file, found := l.reader.Find(project.Dir(), "Properties/launchSettings.json")
	if flat := flatLaunchSettings(project.File); !found && exists(flat) {
		return flat
	}
	return file
}

const appHostSDK = "Aspire.AppHost.Sdk"

var (
	browserSDKs = []string{"Microsoft.NET.Sdk.BlazorWebAssembly", "Microsoft.NET.Sdk.WebAssembly"}
	webSDKs     = []string{"Microsoft.NET.Sdk.Web", "Microsoft.NET.Sdk.BlazorWebAssembly"}
	// programSDKs make OutputType default to Exe, and librarySDKs to Library.
	programSDKs  = append([]string{"Microsoft.NET.Sdk.Worker", "Microsoft.NET.Sdk.WebAssembly", appHostSDK}, webSDKs...)
	librarySDKs  = []string{"Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Razor", "Microsoft.NET.Sdk.WindowsDesktop"}
	testPackages = []string{
		"Microsoft.NET.Test.Sdk", "xunit", "xunit.v3", "xunit.v3.mtp-v1", "xunit.v3.mtp-v2", "NUnit", "NUnit3TestAdapter",
		"MSTest", "MSTest.TestAdapter", "TUnit", "TUnit.Engine",
	}
)

func runnable(project *msbuild.Project, hasLaunchSettings bool) bool {
	byDefault := anyOf(project.SDKs, programSDKs...)
	programs, others := 0, 0
	for _, outputType := range orEmpty(project.Values("OutputType")) {
		switch {
		case msbuild.Unresolved(outputType):
			return hasLaunchSettings
		case anyOf([]string{outputType}, "Exe", "WinExe"), outputType == "" && byDefault:
			programs++
		default:
			others++
		}
	}
	knownSDKs := !slices.ContainsFunc(project.SDKs, func(sdk string) bool { return !anyOf(librarySDKs, sdk) })
	hidden := project.Values("OutputType") == nil && (len(project.Gaps) > 0 || !knownSDKs)
	switch {
	case others == 0:
		return true
	case programs > 0 && project.SetsItself("OutputType"): // under its own conditions, such as one for each configuration
		return true
	default:
		return hasLaunchSettings && (programs > 0 || hidden)
	}
}

func orEmpty(values []string) []string {
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

func kind(project *msbuild.Project, runnable bool) Kind {
	switch {
	case strings.EqualFold(project.Value("IsTestProject"), "true"), anyOf(project.SDKs, "MSTest.Sdk"),
		strings.EqualFold(project.Value("IsTestingPlatformApplication"), "true"),
		anyOf(project.Includes("PackageReference"), testPackages...) && project.Values("IsTestProject") == nil:
		return KindTest
	case !runnable:
		return KindLibrary
	case anyOf(project.SDKs, webSDKs...), anyOf(project.Includes("FrameworkReference"), "Microsoft.AspNetCore.App"):
		return KindWeb
	}
	return KindConsole
}

// anyOf reports whether one of values is among names, in any letter case.
func anyOf(values []string, names ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(value, name) })
	})
}
