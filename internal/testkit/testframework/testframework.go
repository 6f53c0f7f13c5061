// Package testframework makes test projects that need no package. Their tests are written as for xUnit, against a
// small framework of our own that has a VSTest adapter and a Testing Platform server.
package testframework

import (
	"context"
	"embed"
	"fmt"
	"html"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

//go:embed kit
var source embed.FS

// Protocol is the way in which a test project is run.
type Protocol int

// The protocols. Only a VSTest project can also be run by dotnet test.
const (
	VSTest Protocol = iota
	Platform
)

// hostFiles are what the package Microsoft.NET.Test.Sdk would bring. The SDK has them too.
var hostFiles = []string{
	"testhost", "Newtonsoft.Json", "Microsoft.TestPlatform.CommunicationUtilities", "Microsoft.TestPlatform.CoreUtilities",
	"Microsoft.TestPlatform.CrossPlatEngine", "Microsoft.TestPlatform.PlatformAbstractions", "Microsoft.TestPlatform.Utilities",
	"Microsoft.VisualStudio.TestPlatform.Common", "Microsoft.VisualStudio.TestPlatform.ObjectModel",
}

// Project gives the text of a test project that refers to some other projects.
func Project(t testing.TB, protocol Protocol, references ...string) string {
	t.Helper()
	text, err := ProjectText(t.Context(), protocol, references...)
	rig.Must(t, err)
	return text
}

// ProjectText is Project for a benchmark. It compiles the framework into the cache, unless that is there.
func ProjectText(ctx context.Context, protocol Protocol, references ...string) (string, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return "", err
	}
	tree, _ := fs.Sub(source, "kit") // fails only for a malformed name
	program := dotnet.Program{Name: "test framework", Source: tree, Project: "Kit.csproj", Assembly: "Kit.TestAdapter.dll"}
	kit, err := sdk.Compile(ctx, program, nil)
	if err != nil {
		return "", err
	}
	items := []string{reference(kit)}
	if protocol == VSTest {
		for _, name := range hostFiles {
			items = append(items, reference("$(MSBuildToolsPath)/"+name+".dll"))
		}
		const properties = "<IsTestProject>true</IsTestProject><GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>"
		return project(properties, items, references), nil
	}
	const entryPoint = "return Kit.Platform.Serve(args);\n"
	main := filepath.Join(filepath.Dir(kit), "source", "EntryPoint.cs")
	if text, _ := store.Read(main); string(text) != entryPoint { // writing it again would make other tests' projects build
		err = store.Write(main, []byte(entryPoint))
	}
	items = append(items, fmt.Sprintf(`<Compile Include="%s" Visible="false" />`, html.EscapeString(main)))
	return project("<OutputType>Exe</OutputType><IsTestingPlatformApplication>true</IsTestingPlatformApplication>", items, references), err
}

// Library gives the text of a library's project.
func Library(references ...string) string { return project("", nil, references) }

// reference is marked as a package's would be, so that MSBuild does not search for what the file depends on.
func reference(file string) string {
	return fmt.Sprintf(`<Reference Include="%s" Private="true" ExternallyResolved="true" />`, html.EscapeString(file))
}

func project(properties string, items, references []string) string {
	for _, other := range references {
		items = append(items, fmt.Sprintf(`<ProjectReference Include="%s" />`, html.EscapeString(other)))
	}
	return `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <UseAppHost>false</UseAppHost>
    <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
    ` + properties + `
  </PropertyGroup>
  <ItemGroup>
    ` + strings.Join(items, "\n    ") + `
  </ItemGroup>
</Project>
`
}
