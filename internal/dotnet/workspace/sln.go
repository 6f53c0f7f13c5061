package workspace

import (
	"path/filepath"
	"regexp"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

const (
	slnHeader  = "microsoft visual studio solution file"
	folderType = "2150E333-8FDC-42A3-9474-1A3956D46DE8"
)

var slnProject = regexp.MustCompile(`(?i)^Project\s*\(\s*"([^"]*)"\s*\)\s*=\s*"([^"]*)"\s*,\s*"([^"]*)"\s*,\s*"([^"]*)"`)

// slnNode is a Project block: a project or a solution folder.
type slnNode struct {
	entry
	id       string
	isFolder bool
	files    []string
	needs    []string // the ids of its build dependencies
}

type slnParser struct {
	file    string
	nodes   []*slnNode
	open    *slnNode // the block that has not ended yet
	section string
	parents map[string]string
	header  bool
	fault   error // the first fault that was found
}

// parseSln reads the classic format. After a fault it reads on, so that one bad
// line does not hide the other projects.
func parseSln(file string, text []byte) (listing, error) {
	p := &slnParser{file: file, parents: map[string]string{}}
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		p.take(strings.TrimSpace(line), number)
	}
	if p.open != nil {
		p.fail(p.open.line, "the file ends before this project's EndProject")
	}
	if !p.header && len(p.nodes) == 0 {
		p.fail(1, `is not a solution: it does not start with "Microsoft Visual Studio Solution File"`)
	}
	return p.listing(), p.fault
}

func (p *slnParser) fail(line int, message string) {
	if p.fault == nil {
		p.fault = &store.Problem{File: p.file, Line: line, Message: message}
	}
}

func (p *slnParser) take(line string, number int) {
	left, right, assigns := strings.Cut(line, "=")
	keyword, argument, _ := strings.Cut(strings.ToLower(left), "(")
	keyword = strings.TrimSpace(keyword)
	switch {
	case strings.HasPrefix(keyword, slnHeader):
		p.header = true
	case store.ConflictAt([]byte(line), 1):
		p.fail(number, store.ConflictMessage)
	case keyword == "project":
		p.begin(line, number)
	case keyword == "endproject":
		p.open, p.section = nil, ""
	case keyword == "projectsection", keyword == "globalsection":
		p.section = strings.Trim(argument, ") \t")
	case keyword == "endprojectsection", keyword == "endglobalsection":
		p.section = ""
	case assigns && p.section == "solutionitems" && p.open != nil:
		p.open.files = append(p.open.files, msbuild.Join(filepath.Dir(p.file), strings.TrimSpace(left)))
	case assigns && p.section == "projectdependencies" && p.open != nil:
		p.open.needs = append(p.open.needs, guid(left))
	case assigns && p.section == "nestedprojects":
		p.parents[guid(left)] = guid(right)
	}
}

func (p *slnParser) begin(line string, number int) {
	match := slnProject.FindStringSubmatch(line)
	if match == nil {
		p.fail(number, `a project line must read Project("{type}") = "name", "path", "{id}"`)
		return
	}
	p.open = &slnNode{
		entry: entry{name: match[2], path: msbuild.Join(filepath.Dir(p.file), match[3]), source: p.file, line: number},
		id:    guid(match[4]), isFolder: guid(match[1]) == folderType,
	}
	p.nodes = append(p.nodes, p.open)
}

func guid(text string) string { return strings.ToUpper(strings.Trim(text, "{} \t")) }

func (p *slnParser) listing() listing {
	names, paths := map[string]string{}, map[string]string{}
	for _, node := range p.nodes {
		names[node.id], paths[node.id] = node.name, node.path
	}
	var listed listing
	for _, node := range p.nodes {
		var path []string
		// The limit on depth ends the loop if a folder is its own ancestor.
		for id := p.parents[node.id]; names[id] != "" && len(path) < store.MaxDepth; id = p.parents[id] {
			path = append([]string{names[id]}, path...)
		}
		for _, id := range node.needs {
			if paths[id] != "" {
				node.buildDependencies = append(node.buildDependencies, paths[id])
			}
		}
		if !node.isFolder {
			node.folder = strings.Join(path, "/")
			listed.entries = append(listed.entries, node.entry)
		} else if len(node.files) > 0 {
			listed.folders = append(listed.folders, Folder{strings.Join(append(path, node.name), "/"), node.files})
		}
	}
	return listed
}
