package dotnet

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// generatedPage matches the path of the code that a build generates from a Razor file, which is not on disk.
	generatedPage = regexp.MustCompile(`RazorSourceGenerator[/\\](.+[_.](?:razor|cshtml))\.g\.cs$`)
	notLetter     = regexp.MustCompile(`[^\pL\pN]`)
)

// atRazorLine moves a diagnostic out of generated Razor code, to the top of the file that the code was made from.
func atRazorLine(d Diagnostic, project string) Diagnostic {
	match := generatedPage.FindStringSubmatch(d.File)
	if match == nil {
		return d
	}
	d = Diagnostic{File: project, Severity: d.Severity, ID: d.ID, Message: d.Message, inGenerated: true}
	folder := filepath.Dir(project)
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // the project stands in for a file that is not found
		if err != nil || entry.IsDir() && slices.Contains([]string{"bin", "obj", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		inner := strings.TrimPrefix(path, folder+string(filepath.Separator))
		if notLetter.ReplaceAllString(inner, "_") != notLetter.ReplaceAllString(match[1], "_") {
			return nil
		}
		d.File, d.Line, d.Column = path, 1, 1
		return fs.SkipAll
	})
	return d
}

// withoutRazorCopies leaves out what the compiler says of generated Razor code, if it also finds fault with what was
// written in the same file. The generator repeats an expression, and with it the expression's errors.
func withoutRazorCopies(all []Diagnostic) []Diagnostic {
	return slices.DeleteFunc(slices.Clone(all), func(d Diagnostic) bool {
		return d.inGenerated && slices.ContainsFunc(all, func(other Diagnostic) bool {
			return !other.inGenerated && other.File == d.File && (other.ID == d.ID || other.Severity == "error")
		})
	})
}
