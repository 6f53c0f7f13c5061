package packagesview

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/nuget"
	"flightdeck/ui"
)

// row is a heading, a package of the solution, or a package in a feed.
type row struct {
	heading string
	used    nuget.Package
	found   nuget.Found
}

func (r row) same(other row) bool {
	return r.heading == other.heading && r.found.ID == other.found.ID && r.used.ID == other.used.ID &&
		r.used.Resolved == other.used.Resolved && r.used.Requested == other.used.Requested
}

// rowsOf lists the solution's packages that match the typed words, the vulnerable ones first, and then those in the feeds.
func rowsOf(used []nuget.Package, words string, found []nuget.Found) (rows []row) {
	var vulnerable, sound, others []row
	for _, p := range used {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(p.ID), word) }
		switch {
		case slices.ContainsFunc(strings.Fields(strings.ToLower(words)), lacks):
		case p.Severity() != "":
			vulnerable = append(vulnerable, row{used: p})
		default:
			sound = append(sound, row{used: p})
		}
	}
	matching := slices.Concat(vulnerable, sound)
	for _, p := range found {
		if !slices.ContainsFunc(matching, func(r row) bool { return strings.EqualFold(r.used.ID, p.ID) }) {
			others = append(others, row{found: p})
		}
	}
	add := func(heading string, group []row) {
		if len(group) > 0 {
			rows = append(append(rows, row{heading: heading}), group...)
		}
	}
	add("Vulnerable", vulnerable)
	add("In the solution", sound)
	add("In the feeds", others)
	return rows
}

func (r row) cells() []ui.Cell {
	if r.heading != "" {
		return []ui.Cell{{Text: r.heading, Heading: true, Grow: true}}
	}
	if r.found.ID != "" {
		return []ui.Cell{
			{Text: r.found.ID}, {Text: r.found.Version, Tone: ui.Muted, Mono: true},
			{Text: r.found.Description, Tone: ui.Faint, Grow: true}, {Text: r.found.Feed, Tone: ui.Muted},
		}
	}
	p := r.used
	cells := []ui.Cell{{Text: p.ID}, {Text: versionOf(p), Tone: ui.Muted, Mono: true}}
	if p.Latest != "" {
		cells = append(cells, ui.Cell{Text: "→ " + p.Latest, Tone: ui.Cyan, Mono: true})
	}
	if severity := p.Severity(); severity != "" {
		cells = append(cells, ui.Cell{Text: strings.ToLower(severity) + " severity", Tone: ui.Amber})
	}
	return append(cells, ui.Cell{Text: usersOf(p), Tone: ui.Faint, Grow: true})
}

// versionOf gives a package's version, after what was asked for if that is a range.
func versionOf(p nuget.Package) string {
	if p.Indirect() || p.Requested == p.Resolved {
		return p.Resolved
	}
	return p.Requested + " (" + cmp.Or(p.Resolved, "not restored") + ")"
}

func usersOf(p nuget.Package) string {
	names := make([]string, len(p.Projects))
	for i, project := range p.Projects {
		names[i] = projectName(project)
	}
	if p.Indirect() {
		return "indirectly in " + strings.Join(names, ", ")
	}
	return strings.Join(names, ", ")
}

func projectName(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

func (r row) tip() string { return cmp.Or(r.found.Description, usersOf(r.used)) }
