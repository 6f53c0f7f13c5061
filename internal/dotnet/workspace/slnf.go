package workspace

import (
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// filteredDir is the folder of a filter's solution, or "" if that is not there.
func filteredDir(filter string) string {
	root, _ := keyed.ReadJSON(filter)
	written := root.Get("solution").Get("path").Text
	if solution, found := new(msbuild.Reader).Find(filepath.Dir(filter), written); found && written != "" {
		return filepath.Dir(solution)
	}
	return ""
}

// parseFilter reads a .slnf. The path of its solution is relative to the filter, and the paths of its projects are
// relative to the solution. The projects' names and solution folders come from the solution.
func (l *loader) parseFilter(file string, text []byte) (listing, error) {
	root, err := keyed.ParseJSON(file, text)
	if err != nil {
		return listing{}, err
	}
	written := root.Get("solution").Get("path")
	solution, found := l.reader.Find(filepath.Dir(file), written.Text)
	if !isSolution(solution) || extension(solution) == ".slnf" {
		return listing{}, &store.Problem{
			File: file, Line: max(written.Line, root.Line),
			Message: `"solution" must have a "path" that names a .sln or .slnx file`,
		}
	}
	whole := map[string]entry{}
	if found {
		for _, entry := range l.read(solution).entries {
			whole[strings.ToLower(entry.path)] = entry
		}
	} else {
		l.complain(file, written.Line, "its solution %s does not exist", written.Text)
	}
	var listed listing
	for _, project := range root.Get("solution").Get("projects").Items {
		path := msbuild.Join(filepath.Dir(solution), project.Text)
		known := whole[strings.ToLower(path)]
		listed.entries = append(listed.entries, entry{known.name, path, known.folder, file, project.Line, known.buildDependencies})
	}
	return listed, nil
}
