// Package dotnet finds and drives the .NET SDK.
package dotnet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
)

// MinimumMajor is the oldest SDK that compiles Flightdeck's C# programs.
const MinimumMajor = 8

// ErrNoSDK is what Find wraps when it finds no usable SDK.
var ErrNoSDK = fmt.Errorf("no .NET SDK %d or later was found", MinimumMajor)

// SDK is a .NET installation and the newest SDK in it.
type SDK struct {
	Root    string // what DOTNET_ROOT would name
	Version string // such as 10.0.100
}

// Find looks in DOTNET_ROOT, then PATH, then OwnDir. It
// starts no process.
func Find() (SDK, error) { return FindFrom(os.Getenv("DOTNET_ROOT")) }

// FindFrom is Find with a given value of DOTNET_ROOT.
func FindFrom(dotnetRoot string) (SDK, error) {
	roots := []string{dotnetRoot}
	if exe, err := exec.LookPath("dotnet"); err == nil {
		dir := filepath.Dir(store.Resolve(exe))
		// Homebrew and conda put a wrapper on PATH, beside the real folder.
		roots = append(roots, dir, filepath.Join(dir, "..", "libexec"), filepath.Join(dir, "..", "lib", "dotnet"))
	}
	roots = append(roots, filepath.Join(OwnDir(), "lib", "dotnet"), filepath.Join(OwnDir(), "dotnet"))
	var tooOld string
	for _, root := range roots {
		sdk, err := At(root)
		if err == nil && sdk.Major() >= MinimumMajor {
			return sdk, nil
		}
		if err == nil && tooOld == "" {
			tooOld = fmt.Sprintf(" (%s has only %s)", sdk.Root, sdk.Version)
		}
	}
	return SDK{}, fmt.Errorf("%w%s: run `flightdeck setup` to install one, or set DOTNET_ROOT", ErrNoSDK, tooOld)
}

// OwnDir is where Flightdeck installs an SDK itself.
func OwnDir() string { return filepath.Join(store.DataDir(), "sdk") }

// At describes the installation in root.
func At(root string) (SDK, error) {
	if root == "" {
		return SDK{}, errors.New("no folder was named")
	}
	sdk := SDK{Root: store.Resolve(root)}
	if _, err := os.Stat(sdk.Exe()); err != nil {
		return SDK{}, err
	}
	versions := sdk.Installed()
	if len(versions) == 0 {
		return SDK{}, fmt.Errorf("%s has a runtime but no SDK", root)
	}
	sdk.Version = versions[len(versions)-1]
	return sdk, nil
}

// Installed lists the versions of every SDK in the installation, oldest first.
func (s SDK) Installed() []string {
	entries, _ := os.ReadDir(filepath.Join(s.Root, "sdk"))
	var versions []string
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(s.Root, "sdk", entry.Name(), "dotnet.dll")); err == nil {
			versions = append(versions, entry.Name())
		}
	}
	slices.SortFunc(versions, func(a, b string) int { return cmp.Or(slices.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return versions
}

// rank orders versions by number, with a preview before its release.
func rank(version string) []int {
	numbers, _, preview := strings.Cut(version, "-")
	var parts []int
	for part := range strings.SplitSeq(numbers, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	if preview {
		return append(parts, 0)
	}
	return append(parts, 1)
}

// Major is the SDK's major version, such as 10.
func (s SDK) Major() int { return rank(s.Version)[0] }

// Exe is the path of the dotnet program.
func (s SDK) Exe() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(s.Root, "dotnet.exe")
	}
	return filepath.Join(s.Root, "dotnet")
}

// Dir is the folder of the SDK itself, which holds MSBuild and Roslyn.
func (s SDK) Dir() string { return filepath.Join(s.Root, "sdk", s.Version) }

// Command prepares `dotnet args...` for proc to start, quiet and in English so
// that its output can be read.
func (s SDK) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.Exe(), args...)
	cmd.Env = append(os.Environ(), "DOTNET_ROOT="+s.Root, "DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1",
		"DOTNET_CLI_UI_LANGUAGE=en", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "MSBUILDTERMINALLOGGER=off")
	return cmd
}
