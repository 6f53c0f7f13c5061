package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// discovered is what one project offers.
type discovered struct {
	workspace.Project
	launchSettings
	relative string // the project file, from the solution's folder
	absent   bool   // it has no launchSettings
	broken   bool   // its launchSettings cannot be read
}

// discovery is what a solution's projects offer, in the solution's order.
type discovery []*discovered

func discover(solution *workspace.Solution) discovery {
	var all discovery
	for _, project := range solution.Available() {
		if !project.Referenced {
			all = append(all, offerOf(solution, project, project.LaunchSettings))
		}
	}
	all.assignIDs()
	return all
}

func offerOf(solution *workspace.Solution, project workspace.Project, file string) *discovered {
	d := &discovered{Project: project, relative: relativeTo(solution.Dir, project.File)}
	text, err := store.ReadText(file)
	if err == nil {
		d.launchSettings, err = parseLaunchSettings(file, text, owner{d.relative, project.Runnable})
	}
	d.absent = errors.Is(err, fs.ErrNotExist)
	if d.broken = err != nil && !d.absent; d.broken {
		d.problems = append(d.problems, *store.AsProblem(file, err))
	}
	// A project whose settings are at fault gets no stand-in, which would run it without them.
	if project.Runnable && len(d.profiles) == 0 && len(d.problems) == 0 {
		d.profiles = []Profile{Profile{Project: d.relative}.complete()}
	}
	return d
}

func relativeTo(dir, file string) string {
	if relative, err := filepath.Rel(dir, file); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(file)
}

func (d *discovered) runs() bool { return d.Runnable || len(d.profiles) > 0 }

func projectName(project string) string {
	return strings.TrimSuffix(path.Base(project), path.Ext(project))
}

func (all discovery) assignIDs() {
	namesakes, running := map[string]int{}, 0
	for _, d := range all {
		if d.runs() {
			namesakes[strings.ToLower(projectName(d.relative))]++
			running++
		}
	}
	for _, d := range all {
		prefix := projectName(d.relative)
		if namesakes[strings.ToLower(prefix)] > 1 {
			prefix = d.relative
		}
		for i, profile := range d.profiles {
			switch {
			case profile.Name == "":
				d.profiles[i].ID = prefix
			case running == 1:
				d.profiles[i].ID = profile.Name
			default:
				d.profiles[i].ID = prefix + "/" + profile.Name
			}
		}
	}
}

func (all discovery) profiles() []Profile {
	var profiles []Profile
	for _, d := range all {
		profiles = append(profiles, d.profiles...)
	}
	return profiles
}

// named finds a profile by its launchSettings name.
func (d *discovered) named(name string) (Profile, bool) {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if i := slices.IndexFunc(d.profiles, func(p Profile) bool { return equal(p.Name, name) }); i >= 0 {
			return d.profiles[i], true
		}
	}
	return Profile{}, false
}

// defaultID is the profile that is active until the user chooses: what the
// solution's .slnLaunch starts first, else the first Project profile.
func (all discovery) defaultID(solution *workspace.Solution) string {
	for _, start := range solution.Starts {
		for _, target := range start.Targets {
			if i := slices.IndexFunc(all, func(d *discovered) bool { return d.File == target.Project && len(d.profiles) > 0 }); i >= 0 {
				return all[i].idOf(target.Profile)
			}
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(d *discovered) bool { return len(d.profiles) == 0 })
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b *discovered) int { return cmp.Compare(a.rank(), b.rank()) }).idOf("")
}

// rank puts first the projects that someone most likely wants to start.
func (d *discovered) rank() int {
	return slices.Index([]bool{d.Kind != workspace.KindTest && d.first != "", d.Kind != workspace.KindTest && d.Runnable, true}, true)
}

// idOf is the id of the profile with this name, or else of the project's default.
func (d *discovered) idOf(name string) string {
	for _, name := range []string{name, d.first} {
		if profile, ok := d.named(name); ok {
			return profile.ID
		}
	}
	return d.profiles[0].ID
}

// skippedBySolution lists what the solution offers to start, and cannot be.
func skippedBySolution(solution *workspace.Solution) []Skipped {
	var skipped []Skipped
	for _, project := range solution.Projects {
		if !workspace.IsProject(project.File) {
			skipped = append(skipped, Skipped{project.Name, project.File, project.Unavailable})
		}
	}
	for _, start := range solution.Starts {
		if len(start.Targets) > 1 {
			reason := fmt.Sprintf("it starts %d projects together, and a launch profile starts one", len(start.Targets))
			skipped = append(skipped, Skipped{start.Name, start.File, reason})
		}
	}
	return skipped
}
