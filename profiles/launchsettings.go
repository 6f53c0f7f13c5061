package profiles

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// Skipped is a launch profile that cannot run here.
type Skipped struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// launchSettings is what one launchSettings.json holds. The profiles have Names
// but no ids yet.
type launchSettings struct {
	profiles []Profile
	first    string // the profile that dotnet run would take
	skipped  []Skipped
	problems []store.Problem
	faulty   []string // the names of the profiles behind the problems
}

// owner is the project that a launchSettings file belongs to.
type owner struct {
	project  string // relative to the solution's folder
	runnable bool
}

func parseLaunchSettings(file string, text []byte, project owner) (launchSettings, error) {
	var read launchSettings
	root, err := keyed.ParseJSON(file, text)
	if err != nil {
		return read, err
	}
	all := root.Get("profiles")
	if root.Kind != keyed.Object {
		return read, &store.Problem{
			File: file, Line: root.Line, Message: fmt.Sprintf(`must hold an object with "profiles", not %s`, root.Kind),
		}
	}
	if !all.Absent() && all.Kind != keyed.Object {
		return read, &store.Problem{
			File: file, Line: all.Line, Message: fmt.Sprintf(`"profiles" must be an object, not %s`, all.Kind),
		}
	}
	last := map[string]int{}
	for i, value := range all.Items {
		last[value.Key] = i
	}
	for i, value := range all.Items {
		if later := last[value.Key]; later != i {
			read.skipped = append(read.skipped,
				Skipped{value.Key, file, fmt.Sprintf("the profile on line %d has the same name", all.Items[later].Line)})
			continue
		}
		read.take(fieldsOf(file, value), root.Get("iisSettings").Get("iisExpress"), project)
	}
	return read, nil
}

func (s *launchSettings) take(f *fields, iisExpress keyed.Value, project owner) {
	command := f.word("commandName")
	profile := Profile{
		Name: f.profile.Key, Source: f.file, Project: project.project,
		ProgramArgs: f.args("commandLineArgs"), Env: f.env("environmentVariables"),
		WorkingDirectory: rebase(path.Dir(project.project), f.word("workingDirectory")),
		ApplicationURLs:  f.urls("applicationUrl"), LaunchBrowser: f.flag("launchBrowser"), LaunchURL: f.word("launchUrl"),
	}
	switch strings.ToLower(command) {
	case "executable":
		profile.Executable = f.word("executablePath")
	case "iisexpress":
		profile.ApplicationURLs = cmp.Or(profile.ApplicationURLs, kestrelURLs(iisExpress))
		profile.Note = "This IIS Express profile runs on Kestrel, with its URLs and environment."
	}
	if slices.ContainsFunc(profile.ProgramArgs, func(arg string) bool { return strings.Contains(arg, "\n") }) {
		profile.Note = strings.TrimSpace(profile.Note +
			" Line breaks in commandLineArgs do not separate arguments, as in dotnet run.")
	}
	if f.profile.Get("remoteDebugEnabled").Text == "true" {
		profile.Note = strings.TrimSpace(profile.Note +
			" remoteDebugEnabled is Visual Studio's: the program runs on this machine, as in dotnet run.")
	}
	if f.profile.Get("externalUrlConfiguration").Text == "true" && profile.ApplicationURLs != "" {
		profile.Note = strings.TrimSpace(profile.Note +
			" externalUrlConfiguration is Visual Studio's: applicationUrl applies, as in dotnet run.")
	}
	reason := obstacle(command, profile, project)
	if f.fault != nil {
		reason = f.fault.Message
		s.problems, s.faulty = append(s.problems, *f.fault), append(s.faulty, profile.Name)
	}
	if reason != "" {
		s.skipped = append(s.skipped, Skipped{profile.Name, f.file, reason})
		return
	}
	if s.first == "" && strings.EqualFold(command, "Project") {
		s.first = profile.Name
	}
	s.profiles = append(s.profiles, profile.complete())
}

// needs says which tool each of the other values of commandName depends on.
var needs = map[string]string{
	"docker":               "Visual Studio's container tools",
	"dockercompose":        "Visual Studio's container tools",
	"sdkcontainer":         "Visual Studio's container tools",
	"wsl2":                 "Visual Studio and WSL",
	"iis":                  "a site in full IIS",
	"msixpackage":          "deployment as a Windows package",
	"debugroslyncomponent": "Visual Studio's compiler host",
}

var drivePath = regexp.MustCompile(`^[A-Za-z]:[\\/]`)

// obstacle says why a profile cannot run, or returns "".
func obstacle(command string, profile Profile, project owner) string {
	switch kind := strings.ToLower(command); {
	case profile.Name == "":
		return "it has no name"
	case kind == "":
		return "it has no commandName"
	case kind == "executable" && profile.Executable == "":
		return "an Executable profile needs an executablePath"
	case kind == "executable" && drivePath.MatchString(profile.Executable) && runtime.GOOS != "windows":
		return "its executablePath, " + profile.Executable + ", is a Windows path"
	case kind == "executable":
		return ""
	case needs[kind] != "":
		return fmt.Sprintf("commandName %s needs %s", command, needs[kind])
	case kind != "project" && kind != "iisexpress":
		return fmt.Sprintf("commandName %s is not one of Project, Executable and IISExpress", command)
	case !project.runnable:
		return project.project + " is a library, so it builds no program to run"
	}
	return ""
}

// kestrelURLs gives the addresses at which IIS Express would listen.
func kestrelURLs(iisExpress keyed.Value) URLs {
	written := strings.TrimSpace(iisExpress.Get("applicationUrl").Text)
	address, err := url.Parse(written)
	if err != nil || address.Host == "" {
		return URLs(written)
	}
	if len(address.Path) > 1 { // Kestrel refuses an address with a path
		written = address.Scheme + "://" + address.Host
	}
	number, _ := strconv.ParseFloat(strings.TrimSpace(iisExpress.Get("sslPort").Text), 64)
	if port := strconv.Itoa(int(number)); number >= 1 && port != address.Port() {
		written += ";https://" + net.JoinHostPort(address.Hostname(), port)
	}
	return URLs(written)
}

// anchored reports whether a path starts from a root, a property or a variable.
func anchored(written string) bool {
	return strings.HasPrefix(written, "$(") || strings.HasPrefix(written, "%") ||
		strings.HasPrefix(written, "/") || strings.HasPrefix(written, `\`) || drivePath.MatchString(written)
}

// rebase makes a path that starts from a project's folder start from the solution's.
func rebase(projectDir, written string) string {
	if written == "" || anchored(written) {
		return written
	}
	return path.Join(projectDir, strings.ReplaceAll(written, `\`, "/"))
}

// FromLaunchSettings reads one profile of a launchSettings file for a project,
// whose path is absolute. With no name it is the one that dotnet run takes, if any.
func FromLaunchSettings(file, project, name string) (Profile, error) {
	text, err := store.ReadText(file)
	if err != nil {
		return Profile{}, err
	}
	read, err := parseLaunchSettings(file, text, owner{filepath.ToSlash(project), true})
	name = cmp.Or(name, read.first)
	if err != nil || name == "" {
		return Profile{}, err
	}
	catalog := Catalog{Profiles: read.profiles, Skipped: read.skipped}
	for i := range catalog.Profiles {
		catalog.Profiles[i].ID = catalog.Profiles[i].Name
	}
	profile, err := catalog.Find(name)
	if err != nil {
		return profile, fmt.Errorf("%s: %w", file, err)
	}
	return profile, nil
}
