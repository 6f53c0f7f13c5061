package tests

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// longestHang keeps a setting from overflowing a duration.
const longestHang = 365 * 24 * time.Hour

// Settings are the settings under [tests].
type Settings struct {
	RunSettings string  `toml:"run_settings"`
	HangSeconds float64 `toml:"hang_seconds"`
	MaxHosts    int     `toml:"max_hosts"`
}

// defaultSettings leave time for a test that first pulls a container's image.
var defaultSettings = Settings{HangSeconds: 300}

func (o Settings) hang() time.Duration {
	return time.Duration(min(o.HangSeconds, longestHang.Seconds()) * float64(time.Second))
}

func (o Settings) hosts() int { return cmp.Or(o.MaxHosts, runtime.NumCPU()) }

func (t *Tests) followSettings() {
	t.settings.Set(defaultSettings)
	t.host.Settings.Apply(key, func(layers settings.Layers) error {
		read, err := readSettings(layers)
		if err == nil {
			t.settings.Set(read)
		}
		return err
	})
}

func readSettings(layers settings.Layers) (Settings, error) {
	file := struct {
		Tests Settings `toml:"tests"`
	}{defaultSettings}
	for _, layer := range layers {
		if err := layer.Decode(&file); err != nil {
			return Settings{}, err
		}
		wrong := func(name, rule string) error {
			return &store.Problem{File: layer.File, Line: layer.LineOf("tests." + name), Message: name + " must be " + rule}
		}
		switch {
		case !(file.Tests.HangSeconds > 0):
			return Settings{}, wrong("hang_seconds", "above 0")
		case file.Tests.MaxHosts < 0:
			return Settings{}, wrong("max_hosts", "1 or more, or 0 for one on each core")
		}
	}
	return file.Tests, nil
}

// runSettings reads the file that the settings or the project name, or else the nearest one that is called just
// .runsettings.
func (t *Tests) runSettings(chosen Settings, target dotnet.Target) (testrun.Settings, error) {
	dir, file := filepath.Dir(target.Project), ""
	switch named := cmp.Or(property(target, "VSTestSetting"), property(target, "RunSettingsFilePath")); {
	case chosen.RunSettings != "":
		file = t.host.Abs(store.ExpandHome(chosen.RunSettings))
	case named != "":
		file = msbuild.Join(dir, named)
	default:
		file = t.nearestRunSettings(dir)
	}
	if file == "" {
		return testrun.Settings{}, nil
	}
	read, err := testrun.ReadSettings(file)
	if problem, isProblem := errors.AsType[*store.Problem](err); isProblem {
		problem.File = t.host.Rel(file)
	}
	return read, err
}

func (t *Tests) nearestRunSettings(dir string) string {
	for _, above := range append(msbuild.Ancestors(dir), t.host.Root) {
		file := filepath.Join(above, ".runsettings")
		if _, err := os.Stat(file); err == nil && (above == dir || store.Within(t.host.Root, above)) {
			return file
		}
	}
	return ""
}
