package profiles

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// maxNamed is how many ids an error message lists.
const maxNamed = 12

// Catalog is a solution's launch profiles at one moment. The paths of its
// Skipped and Problems are absolute.
type Catalog struct {
	Active   string          `json:"active"`
	Profiles []Profile       `json:"profiles"`
	Skipped  []Skipped       `json:"skipped"`
	Problems []store.Problem `json:"problems"`

	// File is the path of launch-profiles.toml, and Stored says whether that file exists.
	File   string `json:"-"`
	Stored bool   `json:"-"`
	// Importable counts the launchSettings profiles that the file neither has nor follows.
	Importable int `json:"-"`
	// Fault is the first thing that keeps some profile from being read.
	Fault *store.Problem `json:"-"`

	dir    string // the solution's folder
	faults []fault
	// otherSolutions are those that could be opened in place of this one, as output shows them.
	otherSolutions []string
}

// Find returns the profile with this id, which may be in any letter case, or the active one if id is "". The path of
// a file-based app names that app's first profile. No other profile is ever given in place of the one asked for.
func (c Catalog) Find(id string) (Profile, error) {
	code, what := CodeNotFound, "there is no launch profile %q"
	if id == "" {
		id, code, what = c.Active, CodeActiveMissing, "the active launch profile, %q, does not exist"
	}
	if profile, ok := lookUp(c.Profiles, id); ok {
		return profile, nil
	}
	if workspace.IsFileApp(id) {
		isOfApp := func(p Profile) bool { return msbuild.Join(c.dir, p.Project) == msbuild.Join(c.dir, id) }
		if i := slices.IndexFunc(c.Profiles, isOfApp); i >= 0 {
			return c.Profiles[i], nil
		}
	}
	message := fmt.Sprintf(what, id)
	if id == "" {
		message = "no launch profile is active"
	}
	for _, fault := range c.faults {
		if strings.EqualFold(fault.id, id) {
			return Profile{}, fail(CodeUnresolved, "%w", fault.Problem)
		}
	}
	for _, skipped := range c.Skipped {
		if strings.EqualFold(skipped.Name, id) || strings.HasSuffix(strings.ToLower(id), "/"+strings.ToLower(skipped.Name)) {
			return Profile{}, fail(code, "launch profile %q cannot run: %s", id, skipped.Reason)
		}
	}
	if c.Fault != nil {
		return Profile{}, fail(code, "%s: %w", message, c.Fault)
	}
	return Profile{}, fail(code, "%s; %s", message, c.choices())
}

func lookUp(profiles []Profile, id string) (Profile, bool) {
	var alike []Profile
	for _, profile := range profiles {
		if profile.ID == id {
			return profile, true
		}
		if strings.EqualFold(profile.ID, id) {
			alike = append(alike, profile)
		}
	}
	if len(alike) != 1 {
		return Profile{}, false
	}
	return alike[0], true
}

func (c Catalog) choices() string {
	switch {
	case len(c.Profiles) == 0 && c.Stored:
		return "add one, or run `flightdeck profiles import`"
	case len(c.Profiles) == 0 && len(c.otherSolutions) > 0:
		return "no project of this solution builds a program; open another with -w: " +
			strings.Join(c.otherSolutions[:min(len(c.otherSolutions), maxNamed)], ", ")
	case len(c.Profiles) == 0:
		return "no project here builds a program"
	}
	var ids []string
	for _, profile := range c.Profiles[:min(len(c.Profiles), maxNamed)] {
		ids = append(ids, fmt.Sprintf("%q", profile.ID))
	}
	if more := len(c.Profiles) - len(ids); more > 0 {
		ids = append(ids, fmt.Sprintf("and %d more", more))
	}
	return "choose one of " + strings.Join(ids, ", ")
}

// Relative gives a path as a profile names it.
func (c Catalog) Relative(path string) string { return relativeTo(c.dir, path) }

// Shown returns the catalog as output shows it. Its paths are relative to the workspace's folder, and none of its lists is nil.
func (c Catalog) Shown(root string) Catalog {
	c.Profiles = append([]Profile{}, c.Profiles...)
	c.Skipped, c.Problems = append([]Skipped{}, c.Skipped...), append([]store.Problem{}, c.Problems...)
	for i := range c.Skipped {
		c.Skipped[i].File = store.Display(root, c.Skipped[i].File)
	}
	for i := range c.Problems {
		c.Problems[i].File = store.Display(root, c.Problems[i].File)
	}
	for i := range c.Profiles {
		for _, path := range []*string{&c.Profiles[i].Project, &c.Profiles[i].WorkingDirectory} {
			if *path != "" && !anchored(*path) && c.dir != root {
				*path = relativeTo(root, filepath.Join(c.dir, *path))
			}
			*path = store.Display(root, *path)
		}
	}
	return c
}

// keep copies from the previous catalog the profiles that cannot be read now. lost picks those profiles out.
func (c *Catalog) keep(previous Catalog, lost func(Profile) bool) {
	for _, profile := range previous.Profiles {
		if lost(profile) && !slices.ContainsFunc(c.Profiles, func(p Profile) bool { return p.ID == profile.ID }) {
			c.Profiles = append(c.Profiles, profile)
			if profile.ID == previous.Active && (!c.Stored || c.Active == "") {
				c.Active = profile.ID
			}
		}
	}
}
