package dotnet

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

var (
	// nearby are the files that the dotnet program, MSBuild and NuGet look for in a project's folder and those above
	// it, before any project is evaluated.
	nearby = []string{"global.json", "Directory.Build.rsp", "nuget.config", "NuGet.config", "NuGet.Config"}
	// sourceFile matches the files that only a compiler reads.
	sourceFile = regexp.MustCompile(`(?i)\.(cs|fs|fsi|vb)$`)
	importFile = regexp.MustCompile(`(?i)\.(props|targets)$`)
	// dataFile matches the files that programs and editors leave in a project's folder. Such a file counts as an input
	// only if something other than the SDK's wildcard for None items includes it.
	dataFile = regexp.MustCompile(`(?i)(\.(log|txt|md|csv|out|tmp|pid|sw[po]|db|sqlite3?)(-(shm|wal|journal))?|~)$`)
)

// definition is the state of everything that decides how MSBuild evaluates the projects, and what NuGet restores.
type definition struct {
	Doubt string
	// Date is set if a project reads the current date.
	Date            string
	Files, Packages stamps
	Probes          map[string]bool
	Listings        map[wildcard][]string
	Variables       []string
	Environment     environment

	Generated, Restored []string
	Wildcards           []wildcard
	Items               []item
}

// newDefinition stamps the files that the build host recorded for a build that began at started. before is the definition
// of the previous build.
func newDefinition(recorded *recordedDefinition, projects []recordedProject, started time.Time, before definition) definition {
	d := definition{
		Doubt: recorded.Doubt, Packages: stampAll(recorded.Packages), Probes: map[string]bool{},
		Listings: map[wildcard][]string{}, Generated: recorded.Generated, Restored: recorded.Restored,
		Wildcards: recorded.Wildcards, Items: recorded.Items,
	}
	if recorded.ReadsDate {
		d.Date = dateOf(started)
	}
	for _, name := range recorded.Variables {
		d.Variables = append(d.Variables, strings.ToLower(name))
	}
	slices.Sort(d.Variables)
	d.Environment = currentEnvironment(d.Variables)

	files := recorded.Files
	for _, project := range projects {
		for _, dir := range msbuild.Ancestors(filepath.Dir(project.File)) {
			for _, name := range nearby {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	d.Files = stampAll(files)

	// The build may have missed a file that appeared or changed while it ran. Such a file is recorded as if the change
	// had not happened yet, so that the next launch sees a change.
	late := func(path string) bool { return !d.madeByBuild(path) && stampOf(path).changedSince(started) }
	for path := range d.Files {
		if late(path) {
			d.Files[path] = unsettled
		}
	}
	for _, path := range recorded.Probes {
		d.Probes[path] = stampOf(path).exists() && (before.Probes[path] || !late(path))
	}
	for _, listing := range recorded.Listings {
		if isBookkeeping(listing.Dir) {
			continue
		}
		d.Listings[listing] = slices.DeleteFunc(d.list(listing), func(name string) bool {
			path := filepath.Join(listing.Dir, name)
			return (late(path) || d.isNewFolder(path, started)) && !slices.Contains(before.Listings[listing], name)
		})
	}
	return d
}

func dateOf(moment time.Time) string {
	return moment.Format(time.DateOnly) + " " + moment.UTC().Format(time.DateOnly)
}

// isBookkeeping reports whether a path belongs to git or to Flightdeck, whose files can lie under a project's folder.
func isBookkeeping(path string) bool {
	parts := strings.Split(path, string(filepath.Separator))
	return slices.Contains(parts, ".git") || slices.Contains(parts, store.SharedFolder) ||
		within(path, []string{store.CacheDir(), store.ConfigDir(), store.RuntimeDir()})
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, under := strings.CutPrefix(path, dir)
		return under && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
	})
}

func (d *definition) madeByBuild(path string) bool {
	return within(path, d.Generated) || within(path, d.Restored)
}

// isNewFolder reports whether a folder was created, or had its entries changed, since a moment. Folders that hold the
// build's output do not count.
func (d *definition) isNewFolder(path string, moment time.Time) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() || !(stamp{Changed: info.ModTime().UnixNano()}).changedSince(moment) {
		return false
	}
	holds := func(output string) bool { return within(output, []string{path}) }
	return !d.madeByBuild(path) && !slices.ContainsFunc(d.Generated, holds)
}

// list returns the sorted names that a listing finds and that can matter to a build.
func (d *definition) list(listing wildcard) []string {
	entries, _ := os.ReadDir(listing.Dir)
	// MSBuild lists obj for the imports that NuGet and other tools put there. Much else comes and goes in that folder.
	importsOnly := within(listing.Dir, d.Generated) &&
		!slices.ContainsFunc(d.Wildcards, func(w wildcard) bool { return within(w.Dir, d.Generated) })
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !listing.matches(name), name == store.SharedFolder:
		case importsOnly && !importFile.MatchString(name):
		case entry.IsDir() || !d.ignores(filepath.Join(listing.Dir, name)):
			names = append(names, name)
		}
	}
	return names
}

// ignores reports whether a file is a log, a note or a database that none of the recorded wildcards includes.
func (d *definition) ignores(path string) bool {
	return dataFile.MatchString(path) && !slices.ContainsFunc(d.Wildcards, func(w wildcard) bool { return w.takes(path) })
}

// takes reports whether a file, at any depth under the wildcard's folder, matches it.
func (w wildcard) takes(file string) bool {
	return within(file, []string{w.Dir}) && w.matches(filepath.Base(file))
}

var patternSyntax = strings.NewReplacer("[", "[[]")

func (w wildcard) matches(name string) bool {
	matched, err := filepath.Match(patternSyntax.Replace(strings.ToLower(w.Pattern)), strings.ToLower(name))
	return matched || err != nil
}

// redefinition is how the projects' definition differs from the one that was built.
type redefinition struct {
	reason string // "" if it does not differ
	// sourcesOnly says that source files came or went, and that nothing else differs.
	sourcesOnly bool
}

func (d *definition) compare() redefinition {
	if file := cmp.Or(d.Files.stale(), d.Packages.stale()); file != "" {
		return redefinition{reason: filepath.Base(file) + " has changed"}
	}
	if name := d.Environment.difference(currentEnvironment(d.Variables)); name != "" {
		return redefinition{reason: "the environment variable " + name + " has changed"}
	}
	if d.Date != "" && d.Date != dateOf(time.Now()) {
		return redefinition{reason: "it reads the date"}
	}
	if d.Doubt != "" {
		return redefinition{reason: d.Doubt}
	}
	for path, existed := range d.Probes {
		if stampOf(path).exists() != existed {
			return redefinition{reason: filepath.Base(path) + " has come or gone"}
		}
	}
	var found redefinition
	for listing, old := range d.Listings {
		for _, name := range inOnlyOne(old, d.list(listing)) {
			found = redefinition{reason: name + " has come or gone", sourcesOnly: sourceFile.MatchString(name)}
			if !found.sourcesOnly {
				return found
			}
		}
	}
	return found
}

// inOnlyOne returns the names that are in one of two sorted lists and not in the other.
func inOnlyOne(a, b []string) []string {
	var names []string
	for _, name := range slices.Concat(a, b) {
		_, inA := slices.BinarySearch(a, name)
		_, inB := slices.BinarySearch(b, name)
		if inA != inB {
			names = append(names, name)
		}
	}
	return names
}
