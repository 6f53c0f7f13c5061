package workspace

import (
	"cmp"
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
// familiar lists the folders of the workspaces that the person has used before, the preferred ones first. If the document
// belongs to one of them, that one is taken, so that its trust and its open window are reused. Otherwise the nearest
// solution is taken, then the document's project, and then the document itself. chosen gives the solution that the person
// chose in a folder, or "".
func Enclosing(document string, familiar []string, chosen func(root string) string) string {
	document = store.Resolve(document)
	above := msbuild.Ancestors(filepath.Dir(document))
	projects := nearestProjects(above)
	nearest := nearestSolution(document, above, projects, chosen)
	nearestRoot, _ := Locate(cmp.Or(nearest, document))
	for _, root := range familiar {
		// A workspace below the solution, such as the folder of one project, would show only a part of it.
		if slices.Contains(above, root) && (nearest == "" || store.Within(root, nearestRoot)) && !isHome(root) {
			if path := pathHolding(Load(root, chosen(root)), document, projects); path != "" {
				return path
			}
		}
	}
	switch {
	case nearest != "":
		return nearest
	case len(projects) > 0 && !isApp(document, false):
		return filepath.Dir(projects[0])
	}
	return document
}

// nearestSolution gives the path to open for the nearest solution that the document belongs to, or "". It looks in the
// folders above the document, and at the top of the repository also in subfolders.
func nearestSolution(document string, above, projects []string, chosen func(root string) string) string {
	for _, dir := range above {
		isTop := exists(filepath.Join(dir, ".git")) && !isHome(dir)
		if isTop || len(search(dir, topOnly).solutions) > 0 {
			solution := Load(dir, chosen(dir))
			if path := pathHolding(solution, document, projects); path != "" && (solution.File != "" || solution.Undecided()) {
				return path
			}
		}
		// A solution outside the repository counts only if it lists the document's project, as when the repository is a
		// submodule.
		if isTop && len(projects) == 0 {
			break
		}
	}
	return ""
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
// projects are the projects whose folder holds the document.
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
