package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// IsFileApp reports whether a project's path is that of a file-based app: one C# file that `dotnet run` builds
// without a project file.
func IsFileApp(file string) bool { return extension(file) == ".cs" }

// FileBased reports whether the project is a file-based app. Such a project holds only its own file, whatever else
// lies in its folder, and no solution file lists it.
func (p Project) FileBased() bool { return IsFileApp(p.File) }

// directive is a line such as `#:package Humanizer@2.14.1`.
type directive struct {
	kind, value string
	line        int
}

// appSource is what the text of a C# file says about running it alone.
type appSource struct {
	directives []directive
	shebang    bool
	// statements says that the code starts with top-level statements. types says that it starts with a type declaration.
	statements, types bool
	main              bool
}

var (
	// leadingTrivia matches one thing that may stand before the first token: space, a comment or a # line.
	leadingTrivia = regexp.MustCompile(`^(?:\s+|//.*|/\*(?s:.*?)\*/|#.*)`)
	// usingDirective does not match the using statements `using var x = y;` and `using (x)`.
	usingDirective = regexp.MustCompile(`^(?:extern\s+alias\s+\w+\s*;|\[\s*(?:assembly|module)\s*:.*|` +
		`(?:global\s+)?using\s+(?:(?:unsafe\s+)?[\pL\w@]+\s*=[^;]*|static\s[^;]*|[\pL\w@.:]+\s*);)`)
	typeDeclaration = regexp.MustCompile(`^(?:\[|(?:(?:public|internal|file|static|sealed|abstract|partial|readonly|` +
		`ref|unsafe)\s+)*(?:namespace|class|struct|interface|enum|record|delegate)\s+[\pL_@])`)
	mainMethod = regexp.MustCompile(`\bstatic\b[^;{}()=]*\bMain\s*\(`)
)

func parseAppSource(text string) appSource {
	source := appSource{shebang: strings.HasPrefix(text, "#!")}
	line, inHeader := 1, true
	for {
		piece := leadingTrivia.FindString(text)
		if piece == "" {
			piece, inHeader = usingDirective.FindString(text), false
		}
		if piece == "" {
			break
		}
		if written, isDirective := strings.CutPrefix(piece, "#:"); isDirective && inHeader {
			if words := strings.Fields(written); len(words) > 0 {
				value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(written), words[0]))
				source.directives = append(source.directives, directive{words[0], value, line})
			}
		}
		line, text = line+strings.Count(piece, "\n"), text[len(piece):]
	}
	source.types = typeDeclaration.MatchString(text)
	source.statements = !source.types && strings.ContainsAny(text, ";{")
	source.main = source.types && strings.Contains(text, "Main") && mainMethod.MatchString(text)
	return source
}

// isApp reports whether a C# file is a program of its own. A file that has a directive, a #! line or a .run.json always
// is. If unmarked is set, so is any file that has an entry point.
func isApp(file string, unmarked bool) bool {
	text, err := store.ReadText(file)
	if err != nil {
		return false
	}
	unmarked = unmarked || exists(flatLaunchSettings(file))
	if !unmarked && !strings.HasPrefix(string(text), "#!") && !strings.Contains(string(text), "#:") {
		return false
	}
	source := parseAppSource(string(text))
	if source.shebang || len(source.directives) > 0 {
		return !source.types || source.main
	}
	return unmarked && (source.statements || source.main)
}

// flatLaunchSettings is the App.run.json beside App.csproj or App.cs.
func flatLaunchSettings(project string) string {
	return strings.TrimSuffix(project, filepath.Ext(project)) + ".run.json"
}

// addApps adds the file-based apps among these C# files, and the projects that they refer to.
func (l *loader) addApps(files []string, unmarked bool) {
	first := len(l.Projects)
	for _, file := range files {
		if isApp(file, unmarked) {
			l.add(entry{path: file, source: file})
		}
	}
	l.addReferenced(first)
}

func (l *loader) describeApp(project *Project) {
	l.Sources = append(l.Sources, project.File)
	text, err := store.ReadText(project.File)
	if err != nil {
		l.report(project.File, err)
		project.Unavailable = "the file cannot be read: " + store.AsProblem(project.File, err).Message
		return
	}
	project.Kind, project.Runnable = KindConsole, true
	project.LaunchSettings = l.launchSettings(project)
	for _, directive := range parseAppSource(string(text)).directives {
		switch directive.kind {
		case "sdk":
			sdk, _, _ := strings.Cut(directive.value, "@")
			sdk = strings.TrimSpace(sdk)
			project.AppHost = project.AppHost || strings.EqualFold(sdk, appHostSDK)
			if anyOf(webSDKs, sdk) {
				project.Kind = KindWeb
			}
		case "project":
			l.addAppReference(project, directive)
		case "property":
			name, value, _ := strings.Cut(directive.value, "=")
			project.setAppProperty(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	if !project.Runnable {
		project.Kind = KindLibrary
	}
}

func (p *Project) setAppProperty(name, value string) {
	switch strings.ToLower(name) {
	case "targetframework", "targetframeworks":
		if frameworks := splitFrameworks(value); len(frameworks) > 0 {
			p.Frameworks = frameworks
		}
	case "isaspirehost":
		p.AppHost = strings.EqualFold(value, "true")
	case "outputtype":
		p.Runnable = !strings.EqualFold(value, "Library")
	}
}

// addAppReference follows a `#:project` line, which names a project file or the folder of one.
func (l *loader) addAppReference(app *Project, reference directive) {
	if strings.Contains(reference.value, "$(") {
		return
	}
	path, _ := l.reader.Find(app.Dir(), reference.value)
	projects := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		projects = search(path, topOnly).projects
	}
	projects = slices.DeleteFunc(projects, func(file string) bool { return !IsProject(file) || !exists(file) })
	if len(projects) != 1 {
		l.complain(app.File, reference.line, "#:project %s must name a project file, or a folder that has exactly one",
			reference.value)
		return
	}
	app.References = append(app.References, projects[0])
}
