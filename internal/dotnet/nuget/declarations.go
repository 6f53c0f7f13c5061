package nuget

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/text"
)

const centralFile = "Directory.Packages.props"

// Definitions lists the files that can name a project's packages: the project, what it imports, and the central file.
func Definitions(projects []string) []string {
	var reader msbuild.Reader
	var files []string
	read := func(file string) {
		files = append(files, file)
		if project, err := reader.Read(file); err == nil { // a restore reports a damaged file
			files = append(files, project.Files...)
		}
	}
	for _, project := range projects {
		read(project)
		for _, dir := range msbuild.Ancestors(filepath.Dir(project)) {
			if _, err := os.Stat(filepath.Join(dir, centralFile)); err == nil {
				read(filepath.Join(dir, centralFile))
				break
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// value is a piece of a file's text that gives a version or a property.
type value struct {
	file       string
	start, end int
	text       string
}

// declarations are the versions and the properties that some files set, by their names in lower case.
type declarations struct {
	versions, properties map[string][]value
	// central has the packages that have a PackageVersion element, with its file.
	central map[string]string
}

var (
	packageElements = []string{"packagereference", "packageversion", "globalpackagereference"}
	// attribute matches one attribute of a start tag, whose value is in the second or the third group.
	attribute   = regexp.MustCompile(`([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	oneProperty = regexp.MustCompile(`^(\[?)\$\(([\w-]+)\)\]?$`)
)

func isVersionName(name string) bool {
	return strings.EqualFold(name, "Version") || strings.EqualFold(name, "VersionOverride")
}

func readDeclarations(files []string) declarations {
	d := declarations{map[string][]value{}, map[string][]value{}, map[string]string{}}
	for _, file := range files {
		if content, err := text.ReadFile(file); err == nil {
			d.read(file, content.Text)
		}
	}
	return d
}

// read notes what a file declares, as far as it is valid XML.
func (d declarations) read(file, content string) {
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // it is decoded already
	at := func(start, end int) value {
		raw := content[start:end]
		start += len(raw) - len(strings.TrimLeft(raw, " \t\r\n"))
		raw = strings.Trim(raw, " \t\r\n")
		return value{file, start, start + len(raw), raw}
	}
	type element struct {
		name     string
		packages []string
	}
	open := []element{{}, {}}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return
		}
		end, current, parent := int(decoder.InputOffset()), open[len(open)-1], open[len(open)-2]
		switch token := token.(type) {
		case xml.StartElement:
			opened := element{strings.ToLower(token.Name.Local), packagesOf(token)}
			open = append(open, opened)
			for _, id := range opened.packages {
				if opened.name == "packageversion" {
					d.central[id] = file
				}
				for _, m := range attribute.FindAllStringSubmatchIndex(content[start:end], -1) {
					if isVersionName(content[start+m[2] : start+m[3]]) {
						d.versions[id] = append(d.versions[id], at(start+max(m[4], m[6]), start+max(m[5], m[7])))
					}
				}
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			inner := at(start, end)
			if inner.text != "" && parent.name == "propertygroup" {
				d.properties[current.name] = append(d.properties[current.name], inner)
			}
			for _, id := range parent.packages {
				if inner.text != "" && isVersionName(current.name) {
					d.versions[id] = append(d.versions[id], inner)
				}
			}
		}
	}
}

func packagesOf(tag xml.StartElement) (ids []string) {
	if !slices.Contains(packageElements, strings.ToLower(tag.Name.Local)) {
		return nil
	}
	for _, a := range tag.Attr {
		if strings.EqualFold(a.Name.Local, "Include") || strings.EqualFold(a.Name.Local, "Update") {
			ids = append(ids, strings.Fields(strings.ReplaceAll(strings.ToLower(a.Value), ";", " "))...)
		}
	}
	return ids
}

// place is a value that holds a package's version, after any properties have been followed.
type place struct {
	value
	// bracketed means that the reference to the property stands in brackets, which pin the version.
	bracketed bool
}

func (p place) request() string {
	if p.bracketed {
		return "[" + p.text + "]"
	}
	return p.text
}

// placesOf lists where a package's version is written.
func (d declarations) placesOf(id string) (places []place) {
	followed := map[string]bool{}
	var follow func(value, bool)
	follow = func(v value, bracketed bool) {
		match := oneProperty.FindStringSubmatch(v.text)
		if match == nil {
			places = append(places, place{v, bracketed})
			return
		}
		name := strings.ToLower(match[2])
		if followed[name] {
			return
		}
		followed[name] = true
		for _, definition := range d.properties[name] {
			follow(definition, bracketed || match[1] != "")
		}
	}
	for _, v := range d.versions[strings.ToLower(id)] {
		follow(v, false)
	}
	return places
}

// Declared reads the packages of projects from their files. It serves for projects that dotnet cannot list because
// they do not restore, so it resolves nothing, and counts every condition as true.
func Declared(projects []string) (all []Package) {
	var reader msbuild.Reader
	for _, file := range projects {
		project, err := reader.Read(file)
		if err != nil {
			continue
		}
		declared := readDeclarations(Definitions([]string{file}))
		for _, id := range project.Includes("PackageReference") {
			for _, p := range preferOwn(file, declared.placesOf(id)) {
				all = append(all, Package{ID: id, Requested: plainRequest(p.request()), Projects: []string{file}})
			}
		}
	}
	return Merge(all, nil)
}

// preferOwn keeps only the places in a project's own file, if there are any, since they override those that it shares.
func preferOwn(project string, places []place) []place {
	if own := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.file != project }); len(own) > 0 {
		return own
	}
	return places
}
