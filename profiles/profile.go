// Package profiles keeps a solution's launch profiles: it reads and changes
// launch-profiles.toml, discovers and follows launchSettings.json, and turns a
// profile into the exact process to start.
package profiles

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DefaultConfiguration is what a profile builds unless it names another.
const DefaultConfiguration = "Debug"

// Profile is one way to start a program. Its relative paths use forward slashes
// and start from the solution's folder.
type Profile struct {
	ID               string            `json:"id"`
	Project          string            `json:"project"`
	Configuration    string            `json:"configuration"`
	ProgramArgs      []string          `json:"program_args"`
	WorkingDirectory string            `json:"working_directory"`
	Env              map[string]string `json:"env"`
	ApplicationURLs  URLs              `json:"application_urls"`
	LaunchBrowser    bool              `json:"launch_browser"`
	LaunchURL        string            `json:"launch_url"`
	// Framework chooses among a project's target frameworks.
	Framework string `json:"framework,omitempty"`
	// Executable, if set, is started in place of what the project builds.
	Executable string `json:"executable,omitempty"`
	// Note says how the profile differs from what its launchSettings profile asked for.
	Note string `json:"note,omitempty"`

	// Name is what DOTNET_LAUNCH_PROFILE is set to, if anything.
	Name string `json:"-"`
	// Line is the profile's line in launch-profiles.toml, or 0.
	Line int `json:"-"`
	// Source is the launchSettings file that it follows, if any.
	Source string `json:"-"`
	// SourceFault, if set, says where and why its launchSettings cannot be read now. The profile then holds the values
	// that were last read.
	SourceFault string `json:"-"`
}

// URLs is a list separated by semicolons. It is kept as written, because that is
// how dotnet run passes it on.
type URLs string

// List gives the separate URLs.
func (u URLs) List() []string {
	list := []string{}
	for url := range strings.SplitSeq(string(u), ";") {
		url = strings.TrimSpace(url)
		if url != "" {
			list = append(list, url)
		}
	}
	return list
}

// MarshalJSON writes the list.
func (u URLs) MarshalJSON() ([]byte, error) { return json.Marshal(u.List()) }

// UnmarshalJSON reads the list.
func (u *URLs) UnmarshalJSON(data []byte) error {
	var list []string
	err := json.Unmarshal(data, &list)
	*u = URLs(strings.Join(list, ";"))
	return err
}

// complete fills in the defaults, so that equal profiles compare equal.
func (p Profile) complete() Profile {
	p.Configuration = cmp.Or(p.Configuration, DefaultConfiguration)
	p.Project = strings.ReplaceAll(p.Project, `\`, "/")
	if p.ProgramArgs == nil {
		p.ProgramArgs = []string{}
	}
	if p.Env == nil {
		p.Env = map[string]string{}
	}
	return p
}

// Summary gives, on one line, the values that best distinguish a profile from others.
func (p Profile) Summary() string {
	return strings.Join(strings.Fields(p.Executable+" "+JoinArgs(p.ProgramArgs)+" "+
		strings.Join(p.ApplicationURLs.List(), " ")), " ")
}

// Same reports whether two profiles start the same process, whatever their ids.
func (p Profile) Same(other Profile) bool {
	return slices.Equal(p.complete().lines(), other.complete().lines())
}

// withChanges returns p with every change that was made from base to changed. Each key and each environment variable is
// merged separately.
func (p Profile) withChanges(base, changed Profile) Profile {
	carry(&p.Project, base.Project, changed.Project)
	carry(&p.Configuration, base.Configuration, changed.Configuration)
	carry(&p.Framework, base.Framework, changed.Framework)
	carry(&p.Executable, base.Executable, changed.Executable)
	carry(&p.WorkingDirectory, base.WorkingDirectory, changed.WorkingDirectory)
	carry(&p.ApplicationURLs, base.ApplicationURLs, changed.ApplicationURLs)
	carry(&p.LaunchBrowser, base.LaunchBrowser, changed.LaunchBrowser)
	carry(&p.LaunchURL, base.LaunchURL, changed.LaunchURL)
	if !slices.Equal(base.ProgramArgs, changed.ProgramArgs) {
		p.ProgramArgs = changed.ProgramArgs
	}
	p.Env = maps.Clone(p.complete().Env)
	for name := range base.Env {
		if _, kept := changed.Env[name]; !kept {
			delete(p.Env, name)
		}
	}
	for name, value := range changed.Env {
		if old, had := base.Env[name]; !had || old != value {
			p.Env[name] = value
		}
	}
	return p
}

func carry[T comparable](field *T, base, changed T) {
	if base != changed {
		*field = changed
	}
}

// The codes of this package's errors.
const (
	CodeNotFound      = "profile_not_found"
	CodeActiveMissing = "active_profile_missing"
	CodeUnresolved    = "profile_target_unresolved"
	CodeInvalid       = "invalid_profile"
	CodePortInUse     = "port_in_use"
)

type codedError struct {
	code string
	error
}

func (e codedError) ErrorCode() string { return e.code }
func (e codedError) Unwrap() error     { return e.error }

// IsNotFound reports whether an error says that no profile of the name can run.
func IsNotFound(err error) bool {
	coded, ok := errors.AsType[codedError](err)
	return ok && coded.code == CodeNotFound
}

func fail(code, format string, args ...any) error {
	return codedError{code, fmt.Errorf(format, args...)}
}
