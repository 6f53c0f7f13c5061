package system

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flightdeck/internal/secret"
	"flightdeck/internal/system/canvas"
)

// Settings are what the person has chosen for a service.
type Settings struct {
	Host         string `json:"host,omitempty"`
	NoPort       bool   `json:"no_port,omitempty"`
	ReadyPattern string `json:"ready_pattern,omitempty"`
	Kind         string `json:"kind,omitempty"`
	NoDebug      bool   `json:"no_debug,omitempty"`
	// Looks describes the service's configuration, so that the service can be recognised after it is renamed.
	Looks Looks `json:"looks"`
}

// Change is a change to Settings. A nil field leaves its setting as it is.
type Change struct {
	Host, ReadyPattern, Kind *string
	NoPort, Debug            *bool
}

// Apply gives the changed settings.
func (c Change) Apply(s Settings) (_ Settings, err error) {
	if c.Host != nil {
		s.Host, err = ParseHost(*c.Host)
		if err != nil {
			return s, err
		}
		s.NoPort = s.NoPort && s.Host == ""
	}
	if c.NoPort != nil {
		s.NoPort = *c.NoPort
		if s.NoPort && c.Host != nil && s.Host != "" {
			return s, problemf("invalid_argument", "a service has a host or no port, not both")
		}
	}
	if c.ReadyPattern != nil {
		s.ReadyPattern = *c.ReadyPattern
		if _, err := CompilePattern(s.ReadyPattern, false); err != nil {
			return s, problemf("invalid_argument", "%v", err)
		}
	}
	if c.Kind != nil {
		s.Kind = *c.Kind
		if s.Kind != "" && !slices.Contains(Kinds, s.Kind) {
			return s, problemf("invalid_argument", "there is no kind %q: choose one of %s", s.Kind, strings.Join(Kinds, ", "))
		}
	}
	if c.Debug != nil {
		s.NoDebug = !*c.Debug
	}
	return s, nil
}

// Looks holds the values that identify a configuration, apart from its name.
type Looks struct {
	Kind    string `json:"kind"`
	Cwd     string `json:"cwd"`
	Program string `json:"program"`
	Args    string `json:"args"`
	Env     string `json:"env"` // a digest
}

// Looks describes the configuration.
func (d *Definition) Looks() Looks {
	c := d.Launch.Config
	program := slices.Concat([]string{
		c.Text("program"), c.Text("module"), c.Text("mainClass"), c.Text("command"), c.Text("runtimeExecutable"),
	}, c.List("runtimeArgs"))
	if d.Launch.Profile != nil {
		program[0] = d.Launch.Profile.Project
	}
	env := sha256.Sum256(fmt.Append(nil, c.Env()))
	return Looks{
		c.Kind(), c.Text("cwd"), strings.Join(strings.Fields(strings.Join(program, " ")), " "),
		strings.Join(secret.Veil{}.Args(c.List("args")), " "), hex.EncodeToString(env[:8]),
	}
}

// likeness scores how similar two configurations are. It is 0 if they have nothing in common.
func (l Looks) likeness(other Looks) (score int) {
	if l.Kind != other.Kind || l.Program != other.Program {
		return 0
	}
	for _, same := range []bool{true, l.Cwd == other.Cwd, l.Args == other.Args, l.Env == other.Env} {
		if same {
			score++
		}
	}
	return score
}

// Saved is all that is kept of a workspace's services, in the person's own folders.
type Saved struct {
	Projects []string            `json:"projects"`
	Services map[string]Settings `json:"services"`
	Canvases []canvas.Canvas     `json:"canvases"`
	// Canvas is the name of the canvas that was last chosen.
	Canvas string `json:"canvas"`
}

// Missing is a name that has saved settings or nodes, but no longer has a service.
type Missing struct {
	Name string `json:"name"`
	// RenamedTo is a service that looks like the one that used to have this name.
	RenamedTo string `json:"renamed_to,omitempty"`
}

// Set stores a service's settings.
func (s *Saved) Set(name string, settings Settings) {
	if s.Services == nil {
		s.Services = map[string]Settings{}
	}
	s.Services[name] = settings
}

// Clone gives a copy that can be changed.
func (s Saved) Clone() Saved {
	s.Projects, s.Services, s.Canvases = slices.Clone(s.Projects), maps.Clone(s.Services), slices.Clone(s.Canvases)
	return s
}

// Remember stores the Looks of each service that has saved settings or nodes.
func (s *Saved) Remember(catalog Catalog) {
	for _, d := range catalog.Definitions {
		settings, kept := s.Services[d.Name]
		if kept || slices.ContainsFunc(s.Canvases, func(c canvas.Canvas) bool { return c.Has(d.Name) }) {
			settings.Looks = d.Looks()
			s.Set(d.Name, settings)
		}
	}
}

// Missing lists the names in the settings and the canvases that belong to no known service.
func (s Saved) Missing(catalog Catalog, canvases []canvas.Canvas, known func(string) bool) (missing []Missing) {
	names := slices.Collect(maps.Keys(s.Services))
	for _, c := range canvases {
		names = append(names, c.Names()...)
	}
	slices.Sort(names)
	for _, name := range slices.DeleteFunc(slices.Compact(names), known) {
		found, best := Missing{Name: name}, 0
		for _, d := range catalog.Definitions {
			score := cmp.Or(catalog.Departed[name], s.Services[name].Looks).likeness(d.Looks())
			// A service that is already saved under its own name is not a renamed one.
			if _, known := s.Services[d.Name]; known {
				continue
			} else if score > best {
				found.RenamedTo, best = d.Name, score
			} else if score == best {
				found.RenamedTo = ""
			}
		}
		missing = append(missing, found)
	}
	return missing
}

// Repoint moves the settings and nodes of one name to another name.
func (s *Saved) Repoint(from, to string) {
	if settings, had := s.Services[from]; had {
		s.Set(to, settings)
		delete(s.Services, from)
	}
	for i, c := range s.Canvases {
		s.Canvases[i] = c.Renamed(from, to)
	}
}

// AllCanvases lists the stored canvases, and then the suggested ones whose names are still free. It is never empty.
func (s Saved) AllCanvases(suggested []canvas.Canvas) (all []canvas.Canvas, current string) {
	all = slices.Clone(s.Canvases)
	for _, c := range suggested {
		if canvas.Index(all, c.Name) < 0 {
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		all = []canvas.Canvas{{Name: "Main"}}
	}
	slices.SortStableFunc(all, func(a, b canvas.Canvas) int {
		return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return all, all[max(canvas.Index(all, s.Canvas), 0)].Name
}
