package msbuild

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Inputs is everything outside the SDK that building a project may read. It errs
// toward too much: every condition that cannot be decided counts as true.
type Inputs struct {
	Projects []string // the project and all that it refers to
	// Definitions are the files that shape the build, and Files the single files
	// that it takes in. Both list paths whose absence matters too.
	Definitions, Files []string
	Trees              []Tree
	// Generated are folders that only the build writes, and Outputs are those in
	// which it writes but from which the SDK would still compile sources.
	Generated, Outputs []string
	// Mentioned holds the lower-case names of the properties that the user's files
	// read. An environment variable of such a name is an input.
	Mentioned map[string]bool
	// Packages says that NuGet packages take part, whose build logic was not read.
	Packages bool
	// Frameworks says that the project may have several target frameworks.
	Frameworks bool
	// Unprovable, if set, says why these may not be all the inputs.
	Unprovable string
}

// Tree is a folder whose files a wildcard takes in.
type Tree struct {
	Dir string
	// Suffix, if set, is how the names of the files that count must end.
	Suffix string
	// Default says that it is a project's own folder, as the SDK's wildcards see it.
	Default bool
	// Web says that those wildcards leave out node_modules.
	Web bool
}

var (
	// nearby are the files that the SDK, NuGet, the compiler and the common
	// versioning packages look for in a project's folder and those above it.
	nearby = []string{
		"global.json", "Directory.Build.rsp", ".editorconfig", ".globalconfig",
		"nuget.config", "NuGet.config", "NuGet.Config", "version.json", "GitVersion.yml",
	}
	fileProperties = []string{
		"ApplicationIcon", "ApplicationManifest", "AssemblyOriginatorKeyFile", "CodeAnalysisRuleSet",
		"Win32Resource", "Win32Manifest", "CompilerResponseFile", "AppConfig", "RestoreConfigFile",
	}
	// hookProperty matches the properties by which the SDK imports or runs something of the user's.
	hookProperty = regexp.MustCompile(`^(custom(before|after).+|(before|after)microsoftnetsdk.+|directory(build|packages)\w+path|(pre|post)buildevent|csctoolpath)$`)
	// nameItems are the item types that name something other than a file.
	nameItems = regexp.MustCompile(`(?i)^(\w*Package(Reference|Version|Download)|FrameworkReference|Using|Import|InternalsVisibleTo|Assembly(Attribute|Metadata)|` +
		`CompilerVisible\w+|RuntimeHostConfigurationOption|SupportedPlatform|ProjectCapability|Folder|Service|SourceRoot|Trimmer\w+Assembly|DotNetCliToolReference)$`)
)

// Inputs finds the inputs of a project and of the projects that it refers to.
func (r *Reader) Inputs(project string) Inputs {
	in := Inputs{Projects: []string{project}, Mentioned: map[string]bool{}}
	for i := 0; i < len(in.Projects); i++ {
		p, err := r.Read(in.Projects[i])
		if err != nil {
			in.Definitions = append(in.Definitions, in.Projects[i])
			in.doubt("%s cannot be read", filepath.Base(in.Projects[i]))
			continue
		}
		in.Frameworks = in.Frameworks || (i == 0 && p.Values("TargetFrameworks") != nil)
		in.addItems(p)
		in.addOutputs(p)
		in.judgeLogic(p)
		for _, file := range p.Files {
			root, _ := r.parse(file)
			in.scan(p, file, root)
		}
		in.addDefinitions(p) // last, since scanning adds to the probes
	}
	for _, paths := range []*[]string{&in.Definitions, &in.Files} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	return in
}

func (in *Inputs) doubt(format string, args ...any) {
	if in.Unprovable == "" {
		in.Unprovable = fmt.Sprintf(format, args...)
	}
}

