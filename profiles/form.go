package profiles

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Form is a profile as text, for editing.
type Form struct {
	ID, Project, Configuration, Framework, Executable string
	Args, WorkingDirectory, URLs, LaunchURL           string
	// Env has a NAME=value on each line. A value that a line cannot hold is in quotes.
	Env           string
	LaunchBrowser bool
}

// Form gives the profile as text.
func (p Profile) Form() Form {
	return Form{
		p.ID, p.Project, p.Configuration, p.Framework, p.Executable,
		strings.NewReplacer("\r", "␍", "\n", "␊").Replace(JoinArgs(p.ProgramArgs)), p.WorkingDirectory,
		string(p.ApplicationURLs), p.LaunchURL,
		strings.Join(EnvLines(p.Env), "\n"), p.LaunchBrowser,
	}
}

// EnvLines writes variables as NAME=value, in order, each on one line.
func EnvLines(env map[string]string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value := env[name]
		if strings.ContainsAny(value, "\r\n") || strings.HasPrefix(value, `"`) {
			value = strconv.Quote(value)
		}
		lines = append(lines, name+"="+value)
	}
	return lines
}

// Edited returns the profile with what the form says.
func (p Profile) Edited(form Form) (Profile, error) {
	trim := strings.TrimSpace
	if form.Args != p.Form().Args {
		p.ProgramArgs = SplitArgs(strings.NewReplacer("␍", "\r", "␊", "\n").Replace(form.Args))
	}
	if trim(form.ID) != trim(p.ID) {
		p.ID = trim(form.ID)
		p.Name = strings.TrimPrefix(p.ID, projectName(form.Project)+"/")
	}
	p.Project, p.Configuration, p.Framework, p.Executable = trim(form.Project), trim(form.Configuration), trim(form.Framework), trim(form.Executable)
	p.WorkingDirectory, p.ApplicationURLs = trim(form.WorkingDirectory), URLs(form.URLs)
	p.LaunchURL, p.LaunchBrowser, p.Env = trim(form.LaunchURL), form.LaunchBrowser, map[string]string{}
	for i, line := range strings.Split(form.Env, "\n") {
		name, value, assigns := strings.Cut(strings.TrimSuffix(line, "\r"), "=")
		if trim(line) == "" {
			continue
		}
		if !assigns || trim(name) == "" {
			return p, fail(CodeInvalid, "line %d of the environment must read NAME=value", i+1)
		}
		if unquoted, err := strconv.Unquote(value); err == nil && strings.HasPrefix(value, `"`) {
			value = unquoted
		}
		p.Env[trim(name)] = value
	}
	return p.complete(), p.validate()
}
