package dotnet

import (
	"crypto/sha256"
	"os"
	"regexp"
	"slices"
	"strings"
)

// environment holds a digest of each variable's value instead of the value, since some values are secrets.
type environment map[string][sha256.Size]byte

// toolVariable matches the environment variables that the .NET host, MSBuild, NuGet and git read in their own code.
var toolVariable = regexp.MustCompile(`(?i)^(DOTNET_|MSBUILD|NUGET_|GIT_(DIR|WORK_TREE)$|HOME$|USERPROFILE$)`)

// currentEnvironment gives the variables that can affect a build. properties must be sorted, and in lower case.
func currentEnvironment(properties []string) environment {
	env := environment{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		_, read := slices.BinarySearch(properties, strings.ToLower(name))
		if read || toolVariable.MatchString(name) {
			env[name] = sha256.Sum256([]byte(value))
		}
	}
	return env
}

// difference names a variable that is not the same in both, or returns "".
func (e environment) difference(other environment) string {
	for _, side := range []environment{e, other} {
		for name := range side {
			if e[name] != other[name] {
				return name
			}
		}
	}
	return ""
}
