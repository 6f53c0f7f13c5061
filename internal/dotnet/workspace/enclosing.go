package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// IsDocument reports whether path is a file to show in an editor, and not a folder, solution or project to open.
func IsDocument(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && named(path) == ""
}

// Enclosing gives the path to open so that a document is shown in its solution.
//
// familiar lists the folders of workspaces that the user already has, the preferred ones first. One of them is taken
// if the document belongs to it, so that its trust and its open window serve. chosen gives the solution that the user
// chose in a folder, or "". Without a familiar workspace the nearest solution is taken, then the document's project,
// and then the document itself.
func Enclosing(document string, familiar []string, chosen func(root string) string) string {
	document = store.Resolve(document)
	above := msbuild.Ancestors(filepath.Dir(document))
	projects := nearestProjects(above)
	roots := slices.DeleteFunc(slices.Clone(familiar), func(root string) bool { return !slices.Contains(above, root) })
	inRepository := true
	for _, dir := range above {
		top := exists(filepath.Join(dir, ".git"))
		// A solution outside the repository counts only by listing the project, as it may list a submodule's.
		if (inRepository || len(projects) > 0) && (len(search(dir, topOnly).solutions) > 0 || top && !isHome(dir)) {
			roots = append(roots, dir)
		}
		inRepository = inRepository && !top
	}
	for _, root := range roots {
		if path := pathHolding(Load(root, chosen(root)), document, projects); path != "" {
			return path
		}
	}
	if len(projects) > 0 && !isApp(document, false) {
		return filepath.Dir(projects[0])
	}
	return document
}

// nearestProjects lists the project files in the first of these folders that has any.
func nearestProjects(dirs []string) []string {
	for _, dir := range dirs {
		if projects := search(dir, topOnly).projects; len(projects) > 0 {
			return projects
		}
		if exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return nil
}

func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && store.Resolve(home) == dir
}

// pathHolding gives the path that opens this workspace with the document's project in it, or "" if there is none.
// projects are those in whose folder the document lies.
func pathHolding(solution *Solution, document string, projects []string) string {
	if IsFileApp(document) && isApp(document, len(projects) == 0) {
		switch {
		case filepath.Dir(document) == solution.Root:
			return document // the same workspace, with this app as the one to start
		case solution.lists([]string{document}):
			return solution.Root
		}
		return ""
	}
	if len(projects) == 0 || solution.lists(projects) {
		return solution.Root
	}
	for _, other := range solution.Choices {
		if filepath.Dir(other) == solution.Root && Load(other, "").lists(projects) {
			return other
		}
	}
	return ""
}

func (s *Solution) lists(projects []string) bool {
	return slices.ContainsFunc(s.Projects, func(p Project) bool { return slices.Contains(projects, store.Resolve(p.File)) })
}
