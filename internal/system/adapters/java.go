package adapters

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/system/launchjson"
)

func javaTool() string {
	return cmp.Or(program("java", filepath.Join(os.Getenv("JAVA_HOME"), "bin")), "java")
}

func javaCommand(c launchjson.Config) []string {
	words := append([]string{cmp.Or(c.Text("javaExec"), javaTool())}, c.List("vmArgs")...)
	words = append(words, "-cp", strings.Join(classPaths(c), string(os.PathListSeparator)))
	if modules := c.List("modulePaths"); len(modules) > 0 && strings.Contains(c.Text("mainClass"), "/") {
		return append(words, "--module-path", strings.Join(modules, string(os.PathListSeparator)), "-m", c.Text("mainClass"))
	}
	return append(words, c.Text("mainClass"))
}

// runtimeClasses are stepped through. The editor has no source for them, and the tracer calls them on the way into a method.
var runtimeClasses = []string{"java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*", "kotlin.*", "kotlinx.*", "scala.*"}

// SkipClasses makes Java's debugger step through the classes that match some patterns, in addition to those that the
// configuration names.
func SkipClasses(c launchjson.Config, patterns ...string) {
	filters := launchjson.Config{}
	maps.Copy(filters, c.Object("stepFilters"))
	filters["skipClasses"] = slices.Concat(filters.List("skipClasses"), patterns)
	c["stepFilters"] = map[string]any(filters)
}

// automaticClassPath reports whether the class path is left to the tools, wholly or by $Auto and the like.
func automaticClassPath(c launchjson.Config) bool {
	return len(c.List("modulePaths")) == 0 && len(c.List("classPaths")) == 0 ||
		len(writtenClassPaths(c)) < len(c.List("classPaths"))
}

func writtenClassPaths(c launchjson.Config) []string {
	paths := slices.DeleteFunc(c.List("classPaths"), func(path string) bool {
		return strings.HasPrefix(path, "$") || strings.HasPrefix(path, "!")
	})
	for i, path := range paths {
		paths[i] = launchjson.Path(c.Text("cwd"), path)
	}
	return paths
}

// classPaths gives the class path, with the usual output folders in place of those that the language server would work out.
func classPaths(c launchjson.Config) []string {
	cwd, paths := c.Text("cwd"), writtenClassPaths(c)
	if !automaticClassPath(c) {
		return paths
	}
	for _, pattern := range []string{
		"target/classes", "target/dependency/*.jar", "build/classes/*/main", "build/resources/main", "bin", "out", "lib/*.jar",
	} {
		found, _ := filepath.Glob(filepath.Join(cwd, filepath.FromSlash(pattern)))
		paths = append(paths, found...)
	}
	return append(paths, cwd)
}
