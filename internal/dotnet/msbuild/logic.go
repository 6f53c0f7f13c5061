package msbuild

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// afterBuild matches the targets that a build does not reach.
var afterBuild = regexp.MustCompile(`(?i)^(Publish|PrepareForPublish|ComputeFilesToPublish|Pack|GenerateNuspec|Clean|CoreClean|AfterClean|BeforeClean)$`)

// judgeLogic doubts a project that runs code of its own, which may read anything.
func (in *Inputs) judgeLogic(p *Project) {
	name := filepath.Base(p.File)
	if len(p.SDKs) == 0 {
		in.doubt("%s is not an SDK project", name)
	}
	for _, sdk := range p.SDKs {
		if !strings.HasPrefix(strings.ToLower(sdk), "microsoft.net.sdk") {
			in.doubt("%s uses the SDK %s", name, sdk)
		}
	}
	for _, gap := range p.Gaps {
		in.doubt("%s", gap)
	}
	for _, element := range p.Logic {
		hooks := split(element.Attribute("BeforeTargets") + ";" + element.Attribute("AfterTargets"))
		if len(hooks) == 0 || slices.ContainsFunc(hooks, func(hook string) bool { return !afterBuild.MatchString(hook) }) {
			in.doubt("%s has build steps of its own (%s%s)", name, element.Attribute("Name"), element.Attribute("TaskName"))
		}
	}
	for property := range p.properties {
		if hookProperty.MatchString(property) && slices.ContainsFunc(p.Values(property), func(value string) bool { return value != "" }) {
			in.doubt("%s has build steps of its own (%s)", name, property)
		}
	}
	// A version such as 1.0.* is made from the clock.
	if strings.Contains(p.Value("AssemblyVersion")+p.Value("FileVersion"), "*") {
		in.doubt("%s takes its version from the time", name)
	}
}

var (
	mention  = regexp.MustCompile(`\$\(\s*([A-Za-z_][\w-]*)`)
	exists   = regexp.MustCompile(`(?i)\bExists\s*\(`)
	function = regexp.MustCompile(`\[([\w.]+)\]\s*::\s*(\w+)`)
	// pure matches the property functions whose result depends on their arguments alone.
	pure = regexp.MustCompile(`(?i)^(MSBuild|System\.(String|Math|Convert|Version|Char|Boolean|Int\d+|Text\.RegularExpressions\.Regex|OperatingSystem|` +
		`Runtime\.InteropServices\.(RuntimeInformation|OSPlatform)))::|^System\.IO\.Path::(Combine|Get(FullPath|FileName\w*|DirectoryName|Extension)|\w*Separator\w*)$`)
	searches = regexp.MustCompile(`(?i)::(\w*FileAbove|\w*Exists|GetRegistry\w+)$`)
)

// scan looks through a file for what its expressions read.
func (in *Inputs) scan(p *Project, file string, element *Element) {
	if element.Is("Target") {
		return // it is doubted as a whole, or a build does not reach it
	}
	texts := []string{element.Text()}
	for _, attribute := range element.Attributes {
		texts = append(texts, attribute.Value)
	}
	for _, text := range texts {
		in.scanText(p, file, text)
	}
	condition := element.Attribute("Condition")
	for _, at := range exists.FindAllStringIndex(condition, -1) {
		end := max(closing(condition, at[1]-1), at[1])
		for _, path := range p.paths(strings.Trim(condition[at[1]:end], " '"), file) {
			if Unresolved(path) || strings.Contains(path, "%(") {
				in.doubt("only MSBuild can tell what %s means by %s", filepath.Base(file), condition)
			}
			in.Definitions = append(in.Definitions, Join(p.Dir(), path), Join(filepath.Dir(file), path))
		}
	}
	for _, child := range element.Children {
		in.scan(p, file, child)
	}
}

func (in *Inputs) scanText(p *Project, file, text string) {
	for _, name := range Mentions(text) {
		in.Mentioned[name] = true
	}
	for _, call := range function.FindAllStringSubmatch(text, -1) {
		name := call[1] + "::" + call[2]
		// A search that Expand could follow has left its paths in Probes.
		followed := !searches.MatchString(name) || !slices.ContainsFunc(p.Expand(text, file), func(value string) bool { return strings.Contains(value, call[0]) })
		if !pure.MatchString(name) || !followed {
			in.doubt("%s calls %s", filepath.Base(file), name)
		}
	}
}

// Mentions lists, in lower case, the properties that MSBuild text reads.
func Mentions(text string) []string {
	var names []string
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ToLower(match[1]))
	}
	return names
}
