// Package manager decides how much each map shows and when: the Roslyn profiles
// of settings.toml, and the state machine that switches between them.
package manager

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/graph"
)

// The presets, each of which names the query that a profile makes at a position.
const (
	presetFlow      = "flow"
	presetCause     = "cause"
	presetStructure = "structure"
)

const (
	// defaultTimeout allows for the first query on a large solution, which compiles it.
	defaultTimeout = 30 * time.Second
	// longestDelay is one hour in milliseconds. It catches a number that was meant in other units, or that would
	// overflow.
	longestDelay = 3_600_000
	// largestLimit is far beyond any readable map, and keeps a limit within the range of the server's integers.
	largestLimit = 1_000_000
)

// Profile is one whole, valid set of limits for Roslyn's queries.
type Profile struct {
	ID       string
	Preset   string
	MaxNodes int
	// Depth is how far a map opens. In a flow map, 1 shows the member alone, 2 also shows the methods that it calls,
	// and so on. In the EFB, 1 shows projects, 2 namespaces and 3 types.
	Depth int
	// Kinds and edgeKinds are the kinds of nodes and edges that a map may hold. An empty list allows every kind.
	Kinds, edgeKinds []string
	Timeout          time.Duration
	// Debounce is the pause after a change before the map follows it.
	Debounce time.Duration
	// AllowStale keeps the last map, marked stale, after a time-out.
	AllowStale bool
	Declutter  string
}

// Keys are the keys of a profile, each of which may be left out. They come from a table of settings.toml, or from the
// arguments of one call.
type Keys struct {
	MaxNodes   *int      `toml:"max_nodes_per_query"`
	Depth      *int      `toml:"max_recursion_depth"`
	Kinds      *[]string `toml:"included_kinds"`
	EdgeKinds  *[]string `toml:"edge_kinds"`
	TimeoutMS  *int      `toml:"timeout_ms"`
	DebounceMS *int      `toml:"debounce_ms"`
	AllowStale *bool     `toml:"allow_stale"`
	Preset     *string   `toml:"preset"`
	Declutter  *string   `toml:"declutter"`
}

// fault is a value that is not allowed.
type fault struct {
	key     string
	message string
	code    string
}

func (f *fault) Error() string { return f.key + " " + f.message }

// ErrorCode names the fault for scripts and agents.
func (f *fault) ErrorCode() string { return f.code }

func faultAt(key, format string, args ...any) *fault {
	return &fault{key: key, message: fmt.Sprintf(format, args...), code: "invalid_argument"}
}

func defaultProfile() Profile {
	return Profile{Preset: presetFlow, MaxNodes: 40, Depth: 1, Timeout: defaultTimeout, AllowStale: true,
		Declutter: graph.DeclutterNormal}
}

// builtIn returns the profiles that exist without any settings. The keys that they do not set come from base.
func builtIn(base Profile) []Profile {
	profile := func(id, preset string, nodes, depth, debounceMS int, declutter string) Profile {
		p := base
		p.ID, p.Preset, p.MaxNodes, p.Depth = id, preset, nodes, depth
		p.Debounce, p.Declutter = time.Duration(debounceMS)*time.Millisecond, declutter
		return p
	}
	return []Profile{
		profile("Flight", presetFlow, 40, 1, 0, graph.DeclutterNormal),
		profile("Cruise", presetFlow, 40, 1, 1000, graph.DeclutterNormal),
		profile("DeepScan", presetCause, 120, 3, 150, graph.DeclutterOff),
		profile("Debug", presetFlow, 80, 1, 0, graph.DeclutterOff),
		profile("GlobalMap", presetStructure, 2000, 3, 1500, graph.DeclutterNormal),
	}
}

// isPlainCruise reports whether a profile is Cruise, and shows what the built-in one does.
func (p Profile) isPlainCruise() bool {
	return slices.ContainsFunc(builtIn(p), func(plain Profile) bool {
		plain.Debounce = p.Debounce
		return plain.ID == "Cruise" && reflect.DeepEqual(plain, p)
	})
}

// With returns a copy of the profile in which the given keys replace its own. It fails if a value is not allowed.
func (p Profile) With(keys Keys) (Profile, error) {
	if err := keys.check(); err != nil {
		return Profile{}, err
	}
	overlay(&p.MaxNodes, keys.MaxNodes)
	overlay(&p.Depth, keys.Depth)
	overlay(&p.Kinds, keys.Kinds)
	overlay(&p.edgeKinds, keys.EdgeKinds)
	overlay(&p.AllowStale, keys.AllowStale)
	overlay(&p.Preset, keys.Preset)
	overlay(&p.Declutter, keys.Declutter)
	overlayMS(&p.Timeout, keys.TimeoutMS)
	overlayMS(&p.Debounce, keys.DebounceMS)
	return p, nil
}

// ShowsAs reports whether two profiles produce the same maps. It ignores the keys that only affect timing.
func (p Profile) ShowsAs(other Profile) bool {
	p.Timeout, p.Debounce, p.AllowStale = other.Timeout, other.Debounce, other.AllowStale
	return reflect.DeepEqual(p, other)
}

func (k Keys) check() error {
	faults := []error{
		between("max_nodes_per_query", k.MaxNodes, 1, largestLimit),
		between("max_recursion_depth", k.Depth, 0, largestLimit),
		between("timeout_ms", k.TimeoutMS, 1, longestDelay),
		between("debounce_ms", k.DebounceMS, 0, longestDelay),
		oneOf("preset", k.Preset, presetFlow, presetCause, presetStructure),
		oneOf("declutter", k.Declutter, graph.DeclutterQuiet, graph.DeclutterNormal, graph.DeclutterOff),
		allOf("included_kinds", k.Kinds, graph.NodeKinds()),
		allOf("edge_kinds", k.EdgeKinds, graph.EdgeKinds()),
	}
	return firstOf(faults...)
}

func firstOf(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func between(key string, value *int, lowest, highest int) error {
	if value != nil && (*value < lowest || *value > highest) {
		return faultAt(key, "must be from %d to %d, not %d", lowest, highest, *value)
	}
	return nil
}

func oneOf(key string, value *string, allowed ...string) error {
	if value != nil && !slices.Contains(allowed, *value) {
		return faultAt(key, "cannot be %q; choose from %s", *value, strings.Join(allowed, ", "))
	}
	return nil
}

func allOf(key string, values *[]string, allowed []string) error {
	if values == nil {
		return nil
	}
	for _, value := range *values {
		if !slices.Contains(allowed, value) {
			return faultAt(key, "cannot hold %q; choose from %s", value, strings.Join(allowed, ", "))
		}
	}
	return nil
}

func overlay[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

func overlayMS(target *time.Duration, ms *int) {
	if ms != nil {
		*target = time.Duration(*ms) * time.Millisecond
	}
}
