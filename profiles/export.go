package profiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
)

type exportedProfile struct {
	CommandName      string            `json:"commandName"`
	ExecutablePath   string            `json:"executablePath,omitempty"`
	CommandLineArgs  string            `json:"commandLineArgs,omitempty"`
	WorkingDirectory string            `json:"workingDirectory,omitempty"`
	ApplicationURL   string            `json:"applicationUrl,omitempty"`
	LaunchBrowser    bool              `json:"launchBrowser,omitempty"`
	LaunchURL        string            `json:"launchUrl,omitempty"`
	Env              map[string]string `json:"environmentVariables,omitempty"`
}

// Export writes one profile, or all if id is "", as launchSettings JSON. The
// active profile comes first, so that it is dotnet run's default. remarks say
// what launchSettings cannot express.
func (c Catalog) Export(id string) (content []byte, remarks []string, err error) {
	chosen := slices.Clone(c.Profiles)
	if id != "" || (len(chosen) == 0 && c.Fault != nil) {
		profile, err := c.Find(id)
		if err != nil {
			return nil, nil, err
		}
		chosen = []Profile{profile}
	}
	if i := slices.IndexFunc(chosen, func(p Profile) bool { return p.ID == c.Active }); i > 0 {
		chosen = slices.Concat(chosen[i:i+1], chosen[:i], chosen[i+1:])
	}
	oneProject := !slices.ContainsFunc(chosen, func(p Profile) bool { return p.Project != chosen[0].Project })
	if !oneProject {
		remarks = append(remarks, "these profiles start different projects, and a launchSettings.json belongs to one")
	}
	var members []string
	taken := map[string]bool{}
	for _, profile := range chosen {
		name := profile.ID
		if oneProject {
			name = strings.TrimPrefix(name, projectName(profile.Project)+"/")
		}
		name = freeID(name, taken)
		taken[name] = true
		members = append(members, plainJSON(name)+":"+plainJSON(c.exported(profile)))
		remarks = append(remarks, exportRemarks(profile)...)
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, []byte(`{"profiles":{`+strings.Join(members, ",")+"}}\n"), "", "  ")
	return indented.Bytes(), remarks, err
}

// plainJSON encodes strings and structs of them, leaving & < > readable.
func plainJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.String()
}

func (c Catalog) exported(p Profile) exportedProfile {
	command, dir := "Project", p.WorkingDirectory
	if p.Executable != "" {
		command = "Executable"
	}
	if dir != "" && !anchored(dir) {
		dir = relativeTo(filepath.Dir(msbuild.Join(c.dir, cmp.Or(p.Project, "project"))), msbuild.Join(c.dir, dir))
	}
	return exportedProfile{
		command, p.Executable, JoinArgs(p.ProgramArgs), dir, string(p.ApplicationURLs), p.LaunchBrowser, p.LaunchURL, p.Env,
	}
}

func exportRemarks(p Profile) []string {
	var remarks []string
	remark := func(format string, args ...any) {
		remarks = append(remarks, fmt.Sprintf("profile %q: ", p.ID)+fmt.Sprintf(format, args...))
	}
	if p.Configuration != DefaultConfiguration {
		remark("launchSettings has no configuration; give dotnet run -c %s", p.Configuration)
	}
	if p.Framework != "" {
		remark("launchSettings has no framework; give dotnet run -f %s", p.Framework)
	}
	if names := p.properties(); len(names) > 0 {
		remark("Visual Studio expands $(%s), but dotnet run does not", names[0])
	}
	return remarks
}
