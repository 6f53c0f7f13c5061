package workspace

import "slices"

// BuildFirst lists the build dependencies of a project, and of the projects that it refers to, in the order in which
// to build them. MSBuild follows these only when it builds a whole solution.
func (s *Solution) BuildFirst(file string) []string {
	projects := map[string]Project{}
	for _, project := range s.Projects {
		projects[project.File] = project
	}
	var order []string
	visited := map[string]bool{}
	var visit func(project Project)
	visit = func(project Project) {
		if visited[project.File] {
			return
		}
		visited[project.File] = true
		for _, dependency := range project.BuildDependencies {
			visit(projects[dependency])
			if dependency != file && !slices.Contains(order, dependency) {
				order = append(order, dependency)
			}
		}
		for _, reference := range project.References {
			visit(projects[reference])
		}
	}
	visit(projects[file])
	return order
}
