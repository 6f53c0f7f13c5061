package system

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

const urlsVariable = "ASPNETCORE_URLS"

// applyLaunchSettings merges in the launchSettings profile. The configuration's own values win.
func (l *Launch) applyLaunchSettings(folder string) {
	c := l.Config
	name, framework := c.Text("launchSettingsProfile"), ""
	for part := range strings.SplitSeq(c.Text("launchConfigurationId"), ";") {
		if value, ok := strings.CutPrefix(part, "TargetFramework="); ok {
			framework = value
		} else {
			name = cmp.Or(part, name)
		}
	}
	project, file := launchjson.Path(folder, c.Text("projectPath")), filepath.Join(c.Text("cwd"), "Properties",
		"launchSettings.json")
	if c.Remote() {
		if c.Text("launchSettingsFilePath") == "" { // a remote program's cwd is not on this machine
			return
		}
		project = ""
	}
	if project != "" && exists(project) {
		file = cmp.Or(workspace.Describe(project).LaunchSettings, file)
	}
	file = cmp.Or(launchjson.Path(folder, c.Text("launchSettingsFilePath")), file)
	var profile profiles.Profile
	if _, named := c["launchSettingsProfile"]; !named || name != "" { // null or "" asks for none
		profile = l.chooseProfile(file, project, name)
	}
	if project != "" && c.Text("program") == "" {
		if !l.OwnCwd {
			c["cwd"] = filepath.Dir(project)
		} else {
			profile.WorkingDirectory = c.Text("cwd")
		}
		profile.ID, profile.Project, profile.Framework, profile.LaunchBrowser = c.Text("name"), project, framework, false
		l.Profile = &profile
	}
	l.inherit(profile)
}

func (l *Launch) chooseProfile(file, project, name string) profiles.Profile {
	l.Files = append(l.Files, file)
	profile, err := profiles.FromLaunchSettings(file, project, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && name != "":
		l.Notes = append(l.Notes, "Its launch profile, "+name+", is not used, since "+file+" does not exist.")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		l.problems = append(l.problems, problemf(CodeInvalid, "%v", err))
	}
	return profile
}

// inherit takes from a profile the values that the configuration does not set.
func (l *Launch) inherit(profile profiles.Profile) {
	c := l.Config
	l.profileName = profile.Name
	own, _ := c["args"].([]string)
	if l.Profile != nil { // the profile's values may hold MSBuild's properties, which Built fills in
		l.Profile.Env = maps.Clone(profile.Env)
		maps.DeleteFunc(l.Profile.Env, func(name, _ string) bool { _, set := c.Object("env")[name]; return set })
		if len(own) > 0 {
			l.Profile.ProgramArgs = own
		}
	}
	if len(own) == 0 {
		c["args"] = append([]string{}, profile.ProgramArgs...)
	}
	_, ownURLs := c.Object("env")[urlsVariable]
	for name, value := range profile.Env {
		c.DefaultEnv(name, value)
	}
	if profile.ApplicationURLs != "" {
		c.DefaultEnv(urlsVariable, string(profile.ApplicationURLs))
	}
	if !ownURLs && !c.Remote() {
		l.URLs = profiles.URLs(c.Env()[urlsVariable]).List()
	} else if l.Profile != nil {
		l.Profile.ApplicationURLs = ""
	}
}

// ForProfile is the launch of one of the solution's profiles, whose folder is dir.
func ForProfile(profile profiles.Profile, dir string) *Launch {
	profile.Project = launchjson.Path(dir, profile.Project)
	cwd := dir
	if profile.Project != "" {
		cwd = filepath.Dir(profile.Project)
	}
	if written := launchjson.Path(dir, profile.WorkingDirectory); exists(written) {
		cwd = written
	}
	l := &Launch{
		Config: launchjson.Config{"name": profile.ID, "type": "dotnet", "request": "launch", "cwd": cwd}, Profile: &profile,
	}
	l.inherit(profile)
	return l
}

// Built turns the launch of a project into that of the program that the plan starts.
func (l *Launch) Built(plan *profiles.Plan) { ApplyPlan(l.Config, plan, l.Profile.Env) }

// ApplyPlan makes a configuration start a plan's process. The configuration's own environment variables override the
// plan's, except for those that are named in outranking.
func ApplyPlan(c launchjson.Config, plan *profiles.Plan, outranking map[string]string) {
	c["type"], c["program"], c["args"], c["cwd"] = launchjson.DotNet, plan.Program, append([]string{}, plan.Args...), plan.Dir
	for name, value := range plan.Env {
		if _, outranks := outranking[name]; outranks {
			c.SetEnv(name, value)
		} else {
			c.DefaultEnv(name, value)
		}
	}
	if plan.Hosted() {
		c["projectAssembly"] = plan.Assembly
	}
}
