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
	d.broken = err != nil && !d.absent
	if d.broken {
		d.problems = append(d.problems, *store.AsProblem(file, err))
	}
	// A project with broken launchSettings gets no default profile, because that would run it without its settings.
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

// assignIDs names the profiles. Projects are named as if there were no file-based apps, so that adding a script to a
// repository changes no id.
func (all discovery) assignIDs() {
	running := slices.DeleteFunc(slices.Clone(all), func(d *discovered) bool { return !d.runs() })
	projects := slices.DeleteFunc(slices.Clone(running), func(d *discovered) bool { return d.FileBased() })
	taken := map[string]bool{}
	for _, d := range projects {
		d.assignIDs(projects, nil)
		for _, profile := range d.profiles {
			taken[strings.ToLower(profile.ID)] = true
		}
	}
	for _, d := range running {
		if d.FileBased() {
			d.assignIDs(running, taken)
		}
	}
}

// assignIDs names one project's profiles so that they differ from those of its peers, which include the project, and
// from the ids that are taken.
func (d *discovered) assignIDs(peers discovery, taken map[string]bool) {
	prefix := projectName(d.relative)
	isNamesake := func(peer *discovered) bool { return peer != d && strings.EqualFold(projectName(peer.relative), prefix) }
	if taken[strings.ToLower(prefix)] || slices.ContainsFunc(peers, isNamesake) {
		prefix = d.relative
	}
	for i, profile := range d.profiles {
		switch {
		case profile.Name == "":
			d.profiles[i].ID = prefix
		case len(peers) == 1:
			d.profiles[i].ID = profile.Name
		default:
			d.profiles[i].ID = prefix + "/" + profile.Name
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

// defaultID gives the profile that is active until the person chooses one. That is the profile of the file-based app that
// was opened, or else an app host's, or else what the solution's .slnLaunch starts first, or else the default profile of
// the likeliest project.
// Code that runs in a browser cannot be debugged, so such a project is taken only if there is no other.
func (all discovery) defaultID(solution *workspace.Solution) string {
	candidates := slices.DeleteFunc(slices.Clone(all), func(d *discovered) bool { return len(d.profiles) == 0 })
	if i := slices.IndexFunc(candidates, func(d *discovered) bool { return d.File == solution.App }); i >= 0 {
		return candidates[i].idOf("")
	}
	if i := slices.IndexFunc(candidates, func(d *discovered) bool { return d.AppHost }); i >= 0 {
		return candidates[i].idOf("")
	}
	for _, start := range solution.Starts {
		for _, inBrowser := range []bool{false, true} {
			for _, target := range start.Targets {
				i := slices.IndexFunc(candidates, func(d *discovered) bool { return d.File == target.Project })
				if i >= 0 && candidates[i].InBrowser == inBrowser {
					return candidates[i].idOf(target.Profile)
				}
			}
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	likeliest := slices.MinFunc(candidates, func(a, b *discovered) int { return cmp.Compare(a.rank(), b.rank()) })
	if likeliest.InBrowser {
		likeliest = candidates.serverOf(likeliest)
	}
	return likeliest.idOf("")
}

// serverOf finds the program that serves a browser client: the web project that refers to the client, or else another
// web project. A client that has neither is its own server.
func (all discovery) serverOf(client *discovered) *discovered {
	servers := slices.DeleteFunc(slices.Clone(all), func(d *discovered) bool {
		return d.InBrowser || d.Kind != workspace.KindWeb || d.FileBased()
	})
	if len(servers) == 0 {
		return client
	}
	host := slices.IndexFunc(servers, func(d *discovered) bool { return slices.Contains(d.References, client.File) })
	return servers[max(host, 0)]
}

// rank is lowest for the projects that someone most likely wants to start.
func (d *discovered) rank() int {
	switch {
	case d.Kind == workspace.KindTest:
		return 4
	case d.FileBased() && d.first != "":
		return 2
	case d.FileBased():
		return 3
	case d.first != "":
		return 0
	case d.Runnable:
		return 1
	}
	return 4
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

// skippedBySolution lists the entries that the solution offers to start, but that cannot be started.
func skippedBySolution(solution *workspace.Solution) []Skipped {
	var skipped []Skipped
	for _, project := range solution.Projects {
		if !workspace.IsProject(project.File) && !project.FileBased() {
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
