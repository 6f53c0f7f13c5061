package debug

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// The .NET debug adapters that settings can choose.
const (
	AdapterOwn        = "flightdeck"
	AdapterNetcoredbg = "netcoredbg"
	AdapterDncdbg     = "dncdbg"
)

// Settings is the [debug] table of settings.toml.
type Settings struct {
	Adapter            string            `toml:"adapter"`
	NetcoredbgPath     string            `toml:"netcoredbg_path"`
	JustMyCode         bool              `toml:"just_my_code"`
	ImplicitEvaluation bool              `toml:"implicit_evaluation"`
	SourceFileMap      map[string]string `toml:"source_file_map"`

	EvaluationSeconds  float64 `toml:"evaluation_timeout_seconds"`
	TraceSeconds       float64 `toml:"tracepoint_timeout_seconds"`
	TraceInterval      float64 `toml:"tracepoint_interval_seconds"`
	StopWaitSeconds    float64 `toml:"stop_wait_seconds"`
	MaxTraceEntries    int     `toml:"max_trace_entries"`
	MaxSnapshots       int     `toml:"max_snapshots"`
	MaxVarsPerSnapshot int     `toml:"max_vars_per_snapshot"`
	MaxOutputBytes     int     `toml:"max_output_bytes"`
	MaxOutputEntry     int     `toml:"max_output_entry"`
	StackTraceDelayMs  int     `toml:"stacktrace_delay_ms"`
}

// The defaults of the limits are netcoredbg-mcp's, since its users expect them.
func defaultSettings() Settings {
	return Settings{
		JustMyCode: true, ImplicitEvaluation: true,
		EvaluationSeconds: 5, TraceSeconds: 0.5, TraceInterval: 0.1, StopWaitSeconds: 30,
		MaxTraceEntries: 1000, MaxSnapshots: 20, MaxVarsPerSnapshot: 200,
		MaxOutputBytes: host.DefaultOutputBytes, MaxOutputEntry: host.DefaultLineBytes,
	}
}

// limit describes one of the numbers in Settings.
type limit struct {
	key     string
	least   float64
	seconds *float64
	count   *int
}

func (s *Settings) limits() []limit {
	const aMillisecond = 0.001
	return []limit{
		{"evaluation_timeout_seconds", aMillisecond, &s.EvaluationSeconds, nil},
		{"tracepoint_timeout_seconds", aMillisecond, &s.TraceSeconds, nil},
		{"tracepoint_interval_seconds", 0, &s.TraceInterval, nil},
		{"stop_wait_seconds", aMillisecond, &s.StopWaitSeconds, nil},
		{"max_trace_entries", 1, nil, &s.MaxTraceEntries},
		{"max_snapshots", 1, nil, &s.MaxSnapshots},
		{"max_vars_per_snapshot", 1, nil, &s.MaxVarsPerSnapshot},
		{"max_output_bytes", 1, nil, &s.MaxOutputBytes},
		{"max_output_entry", 1, nil, &s.MaxOutputEntry},
		{"stacktrace_delay_ms", 0, nil, &s.StackTraceDelayMs},
	}
}

func (l limit) get() float64 {
	if l.count != nil {
		return float64(*l.count)
	}
	return *l.seconds
}

func (l limit) allows(value float64) bool { return value >= l.least && value <= math.MaxInt32 }

func (l limit) readVariable() error {
	variable := settings.Override("debug." + l.key)
	text := variable.Value
	if text == "" {
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !l.allows(value) {
		return fmt.Errorf("%s=%s is ignored: give a number from %v to %d", variable.Name, text, l.least, math.MaxInt32)
	}
	if l.count != nil {
		*l.count = int(value)
	} else {
		*l.seconds = value
	}
	return nil
}

// readSettings overlays the defaults with each file, and then the environment.
// A file or variable with a fault is named in the error, and left out.
func readSettings(layers settings.Layers) (s Settings, err error) {
	s = defaultSettings()
	for _, layer := range layers {
		file := struct {
			Debug Settings `toml:"debug"`
		}{s}
		fault := layer.Decode(&file)
		if fault == nil {
			fault = file.Debug.check(layer)
		}
		if err = errors.Join(err, fault); fault == nil {
			s = file.Debug
		}
	}
	for _, limit := range s.limits() {
		err = errors.Join(err, limit.readVariable())
	}
	return s, err
}

func (s *Settings) check(layer settings.Layer) error {
	problem := func(key, format string, args ...any) error {
		return &store.Problem{
			File: layer.File, Line: layer.LineOf("debug." + key), Message: "debug." + key + " " + fmt.Sprintf(format, args...),
		}
	}
	var file struct{ Debug map[string]any }
	_ = layer.Decode(&file) // cannot fail, since the file has just been decoded into stricter types
	known := []string{"adapter", "netcoredbg_path", "just_my_code", "implicit_evaluation", "source_file_map"}
	for _, limit := range s.limits() {
		known = append(known, limit.key)
	}
	for _, key := range slices.Sorted(maps.Keys(file.Debug)) {
		if !slices.Contains(known, strings.ToLower(key)) {
			return problem(key, "is no setting: choose from %s", strings.Join(known, ", "))
		}
	}
	s.Adapter = strings.ToLower(strings.TrimSpace(s.Adapter))
	if !slices.Contains([]string{"", AdapterOwn, AdapterNetcoredbg, AdapterDncdbg}, s.Adapter) {
		return problem("adapter", "is %q: choose %s, %s or %s", s.Adapter, AdapterOwn, AdapterNetcoredbg, AdapterDncdbg)
	}
	for _, limit := range s.limits() {
		if !limit.allows(limit.get()) {
			return problem(limit.key, "is %v: give a number from %v to %d", limit.get(), limit.least, math.MaxInt32)
		}
	}
	return nil
}

func (d *Debugger) followSettings() {
	d.host.Settings.Apply("debug", func(layers settings.Layers) error {
		now, err := readSettings(layers)
		d.settings.Set(now)
		for _, s := range d.Sessions() {
			s.Output.SetLimits(now.MaxOutputBytes, now.MaxOutputEntry)
		}
		d.points.Increment()
		return err
	})
}

// Limits gives the settings in force.
func (d *Debugger) Limits() Settings { return d.settings.Get() }

// Seconds converts a limit in seconds to a Duration.
func Seconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
