package workspace

import (
	"cmp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
)

// dependencyTypes are the items that are listed under Dependencies, in their order there. A package shows its version
// in place of the word.
var dependencyTypes = []struct{ item, word string }{
	{"ProjectReference", "project"}, {"PackageReference", ""}, {"GlobalPackageReference", ""},
	{"FrameworkReference", "framework"}, {"Reference", "assembly"},
}

// dependenciesOf lists what a project's files refer to directly, under any condition that may hold.
func dependenciesOf(reader *msbuild.Reader, project *msbuild.Project) (all []Node) {
	for _, kind := range dependencyTypes {
		var nodes []Node
		for _, item := range itemsOf(project, kind.item) {
			for _, removed := range project.Metadata(item, "Remove") {
				gone := dependencyNamed(reader, project, kind.item, removed)
				nodes = slices.DeleteFunc(nodes, gone.isSameDependency)
			}
			for _, include := range item.Include {
				node := dependencyNamed(reader, project, kind.item, include)
				node.Detail = cmp.Or(kind.word, packageVersion(project, item, include))
				if !msbuild.Unresolved(node.Name) && !slices.ContainsFunc(nodes, node.isSameDependency) {
					nodes = append(nodes, node)
				}
			}
		}
		all = append(all, sorted(nodes)...)
	}
	return all
}

func (n Node) isSameDependency(other Node) bool {
	return strings.EqualFold(n.Name, other.Name) && n.Reference == other.Reference
}

func dependencyNamed(reader *msbuild.Reader, project *msbuild.Project, itemType, include string) Node {
	node := Node{Kind: NodeDependency}
	node.Name, _, _ = strings.Cut(include, ",") // an assembly's name may go on with its version and key
	if itemType == "ProjectReference" {
		node.Reference, _ = reader.Find(project.Dir(), include)
		node.Name = stem(node.Reference)
	}
	return node
}

func itemsOf(project *msbuild.Project, itemType string) []msbuild.Item {
	return slices.DeleteFunc(slices.Clone(project.Items), func(item msbuild.Item) bool {
		return !strings.EqualFold(item.Type, itemType) || !project.Applies(item)
	})
}

// packageVersion gives the version that a reference asks for, itself or through central package management. It is empty
// where that depends on a condition, or only MSBuild can tell.
func packageVersion(project *msbuild.Project, reference msbuild.Item, id string) string {
	declared := func(itemType string) (versions []string) {
		isIt := func(name string) bool { return strings.EqualFold(name, id) }
		for _, item := range itemsOf(project, itemType) {
			if slices.ContainsFunc(item.Include, isIt) || slices.ContainsFunc(project.Metadata(item, "Update"), isIt) {
				versions = append(versions, slices.Concat(project.Metadata(item, "VersionOverride"), project.Metadata(item, "Version"))...)
			}
		}
		return slices.Compact(versions)
	}
	versions := declared(reference.Type)
	if len(versions) == 0 {
		versions = declared("PackageVersion")
	}
	if len(versions) != 1 || msbuild.Unresolved(versions[0]) {
		return ""
	}
	return versions[0]
}
