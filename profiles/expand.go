package profiles

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var propertyReference = regexp.MustCompile(`\$\([A-Za-z_][A-Za-z0-9_]*\)`)

// texts lists the values of a profile that may refer to properties.
func (p Profile) texts() []string {
	texts := []string{p.Executable, p.WorkingDirectory, string(p.ApplicationURLs), p.LaunchURL}
	return slices.Concat(texts, p.ProgramArgs, slices.Collect(maps.Values(p.Env)))
}

// properties lists the MSBuild properties that a profile refers to.
func (p Profile) properties() []string {
	var names []string
	for _, reference := range propertyReference.FindAllString(strings.Join(p.texts(), "\n"), -1) {
		names = append(names, reference[2:len(reference)-1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// expansion holds the values of properties, by lower-case name.
type expansion map[string]string

// text expands $(Property). A property that has no value stays as written. So does one that MSBuild merely took from the
// environment, because `$(pwd)` in an argument is meant for the program.
func (e expansion) text(written string) string {
	return e.replace(written, func(name, value string) bool {
		return value != "" && os.Getenv(name) != value && os.Getenv(strings.ToUpper(name)) != value
	})
}

func (e expansion) replace(written string, counts func(name, value string) bool) string {
	return propertyReference.ReplaceAllStringFunc(written, func(reference string) string {
		name := reference[2 : len(reference)-1]
		if value := e[strings.ToLower(name)]; counts(name, value) {
			return value
		}
		return reference
	})
}

// path expands the path of a folder or program. Like Visual Studio, it expands both properties and environment variables.
func (e expansion) path(written string) string {
	expanded := e.replace(expandVariables(written), func(_, value string) bool { return value != "" })
	return filepath.FromSlash(strings.ReplaceAll(expanded, `\`, "/"))
}

// expandVariables replaces each %NAME% that this process has a value for. As in .NET, the closing % of an unknown name
// may be the opening % of the next name.
func expandVariables(written string) string {
	var text strings.Builder
	for {
		before, rest, opened := strings.Cut(written, "%")
		name, after, closed := strings.Cut(rest, "%")
		if !opened || !closed {
			return text.String() + written
		}
		if value, ok := os.LookupEnv(name); ok {
			text.WriteString(before + value)
			written = after
		} else {
			text.WriteString(before + "%" + name)
			written = "%" + after
		}
	}
}

// rootVariable names the environment variable with which dotnet run tells a program's launcher where .NET is.
func rootVariable() string {
	names := map[string]string{"amd64": "X64", "386": "X86"}
	if name, ok := names[runtime.GOARCH]; ok {
		return "DOTNET_ROOT_" + name
	}
	return "DOTNET_ROOT_" + strings.ToUpper(runtime.GOARCH)
}
