package launchjson

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// Project is a folder's launch.json, or the launch section of a .code-workspace.
type Project struct {
	Name, Folder string
	// File holds the configurations. It may not exist.
	File      string
	Entries   []Entry
	Compounds []Compound
	// Defaults holds what the "flightdeck" section says, by the name of the configuration.
	Defaults map[string]Defaults
	Problems []store.Problem
	// Fault, if set, is the problem that kept the file from being read at all. It is also among the Problems.
	Fault *store.Problem
	// Sources are the files to watch.
	Sources []string

	inputs   []Config
	settings []Config          // the first that has a key wins
	folders  map[string]string // of its .code-workspace, by name
	// shared is the "tasks" section of its .code-workspace.
	shared taskFile
}

// Entry is a configuration as it is written, with this operating system's overrides applied.
type Entry struct {
	Config Config
	Line   int
}

// Compound names configurations that start together.
type Compound struct {
	Name, PreLaunchTask string
	Members             []Member
}

// Member is a configuration of a compound. Folder is set if it names its project.
type Member struct{ Name, Folder string }

// Defaults are the settings of a service that a team shares. A person's own settings replace them.
type Defaults struct {
	Host        string
	StartsAfter []string
}

// FileIn is where a folder's launch.json is.
func FileIn(folder string) string { return filepath.Join(folder, ".vscode", "launch.json") }

// ReadFolder reads a folder's launch.json. Without one the Project has no entries.
func ReadFolder(folder string) *Project {
	p := &Project{Name: filepath.Base(folder), Folder: folder, File: FileIn(folder)}
	settings := filepath.Join(folder, ".vscode", "settings.json")
	p.Sources = []string{p.File, settings}
	if root, found := p.open(p.File); found {
		p.take(root)
	}
	// The settings belong to VS Code, so a fault in them is reported only where a setting is used.
	own, _ := keyed.ReadJSON(settings)
	p.settings = []Config{AsConfig(plain(own)), userSettings()}
	return p
}

func userSettings() Config {
	dir, _ := os.UserConfigDir()
	settings, _ := keyed.ReadJSON(filepath.Join(dir, "Code", "User", "settings.json"))
	return AsConfig(plain(settings))
}

func (p *Project) open(file string) (root keyed.Value, found bool) {
	root, err := keyed.ReadJSON(file)
	if err == nil && root.Kind != keyed.Object {
		err = &store.Problem{
			File: file, Line: root.Line, Message: fmt.Sprintf("must hold a set of keys in braces, not %s", root.Kind),
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.Fault = store.AsProblem(file, err)
		p.Problems = append(p.Problems, *p.Fault)
	}
	return root, err == nil
}

func (p *Project) complain(line int, format string, args ...any) {
	p.Problems = append(p.Problems, store.Problem{File: p.File, Line: line, Message: fmt.Sprintf(format, args...)})
}

// objects gives the objects in an array, and reports any other item as a problem.
func (p *Project) objects(list keyed.Value) []keyed.Value {
	if !list.Absent() && list.Kind != keyed.Array {
		p.complain(list.Line, "%q must be an array, not %s", list.Key, list.Kind)
		return nil
	}
	return slices.DeleteFunc(slices.Clone(list.Items), func(item keyed.Value) bool {
		if item.Kind != keyed.Object {
			p.complain(item.Line, "each of %q must be a set of keys, not %s", list.Key, item.Kind)
		}
		return item.Kind != keyed.Object
	})
}

func (p *Project) take(root keyed.Value) {
	for _, item := range p.objects(root.Get("configurations")) {
		if config := AsConfig(plain(item)).ForThisOS(); config.Text("name") == "" {
			p.complain(item.Line, `the configuration is left out: give it a "name"`)
		} else {
			p.Entries = append(p.Entries, Entry{config, item.Line})
		}
	}
	for _, item := range p.objects(root.Get("compounds")) {
		compound := Compound{Name: item.Get("name").Text, PreLaunchTask: item.Get("preLaunchTask").Text}
		for _, member := range item.Get("configurations").Items {
			compound.Members = append(compound.Members, Member{member.Text + member.Get("name").Text, member.Get("folder").Text})
		}
		p.Compounds = append(p.Compounds, compound)
	}
	for _, item := range p.objects(root.Get("inputs")) {
		p.inputs = append(p.inputs, AsConfig(plain(item)))
	}
	p.Defaults = map[string]Defaults{}
	for _, item := range root.Get("flightdeck").Items {
		defaults := Defaults{Host: item.Get("host").Text}
		for _, name := range AsConfig(plain(item)).Items("startsAfter") {
			defaults.StartsAfter = append(defaults.StartsAfter, text(name))
		}
		p.Defaults[item.Key] = defaults
	}
}

// Setting gives a VS Code setting, whose key may be written whole or nested.
func (p *Project) Setting(key string) (value string, found bool) {
	for _, settings := range p.settings {
		if value := lookUp(settings, key); value != nil {
			return text(value), true
		}
	}
	return "", false
}

func lookUp(settings Config, key string) any {
	if value, found := settings[key]; found || settings == nil {
		return value
	}
	for i, r := range key {
		if r != '.' {
			continue
		}
		if value := lookUp(settings.Object(key[:i]), key[i+1:]); value != nil {
			return value
		}
	}
	return nil
}
