package dotnet

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// environment holds a digest of each variable's value, since some are secrets.
// MSBuild reads any variable as a property.
type environment map[string][sha256.Size]byte

func currentEnvironment() environment {
	env := environment{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = sha256.Sum256([]byte(value))
	}
	return env
}

var (
	// sessionVariable matches what differs between two terminals and means nothing to a build.
	sessionVariable = regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|LINES|COLUMNS|WINDOWID|(WAYLAND_)?DISPLAY|XAUTHORITY|BROWSER|INVOCATION_ID|JOURNAL_STREAM|` +
		`(COLOR)?TERM\w*|TMUX\w*|(XDG|SSH|DBUS|GIO|GNOME|KONSOLE|KITTY|VSCODE|WT|DESKTOP|FLIGHTDECK|NETCOREDBG)_\w+)$`)
	// toolVariable matches what the host, MSBuild and NuGet read in their own code.
	toolVariable = regexp.MustCompile(`(?i)^(DOTNET_|MSBUILD|NUGET_|HOME$|USERPROFILE$)`)
)

// difference names a variable that differs and that the build may read, or returns "".
func (e environment) difference(other environment, inputs msbuild.Inputs, sdk SDK) string {
	var doubtful []string
	for _, side := range []environment{e, other} {
		for name := range side {
			switch {
			case e[name] == other[name]:
			case inputs.Mentioned[strings.ToLower(name)], toolVariable.MatchString(name):
				return name
			case !sessionVariable.MatchString(name):
				doubtful = append(doubtful, name)
			}
		}
	}
	if len(doubtful) == 0 {
		return ""
	}
	if inputs.Packages {
		return doubtful[0]
	}
	read := sdk.mentioned()
	if i := slices.IndexFunc(doubtful, func(name string) bool { return read[strings.ToLower(name)] }); i >= 0 {
		return doubtful[i]
	}
	return ""
}

// mentioned lists the properties that the installed SDKs' own build files read.
// Finding them takes a while, so they are kept in the cache.
func (s SDK) mentioned() map[string]bool {
	file := filepath.Join(store.CacheDir(), "sdk-properties", store.Key(s.Root)+"-"+strings.Join(s.Installed(), "-"))
	list, err := os.ReadFile(file)
	if err != nil {
		var names []string
		_ = filepath.WalkDir(filepath.Join(s.Root, "sdk"), func(path string, _ fs.DirEntry, _ error) error {
			if kind := filepath.Ext(path); kind == ".props" || kind == ".targets" {
				text, _ := os.ReadFile(path)
				names = append(names, msbuild.Mentions(string(text))...)
			}
			return nil
		})
		slices.Sort(names)
		list = []byte(strings.Join(slices.Compact(names), "\n"))
		_ = store.Write(file, list)
	}
	read := map[string]bool{}
	for name := range strings.FieldsSeq(string(list)) {
		read[name] = true
	}
	return read
}
