package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// fileVersion is the version of launch-profiles.toml that this package knows.
const fileVersion = 1

const (
	keyActive   = "active_profile"
	keyProfiles = "profiles"
	keyEnv      = "env"
)

// file is a parsed launch-profiles.toml.
type file struct {
	path string
	doc  *keyed.TOML
	// profiles are those that could be read, and faults say what is wrong with the others.
	profiles []Profile
	faults   []fault
}

type fault struct {
	id string
	*store.Problem
}

func parseFile(path, text string) (*file, error) {
	doc, err := keyed.ParseTOML(path, text)
	if err != nil {
		return nil, err
	}
	if err := checkTop(path, doc.Root); err != nil {
		return nil, err
	}
	f := &file{path: path, doc: doc}
	for _, value := range doc.Root.Get(keyProfiles).Items {
		if profile, problem := decodeProfile(path, value); problem != nil {
			f.faults = append(f.faults, fault{value.Key, problem})
		} else {
			f.profiles = append(f.profiles, profile)
		}
	}
	return f, nil
}

func checkTop(path string, root keyed.Value) error {
	complain := func(at keyed.Value, format string, args ...any) error {
		return &store.Problem{File: path, Line: at.Line, Message: fmt.Sprintf(format, args...)}
	}
	if version := root.Get("version"); !version.Absent() {
		number, err := strconv.ParseFloat(strings.TrimSpace(version.Text), 64)
		if err != nil {
			return complain(version, "version must be a number, such as %d", fileVersion)
		}
		if number > fileVersion {
			return store.NewerVersion(path, version.Line, max(int(number), fileVersion+1), fileVersion)
		}
	}
	if active := root.Get(keyActive); active.Kind == keyed.Array || active.Kind == keyed.Object {
		return complain(active, "%s must be the id of a profile, not %s", keyActive, active.Kind)
	}
	if all := root.Get(keyProfiles); !all.Absent() && all.Kind != keyed.Object {
		return complain(all, "profiles must be tables, each headed [profiles.ID], not %s", all.Kind)
	}
	for _, other := range root.Items {
		if strings.EqualFold(other.Key, keyProfiles) && other.Key != root.Get(keyProfiles).Key {
			return complain(other, "%s is also spelled %s; use one spelling", other.Key, root.Get(keyProfiles).Key)
		}
	}
	return nil
}

func decodeProfile(path string, value keyed.Value) (Profile, *store.Problem) {
	f := fieldsOf(path, value)
	profile := Profile{
		ID: value.Key, Line: value.Line, Project: f.word("project"), Configuration: f.word("configuration"),
		Framework: f.word("framework"), Executable: f.word("executable"),
		ProgramArgs: f.args("program_args"), WorkingDirectory: f.word("working_directory"), Env: f.env(keyEnv),
		ApplicationURLs: f.urls("application_urls"), LaunchBrowser: f.flag("launch_browser"), LaunchURL: f.word("launch_url"),
	}.complete()
	profile.Name = strings.TrimPrefix(profile.ID, projectName(profile.Project)+"/")
	return profile, f.fault
}

func (f *file) active() keyed.Value { return f.doc.Root.Get(keyActive) }

// setting is a key of a profile with its value as TOML.
type setting struct {
	key, value string
	unset      bool
}

// settings lists every key but the environment.
func (p Profile) settings() []setting {
	text := func(key, value string) setting { return setting{key, keyed.StringText(value), value == ""} }
	args := make([]string, len(p.ProgramArgs))
	for i, arg := range p.ProgramArgs {
		args[i] = keyed.StringText(arg)
	}
	return []setting{
		text("project", p.Project), text("configuration", p.Configuration), text("framework", p.Framework),
		text("executable", p.Executable), {"program_args", "[" + strings.Join(args, ", ") + "]", len(args) == 0},
		text("working_directory", p.WorkingDirectory), text("application_urls", string(p.ApplicationURLs)),
		{"launch_browser", strconv.FormatBool(p.LaunchBrowser), !p.LaunchBrowser}, text("launch_url", p.LaunchURL),
	}
}

// lines writes a new profile's table.
func (p Profile) lines() []string {
	var lines, variables []string
	for _, s := range p.settings() {
		if !s.unset {
			lines = append(lines, s.key+" = "+s.value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		variables = append(variables, keyed.KeyText(name)+" = "+keyed.StringText(p.Env[name]))
	}
	if len(variables) > 0 {
		lines = append(lines, keyEnv+" = { "+strings.Join(variables, ", ")+" }")
	}
	return lines
}

// spelled gives one of our keys in the letter case that the file uses.
func spelled(table keyed.Value, key string) string { return cmp.Or(table.Get(key).Key, key) }

func (f *file) pathOf(id string, keys ...string) []string {
	return append([]string{spelled(f.doc.Root, keyProfiles), id}, keys...)
}

func (f *file) setActive(id string) error {
	if f.active().Text == id {
		return nil
	}
	return f.doc.Set([]string{spelled(f.doc.Root, keyActive)}, keyed.StringText(id))
}

func (f *file) add(profiles ...Profile) error {
	var tables []keyed.Table
	for _, profile := range profiles {
		tables = append(tables, keyed.Table{Key: profile.ID, Lines: profile.lines()})
	}
	return f.doc.AddTables(spelled(f.doc.Root, keyProfiles), tables)
}

// change writes the keys in which a profile differs from how the file has it.
func (f *file) change(from, to Profile) error {
	all := f.doc.Root.Get(keyProfiles).Items
	table := all[slices.IndexFunc(all, func(v keyed.Value) bool { return v.Key == from.ID })]
	var err error
	before := from.settings()
	for i, s := range to.settings() {
		if s != before[i] && err == nil {
			err = f.doc.Set(f.pathOf(from.ID, spelled(table, s.key)), valueLike(table.Get(s.key), s, to))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(to.Env)) {
		if old, had := from.Env[name]; (!had || old != to.Env[name]) && err == nil {
			err = f.doc.Set(f.pathOf(from.ID, spelled(table, keyEnv), name), keyed.StringText(to.Env[name]))
		}
	}
	for name := range from.Env {
		if _, kept := to.Env[name]; !kept && err == nil {
			err = f.doc.Delete(f.pathOf(from.ID, spelled(table, keyEnv), name))
		}
	}
	return err
}

// valueLike keeps the author's choice between a string and an array.
func valueLike(old keyed.Value, s setting, profile Profile) string {
	switch {
	case s.key == "program_args" && old.Kind == keyed.String:
		return keyed.StringText(JoinArgs(profile.ProgramArgs))
	case s.key == "application_urls" && old.Kind == keyed.Array:
		urls := profile.ApplicationURLs.List()
		for i, url := range urls {
			urls[i] = keyed.StringText(url)
		}
		return "[" + strings.Join(urls, ", ") + "]"
	}
	return s.value
}
