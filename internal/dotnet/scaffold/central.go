package scaffold

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

var versionedReference = regexp.MustCompile(`(<PackageReference\s+Include="([^"]+)"[^>]*?)(\s+)Version=("[^"]*")`)

// SuitCentralVersions mends a project that a template has just made under central package management, where NuGet
// refuses the versions that templates write. A package takes its central version. One that has none keeps the
// template's as an override.
func SuitCentralVersions(file string) error {
	project, err := new(msbuild.Reader).Read(file)
	if err != nil || !strings.EqualFold(project.Value("ManagePackageVersionsCentrally"), "true") {
		return err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	central := project.Includes("PackageVersion")
	return store.Write(file, versionedReference.ReplaceAllFunc(text, func(reference []byte) []byte {
		id := string(versionedReference.FindSubmatch(reference)[2])
		if slices.ContainsFunc(central, func(listed string) bool { return strings.EqualFold(listed, id) }) {
			return versionedReference.ReplaceAll(reference, []byte("${1}"))
		}
		return versionedReference.ReplaceAll(reference, []byte("${1}${3}VersionOverride=${4}"))
	}))
}
