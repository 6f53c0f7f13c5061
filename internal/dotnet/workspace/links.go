package workspace

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

const (
	// linkDetail marks the row of a file that lies outside its project's folder, and of a folder that only holds such files.
	linkDetail = "link"
	// maxLinkSearch is how many files and folders one wildcard may visit, since it can name a whole disk.
	maxLinkSearch = 10_000
)

// linkedTypes are the items that are files of a project.
var linkedTypes = []string{"Compile", "Content", "None", "EmbeddedResource", "AdditionalFiles", "Page", "Resource", "Protobuf"}

// link is a file from elsewhere, with the path at which its project shows it.
type link struct{ file, shown string }

func linksOf(reader *msbuild.Reader, project *msbuild.Project) (all []link) {
	matcher := func(item msbuild.Item, attribute string) func(link) bool {
		var patterns []*regexp.Regexp
		for _, written := range project.Metadata(item, attribute) {
			patterns = append(patterns, wildcard(msbuild.Join(project.Dir(), written)))
		}
		return func(l link) bool {
			return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(filepath.ToSlash(l.file)) })
		}
	}
	for _, itemType := range linkedTypes {
		var links []link
		for _, item := range itemsOf(project, itemType) {
			links = slices.DeleteFunc(links, matcher(item, "Remove"))
			if !anyOf(project.Metadata(item, "Visible"), "false") {
				links = append(links, slices.DeleteFunc(includedLinks(reader, project, item), matcher(item, "Exclude"))...)
			}
		}
		all = append(all, links...)
	}
	return all
}

func includedLinks(reader *msbuild.Reader, project *msbuild.Project, item msbuild.Item) (links []link) {
	for _, include := range item.Include {
		path := msbuild.Join(project.Dir(), include)
		if msbuild.Unresolved(include) || store.Within(project.Dir(), path) {
			continue
		}
		star := strings.IndexAny(path, "*?")
		if star < 0 {
			if file, found := reader.Find("", path); found {
				links = append(links, link{file, shownAt(project, item, filepath.Base(file))})
			}
			continue
		}
		base, pattern, budget := filepath.Dir(path[:star+1]), wildcard(path), maxLinkSearch
		_ = filepath.WalkDir(base, func(file string, entry fs.DirEntry, err error) error {
			budget--
			switch {
			case budget < 0:
				return fs.SkipAll
			case err != nil || store.Within(project.Dir(), file):
			case !entry.IsDir() && pattern.MatchString(filepath.ToSlash(file)):
				below, _ := filepath.Rel(base, file)
				links = append(links, link{file, shownAt(project, item, below)})
			}
			return nil
		})
	}
	return links
}

// shownAt gives the place in the project of a linked file. below is the file's path from the item's first wildcard on.
func shownAt(project *msbuild.Project, item msbuild.Item, below string) string {
	folder, name := filepath.Split(below)
	written := strings.Join(append(project.Metadata(item, "LinkBase"), below), "/")
	if links := project.Metadata(item, "Link"); len(links) > 0 {
		written = strings.NewReplacer("%(RecursiveDir)", folder, "%(Filename)", stem(name), "%(FileName)", stem(name),
			"%(Extension)", filepath.Ext(name)).Replace(links[0])
	}
	shown := msbuild.Join(project.Dir(), written)
	if shown == project.Dir() || !store.Within(project.Dir(), shown) || msbuild.Unresolved(written) || strings.Contains(written, "%(") {
		return filepath.Join(project.Dir(), name)
	}
	return shown
}

// wildcard matches paths with forward slashes as MSBuild's pattern does.
func wildcard(pattern string) *regexp.Regexp {
	expression := strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*\.\*`, `[^/]*`, `\*`, `[^/]*`, `\?`, `[^/]`).
		Replace(regexp.QuoteMeta(strings.ToValidUTF8(filepath.ToSlash(pattern), "?")))
	return regexp.MustCompile("(?i)^" + expression + "$")
}

// withLinks lists a folder of a project, together with the links that are shown in it.
func (t *tree) withLinks(dir string) []Node {
	nodes, seen := t.entries(dir), map[string]bool{}
	for _, node := range nodes {
		seen[node.Path] = true
	}
	for _, l := range t.links {
		below, inside := strings.CutPrefix(l.shown, dir+string(filepath.Separator))
		name, _, deeper := strings.Cut(below, string(filepath.Separator))
		node := Node{Name: name, Path: l.file, Detail: linkDetail}
		if deeper {
			node.Kind, node.Path = NodeFolder, filepath.Join(dir, name)
		}
		if inside && !seen[node.Path] {
			nodes, seen[node.Path] = append(nodes, node), true
		}
	}
	return sorted(nodes)
}
