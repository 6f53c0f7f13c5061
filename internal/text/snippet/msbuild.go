package snippet

import "strings"

// The properties and items that project files often set. A property is followed by the value that is most often meant.
const (
	properties = `AllowUnsafeBlocks=true AnalysisLevel=latest AnalysisMode=Recommended AssemblyName Authors DefineConstants
		Description EnforceCodeStyleInBuild=true GenerateDocumentationFile=true GeneratePackageOnBuild=true ImplicitUsings=enable
		InvariantGlobalization=true IsPackable=false LangVersion=latest ManagePackageVersionsCentrally=true NoWarn
		Nullable=enable OutputType=Exe PackageId PublishAot=true PublishSingleFile=true PublishTrimmed=true RootNamespace
		RuntimeIdentifier SelfContained=true TargetFramework=net10.0 TargetFrameworks TreatWarningsAsErrors=true UserSecretsId
		Version WarningsAsErrors`
	items = `AdditionalFiles Compile Content EmbeddedResource FrameworkReference InternalsVisibleTo None ProjectReference Using`
)

// InProject lists what can follow a "<" inside an element of a project file.
func InProject(parent string) (snippets []Snippet) {
	add := func(name, rest string) { snippets = append(snippets, Snippet{Prefix: name, Body: name + rest}) }
	switch parent {
	case "PropertyGroup":
		for property := range strings.FieldsSeq(properties) {
			name, value, _ := strings.Cut(property, "=")
			add(name, ">${1:"+value+"}</"+name+">")
		}
	case "ItemGroup":
		add("PackageReference", ` Include="$1" Version="$2" />`)
		add("PackageVersion", ` Include="$1" Version="$2" />`)
		for item := range strings.FieldsSeq(items) {
			add(item, ` Include="$1" />`)
		}
	case "Project":
		add("ItemGroup", ">\n\t$0\n</ItemGroup>")
		add("PropertyGroup", ">\n\t$0\n</PropertyGroup>")
		add("Import", ` Project="$1" />`)
		add("Target", ` Name="$1">`+"\n\t$0\n</Target>")
	}
	return snippets
}
