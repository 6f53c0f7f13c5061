package workspace

import (
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// parseSlnx reads the XML format.
func parseSlnx(file string, text []byte) (listing, error) {
	root, err := msbuild.ParseXML(file, text, "Solution")
	if err != nil {
		return listing{}, err
	}
	var listed listing
	var visit func(parent *msbuild.Element, folder Folder)
	visit = func(parent *msbuild.Element, folder Folder) {
		for _, element := range parent.Children {
			written := element.Attribute("Path")
			switch path := msbuild.Join(filepath.Dir(file), written); {
			case element.Is("Folder"):
				visit(element, Folder{Path: strings.Trim(element.Attribute("Name"), "/")})
			case element.Is("Project") && written == "":
				err = &store.Problem{File: file, Line: element.Line, Message: "this <Project> has no Path"}
			case element.Is("Project"):
				listed.entries = append(listed.entries, entry{
					path: path, folder: folder.Path, source: file, line: element.Line,
					buildDependencies: slnxDependencies(file, element),
				})
			case element.Is("File") && written != "":
				folder.Files = append(folder.Files, path)
			}
		}
		if len(folder.Files) > 0 {
			listed.folders = append(listed.folders, folder)
		}
	}
	visit(root, Folder{})
	return listed, err
}

func slnxDependencies(file string, project *msbuild.Element) []string {
	var dependencies []string
	for _, element := range project.Children {
		if written := element.Attribute("Project"); element.Is("BuildDependency") && written != "" {
			dependencies = append(dependencies, msbuild.Join(filepath.Dir(file), written))
		}
	}
	return dependencies
}