func (in *Inputs) addDefinitions(p *Project) {
	in.Definitions = slices.Concat(in.Definitions, p.Files, p.Probes)
	for _, dir := range Ancestors(p.Dir()) {
		for _, name := range nearby {
			in.Definitions = append(in.Definitions, filepath.Join(dir, name))
		}
	}
	web := slices.ContainsFunc(p.SDKs, func(sdk string) bool { return strings.EqualFold(sdk, "Microsoft.NET.Sdk.Web") })
	in.Trees = append(in.Trees, Tree{Dir: p.Dir(), Default: true, Web: web})
	for _, name := range fileProperties {
		for _, written := range p.Values(name) {
			in.addPattern(p, Unescape(written))
		}
	}
}

func (in *Inputs) addItems(p *Project) {
	for _, item := range p.Items {
		in.Packages = in.Packages || strings.HasSuffix(strings.ToLower(item.Type), "packagereference")
		if nameItems.MatchString(item.Type) {
			continue
		}
		for _, written := range slices.Concat(item.Include, item.HintPath) {
			if strings.EqualFold(item.Type, "ProjectReference") {
				in.addReference(p, written)
			} else {
				in.addPattern(p, written)
			}
		}
		for _, written := range item.Update { // it may have a file copied that otherwise only lies there
			in.addPattern(p, written)
		}
	}
}

func (in *Inputs) addReference(p *Project, written string) {
	if Unresolved(written) || strings.ContainsAny(written, "*?@") {
		in.doubt("%s refers to the projects %s", filepath.Base(p.File), written)
	} else if file, _ := p.reader.Find(p.Dir(), written); !slices.Contains(in.Projects, file) {
		in.Projects = append(in.Projects, file)
	}
}

func (in *Inputs) addPattern(p *Project, written string) {
	wild := strings.IndexAny(written, "*?")
	switch {
	case written == "":
	case Unresolved(written), strings.Contains(written, "->"), strings.Contains(written, "%("):
		in.doubt("only MSBuild can tell what %s means by %s", filepath.Base(p.File), written)
	case strings.HasPrefix(written, "@("): // other items, which count by themselves
	case wild < 0:
		in.Files = append(in.Files, Join(p.Dir(), written))
	default:
		tree := Tree{Dir: Join(p.Dir(), written[:strings.LastIndexAny(written[:wild], `/\`)+1])}
		tree.Suffix = strings.ToLower(written[strings.LastIndexAny(written, `*?/\`)+1:])
		if !slices.Contains(in.Trees, tree) {
			in.Trees = append(in.Trees, tree)
		}
	}
}

// addOutputs finds the folders that the build writes, as far as their paths are fixed.
func (in *Inputs) addOutputs(p *Project) {
	folders := func(names ...string) []string {
		var dirs []string
		for _, name := range names {
			for _, written := range p.Values(name) {
				if fixed, _, open := strings.Cut(written, "$("); open {
					written = fixed[:strings.LastIndexAny(fixed, `/\`)+1]
				}
				if dir := Join(p.Dir(), written); !slices.Contains(Ancestors(p.Dir()), dir) {
					dirs = append(dirs, dir)
				}
			}
		}
		return dirs
	}
	in.Generated = append(in.Generated, folders("BaseOutputPath", "BaseIntermediateOutputPath", "ArtifactsPath")...)
	in.Outputs = append(in.Outputs, folders("OutputPath", "OutDir", "IntermediateOutputPath")...)
	for dir, moved := range map[string]string{"bin": "BaseOutputPath", "obj": "BaseIntermediateOutputPath"} {
		if p.Values(moved) == nil {
			in.Generated = append(in.Generated, filepath.Join(p.Dir(), dir))
		} else {
			in.Outputs = append(in.Outputs, filepath.Join(p.Dir(), dir))
		}
	}
	if i := slices.IndexFunc(p.Files, func(file string) bool { return filepath.Base(file) == "Directory.Build.props" }); i >= 0 && p.Values("UseArtifactsOutput") != nil {
		in.Generated = append(in.Generated, filepath.Join(filepath.Dir(p.Files[i]), "artifacts"))
	}
}
