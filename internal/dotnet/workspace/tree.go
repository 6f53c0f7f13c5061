package workspace

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// NodeKind is what a row of the tree stands for.
type NodeKind int

// The kinds of row.
const (
	NodeFile NodeKind = iota
	NodeFolder
	NodeProject
	NodeGroup // a solution folder, or the files outside any project
	NodeDependency
	NodeDependencies
)

// Node is a row of the solution's tree.
type Node struct {
	ID    string // the ids of its ancestors and its own name, so that it is unique
	Kind  NodeKind
	Name  string
	Path  string // the file or folder; "" for a solution folder
	Depth int
	Open  bool
	// Project is the project file of a NodeProject. Unavailable, if set, says why that project cannot be loaded.
	Project, Unavailable string
	// HoldsProjects marks a solution folder with a project somewhere in it.
	HoldsProjects bool
	// Owner is the project file under whose row this one is, or "".
	Owner string
	// Reference is the project file that a NodeDependency names, if it names one.
	Reference string
	// Detail is a word beside the name, such as a package's version.
	Detail string

	group string // a solution folder's path
}

// Branch reports whether the row can be opened.
func (n Node) Branch() bool {
	return n.Kind != NodeFile && n.Kind != NodeDependency && n.Unavailable == ""
}

// Dir is the folder in which something new for this row belongs, or "".
func (n Node) Dir() string {
	if n.Kind >= NodeDependency || n.Detail == linkDetail {
		return filepath.Dir(n.Owner)
	}
	if n.Kind == NodeFile {
		return filepath.Dir(n.Path)
	}
	return n.Path
}

// otherFiles names the group of what lies outside every project.
const otherFiles = "Other files"

// Tree lists the visible rows: solution folders, projects and their files. isOpen says which branches are open, and only
// the visible folders are read.
func (s *Solution) Tree(isOpen func(Node) bool) []Node {
	s = s.withoutApps()
	t := tree{Solution: s, isOpen: isOpen, projectDirs: map[string]bool{}}
	t.reader.SolutionDir = s.SolutionDir()
	for _, project := range s.Available() {
		t.projectDirs[project.Dir()] = true
	}
	top := t.members("")
	switch {
	case len(s.Projects) == 0:
		top = t.entries(s.Root)
	case !t.projectDirs[s.Root]:
		top = append(top, Node{Kind: NodeGroup, Name: otherFiles, Path: s.Root})
	}
	t.add(top, Node{Depth: -1})
	return t.rows
}

// withoutApps leaves out the file-based apps, which the tree shows as the files that they are.
func (s *Solution) withoutApps() *Solution {
	rest := *s
	rest.Projects = slices.DeleteFunc(slices.Clone(s.Projects), Project.FileBased)
	return &rest
}

type tree struct {
	*Solution
	isOpen      func(Node) bool
	projectDirs map[string]bool
	rows        []Node
	reader      msbuild.Reader
	// dependencies and links are those of the project whose rows are being added.
	dependencies []Node
	links        []link
}

func (t *tree) add(nodes []Node, parent Node) {
	for _, node := range nodes {
		node.ID, node.Depth = parent.ID+"\x00"+cmp.Or(node.Project, node.Path, node.group, node.Reference, node.Name), parent.Depth+1
		node.Owner = cmp.Or(parent.Project, parent.Owner)
		node.Open = node.Branch() && t.isOpen(node)
		t.rows = append(t.rows, node)
		switch {
		case node.Open && node.Kind == NodeDependencies:
			t.add(t.dependencies, node)
		case node.Open && node.Kind == NodeProject:
			t.add(t.projectEntries(node), node)
		case node.Open && node.Owner != "":
			t.add(t.withLinks(node.Path), node)
		case node.Open && node.Path == "":
			t.add(t.members(node.group), node)
		case node.Open:
			t.add(t.entries(node.Path), node)
		}
	}
}

// members lists what is directly in a solution folder, or at the top for "".
func (t *tree) members(group string) []Node {
	var nodes []Node
	seen := map[string]bool{}
	addGroup := func(folder string, ofProject bool) {
		rest, inside := strings.CutPrefix(folder, strings.TrimPrefix(group+"/", "/"))
		if name, _, _ := strings.Cut(rest, "/"); inside && name != "" && !seen[name] {
			seen[name], nodes = true, append(nodes,
				Node{Kind: NodeGroup, Name: name, HoldsProjects: ofProject, group: path.Join(group, name)})
		}
	}
	for _, project := range t.Projects {
		addGroup(project.Folder, true)
		if project.Folder == group {
			nodes = append(nodes, Node{
				Kind: NodeProject, Name: project.Name, Path: project.Dir(), Project: project.File, Unavailable: project.Unavailable,
			})
		}
	}
	for _, folder := range t.Folders {
		addGroup(folder.Path, false)
		for _, file := range folder.Files {
			if folder.Path == group {
				nodes = append(nodes, Node{Name: filepath.Base(file), Path: file})
			}
		}
	}
	return sorted(nodes)
}

// projectEntries lists what is directly under a project's row.
func (t *tree) projectEntries(project Node) []Node {
	t.dependencies, t.links = nil, nil
	if read, err := t.reader.Read(project.Project); err == nil {
		t.dependencies, t.links = dependenciesOf(&t.reader, read), linksOf(&t.reader, read)
	}
	nodes := t.withLinks(project.Path)
	if len(t.dependencies) > 0 {
		nodes = slices.Insert(nodes, 0, Node{Kind: NodeDependencies, Name: "Dependencies"})
	}
	return nodes
}

func (t *tree) entries(dir string) []Node {
	var nodes []Node
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		node := Node{Name: entry.Name(), Path: filepath.Join(dir, entry.Name())}
		if info, err := os.Stat(node.Path); err == nil && info.IsDir() {
			node.Kind = NodeFolder
		}
		if node.Kind == NodeFile || !t.hides(node.Path) {
			nodes = append(nodes, node)
		}
	}
	return sorted(nodes)
}

// hides reports whether a folder gets no row. That is so if it belongs to a tool, is shown as a project, or holds nothing
// but projects.
func (t *tree) hides(dir string) bool {
	if t.projectDirs[dir] || slices.Contains([]string{"bin", "obj", ".git", ".vs", ".idea"}, filepath.Base(dir)) {
		return true
	}
	if !slices.ContainsFunc(t.Projects, func(p Project) bool { return store.Within(dir, p.File) }) {
		return false
	}
	return len(t.entries(dir)) == 0
}

// sorted puts groups first, then projects, folders and files, each by name.
func sorted(nodes []Node) []Node {
	slices.SortFunc(nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)),
			cmp.Compare(a.Path, b.Path))
	})
	return nodes
}

// Leads gives a function that reports whether a branch has to be open for the file to be visible.
func (s *Solution) Leads(file string) func(Node) bool {
	project, owned := s.withoutApps().ProjectOf(file)
	return func(node Node) bool {
		switch {
		case node.Kind == NodeDependencies:
			return false
		case node.Kind == NodeProject:
			return owned && node.Project == project.File
		case node.Kind == NodeGroup && node.Path == "":
			return owned && strings.HasPrefix(project.Folder+"/", node.group+"/")
		case node.Kind == NodeGroup:
			return !owned && store.Within(node.Path, file)
		}
		return store.Within(node.Path, file) && (!owned || store.Within(project.Dir(), node.Path))
	}
}
