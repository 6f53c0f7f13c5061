package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

var (
	namespaceLine = regexp.MustCompile(`(?m)^namespace +([\pL\pN_.@]+)\s*([;{])`)
	notInName     = regexp.MustCompile(`[^\pL\pN_.]`)
	leadingDigit  = regexp.MustCompile(`(^|\.)(\pN)`)
	interfaceName = regexp.MustCompile(`^I\p{Lu}\p{Ll}`)
	// oldFramework matches the frameworks whose C# has no file-scoped namespace by default.
	oldFramework = regexp.MustCompile(`^net(standard|coreapp|[1-4]\d+$|5\.)`)
)

// NewSource gives the text of a new C# file: its namespace and an empty type. Each tab stands for a step of indentation.
// The namespace is that of the other files in the folder, or else the project's with the folder's path. The text is empty
// for any other file, and outside a project.
func (s *Solution) NewSource(file string) string {
	var project Project
	for _, candidate := range s.Available() {
		if filepath.Ext(candidate.File) == ".csproj" && store.Within(candidate.Dir(), file) &&
			(project.File == "" || len(candidate.Dir()) > len(project.Dir())) {
			project = candidate
		}
	}
	stem, rest, _ := strings.Cut(filepath.Base(file), ".")
	if project.File == "" || filepath.Ext(file) != ".cs" || slices.Contains([]string{"", "GlobalUsings", "AssemblyInfo"}, stem) {
		return ""
	}
	kind := "class"
	if interfaceName.MatchString(stem) {
		kind = "interface"
	}
	if rest != "cs" && rest != "cshtml.cs" { // as in Counter.razor.cs
		kind = "partial " + kind
	}
	space, inBlock := namespaceOf(project, filepath.Dir(file))
	if inBlock {
		return fmt.Sprintf("namespace %s\n{\n\tpublic %s %s\n\t{\n\t\t\n\t}\n}\n", space, kind, asName(stem))
	}
	return fmt.Sprintf("namespace %s;\n\npublic %s %s\n{\n\t\n}\n", space, kind, asName(stem))
}

func namespaceOf(project Project, folder string) (name string, inBlock bool) {
	entries, _ := os.ReadDir(folder) // a folder that cannot be read has no example
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".cs" {
			continue
		}
		content, _ := store.ReadText(filepath.Join(folder, entry.Name()))
		if match := namespaceLine.FindSubmatch(content); match != nil {
			return string(match[1]), match[2][0] == '{'
		}
	}
	name = strings.TrimSuffix(filepath.Base(project.File), ".csproj")
	if evaluated, err := new(msbuild.Reader).Read(project.File); err == nil && !msbuild.Unresolved(evaluated.Value("RootNamespace")) {
		name = cmp.Or(evaluated.Value("RootNamespace"), name)
	}
	if inner, _ := filepath.Rel(project.Dir(), folder); inner != "." {
		name += "." + strings.ReplaceAll(inner, string(filepath.Separator), ".")
	}
	return asName(name), slices.ContainsFunc(project.Frameworks, oldFramework.MatchString)
}

func asName(words string) string {
	return leadingDigit.ReplaceAllString(notInName.ReplaceAllString(words, "_"), "${1}_$2")
}
