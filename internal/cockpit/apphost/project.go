package apphost

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/aspire"
	"flightdeck/profiles"
)

// ownProject finds the project of a request. It must be one that the solution has or refers to, or lie in the workspace.
func (s *system) ownProject(file string) (workspace.Project, error) {
	resolved := store.Resolve(file)
	for _, project := range s.solution.Get().Projects {
		if store.Resolve(project.File) == resolved {
			return project, nil
		}
	}
	_, err := os.Stat(resolved)
	if err != nil || !store.Within(store.Resolve(s.host.Root), resolved) || !workspace.IsProject(file) && !workspace.IsFileApp(file) {
		return workspace.Project{}, fmt.Errorf("%s: %w", s.host.Rel(file), aspire.ErrForeign)
	}
	return workspace.Describe(file), nil
}

// profileFor gives the launch profile that the protocol asks for. Where the project has none of that name, none applies.
func (s *system) profileFor(project workspace.Project, request aspire.Request) (profile profiles.Profile, err error) {
	if name := cmp.Or(request.Profile, s.profile); name != "" && !request.NoProfile && project.LaunchSettings != "" {
		profile, err = profiles.FromLaunchSettings(project.LaunchSettings, project.File, name)
	}
	if errors.Is(err, fs.ErrNotExist) || profiles.IsNotFound(err) {
		profile, err = profiles.Profile{}, nil
	}
	profile.ID, profile.Project, profile.LaunchBrowser = "", project.File, false
	profile.Configuration = cmp.Or(request.Configuration, s.configuration)
	return profile, err
}

// projectEnv leaves out of a request's variables those by which Flightdeck follows the host itself.
func projectEnv(request aspire.Request) map[string]string {
	const portsVariable = "DOTNET_DiagnosticPorts"
	env := maps.Clone(request.Env)
	maps.DeleteFunc(env, func(name, _ string) bool { return proc.IsMark(name) })
	ports := slices.DeleteFunc(strings.Split(env[portsVariable], ";"), func(port string) bool {
		return strings.Contains(port, "flightdeck-port-")
	})
	env[portsVariable] = strings.Join(ports, ";")
	if env[portsVariable] == "" {
		delete(env, portsVariable)
	}
	return env
}
