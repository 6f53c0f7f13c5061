package msbuild

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Project is what a project file and the user's imports say. The SDK's and
// packages' own files are not read.
type Project struct {
	File string
	SDKs []string // names, without versions
	// Files are all the files that were read, and Probes are the paths at which a file was looked for.
	Files, Probes []string
	Items         []Item
	// Gaps say where an import could not be followed.
	Gaps []string

	reader     *Reader
	properties map[string][]string // lower-case name to possible values, the likeliest first
	own        map[string]bool
	itemGroups []itemGroup
}

// Item is an item element. Its paths are split at semicolons, and include every value that they may have.
type Item struct {
	Type string
	// Include may hold wildcards, and references that could not be expanded.
	Include []string

	element *Element
	file    string
}

type itemGroup struct {
	element *Element
	file    string
}

// Read reads a project. Only a fault in the project file itself is an error.
func (r *Reader) Read(file string) (*Project, error) {
	root, err := r.parse(file)
	if err != nil {
		return nil, err
	}
	p := &Project{File: file, Files: []string{file}, reader: r, properties: map[string][]string{}, own: map[string]bool{}}
	p.importNearest("Directory.Build.props")
	p.importNearest("Directory.Packages.props")
	p.walk(root, file, true)
	p.importFile(file+".user", true)
	p.importNearest("Directory.Build.targets")
	// Items are evaluated once all properties are known.
	for _, group := range p.itemGroups {
		for _, element := range group.element.Children {
			p.Items = append(p.Items, Item{element.Name, p.paths(element.Attribute("Include"), group.file), element, group.file})
		}
	}
	return p, nil
}

// Dir is the project's folder.
func (p *Project) Dir() string { return filepath.Dir(p.File) }

// Values lists what the user's files may set a property to, the likeliest first.
func (p *Project) Values(name string) []string { return p.properties[strings.ToLower(name)] }

// Value is the likeliest of Values, or "".
func (p *Project) Value(name string) string {
	if values := p.Values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// SetsItself reports whether the project file, and not only an import, sets a property.
func (p *Project) SetsItself(name string) bool { return p.own[strings.ToLower(name)] }

// Includes lists what the items of one type include.
func (p *Project) Includes(itemType string) []string {
	var includes []string
	for _, item := range p.Items {
		if strings.EqualFold(item.Type, itemType) {
			includes = append(includes, item.Include...)
		}
	}
	return includes
}

// Metadata lists the parts of what an item says under a name such as Link or Exclude, as an attribute or an element.
func (p *Project) Metadata(item Item, name string) []string {
	written := item.element.Attribute(name)
	for _, child := range item.element.Children {
		if child.Is(name) {
			written = child.Text()
		}
	}
	return p.paths(written, item.file)
}

// Applies reports whether an item's own condition may hold.
func (p *Project) Applies(item Item) bool {
	holds, decided := p.decide(item.element.Attribute("Condition"), item.file)
	return holds || !decided
}

// walk evaluates an element's children. certain says that they are not inside a condition that could not be decided.
func (p *Project) walk(parent *Element, file string, certain bool) {
	p.addSDKs(parent.Attribute("Sdk"))
	for _, element := range parent.Children {
		holds, decided := p.decide(element.Attribute("Condition"), file)
		if decided && !holds {
			continue
		}
		certain := certain && decided
		switch strings.ToLower(element.Name) {
		case "propertygroup":
			for _, property := range element.Children {
				p.assign(property, file, certain)
			}
		case "itemgroup":
			p.itemGroups = append(p.itemGroups, itemGroup{element, file})
		case "import":
			p.follow(element, file, certain)
		case "importgroup", "choose", "when":
			p.walk(element, file, certain && !element.Is("when"))
		case "otherwise":
			p.walk(element, file, false)
		case "sdk":
			p.addSDKs(element.Attribute("Name"))
		}
	}
}

func (p *Project) addSDKs(list string) {
	for _, sdk := range split(list) {
		name, _, _ := strings.Cut(sdk, "/")
		p.SDKs = append(p.SDKs, name)
	}
}

func (p *Project) assign(property *Element, file string, certain bool) {
	condition := property.Attribute("Condition")
	holds, decided := p.decide(condition, file)
	if decided && !holds {
		return
	}
	name, values := strings.ToLower(property.Name), p.Expand(property.Text(), file)
	p.own[name] = p.own[name] || file == p.File
	old, set := p.properties[name]
	switch {
	case certain && decided:
		old = nil
	case set:
	case certain && isDefaultOf(name, condition) && os.Getenv(property.Name) == "":
		old = nil
	default:
		old = []string{os.Getenv(property.Name)}
	}
	p.properties[name] = bounded(append(slices.Clip(old), values...))
}

func (p *Project) follow(element *Element, file string, certain bool) {
	if sdk := element.Attribute("Sdk"); sdk != "" {
		p.addSDKs(sdk)
		return
	}
	written := element.Attribute("Project")
	paths := p.paths(written, file)
	for _, path := range paths {
		if Unresolved(path) || strings.ContainsAny(path, "*?") {
			p.Gaps = append(p.Gaps, fmt.Sprintf("%s imports %s", filepath.Base(file), written))
			continue
		}
		p.importFile(Join(filepath.Dir(file), path), certain && len(paths) == 1)
	}
}

func (p *Project) importNearest(name string) {
	if file := p.above(p.Dir(), name); file != "" {
		p.importFile(file, true)
	}
}

// above finds the nearest file of this name in dir or a folder above it, or returns "".
func (p *Project) above(dir, name string) string {
	for _, dir := range Ancestors(dir) {
		file := filepath.Join(dir, name)
		p.Probes = append(p.Probes, file)
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return ""
}

func (p *Project) importFile(file string, certain bool) {
	if slices.Contains(p.Files, file) {
		return
	}
	p.Probes = append(p.Probes, file)
	switch root, err := p.reader.parse(file); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		p.Gaps = append(p.Gaps, err.Error())
	default:
		p.Files = append(p.Files, file)
		p.walk(root, file, certain)
	}
}

func (p *Project) paths(written, file string) []string {
	var paths []string
	for _, value := range p.Expand(written, file) {
		for _, path := range split(value) {
			paths = append(paths, Unescape(path))
		}
	}
	return paths
}

func split(list string) []string {
	var parts []string
	for part := range strings.SplitSeq(list, ";") {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
