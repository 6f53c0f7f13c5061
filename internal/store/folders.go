// Package store reads, writes and watches the files that Flightdeck keeps, so that a crash or a second writer never loses
// any data.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const appFolder = "flightdeck"

// SharedFolder is the folder beside the solution for files that a team shares.
const SharedFolder = ".cascade-ide"

// ConfigDir holds the user's settings and personal state. It may not exist yet.
func ConfigDir() string { return userDir("XDG_CONFIG_HOME", os.UserConfigDir) }

// CacheDir holds the files that can be made again. It may not exist yet.
func CacheDir() string { return userDir("XDG_CACHE_HOME", os.UserCacheDir) }

// DataDir holds what `flightdeck setup` installs. It may not exist yet.
func DataDir() string {
	return userDir("XDG_DATA_HOME", func() (string, error) {
		switch runtime.GOOS {
		case "windows":
			// On Windows this folder stays on the machine, while the config folder roams with the user.
			return os.UserCacheDir()
		case "darwin":
			return os.UserConfigDir()
		}
		home, err := os.UserHomeDir()
		return filepath.Join(home, ".local", "share"), err
	})
}

// RuntimeDir holds sockets. It may not exist yet.
func RuntimeDir() string {
	return userDir("XDG_RUNTIME_DIR", func() (string, error) {
		// MCP clients start their servers with few environment variables, and such a server must still find the
		// window's socket.
		usual := "/run/user/" + strconv.Itoa(os.Getuid())
		_, err := os.Stat(usual)
		return usual, err
	})
}

func userDir(variable string, standard func() (string, error)) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, appFolder)
	}
	if dir, err := standard(); err == nil {
		return filepath.Join(dir, appFolder)
	}
	return filepath.Join(os.TempDir(), appFolder+"-"+strconv.Itoa(os.Getuid()))
}

// PersonalDir holds what belongs to this user and this workspace, such as
// breakpoints. It may not exist yet.
func PersonalDir(root string) string {
	return filepath.Join(ConfigDir(), "workspaces", filepath.Base(root)+"-"+Key(root))
}

// WorkspaceCacheDir holds the files of one workspace that can be made again.
func WorkspaceCacheDir(root string) string {
	return filepath.Join(CacheDir(), "workspaces", filepath.Base(root)+"-"+Key(root))
}

// Key returns a short name for a path. The name is the same through any symlink to that path.
func Key(path string) string {
	sum := sha256.Sum256([]byte(Resolve(path)))
	return hex.EncodeToString(sum[:8])
}

// Resolve makes path absolute and follows its symlinks, even to a file that
// does not exist yet.
func Resolve(path string) string {
	const maxLinks = 40 // the limit that Linux uses, which ends a loop of links
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	links := maxLinks
	return resolve(path, &links)
}

func resolve(path string, links *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	parent := resolve(filepath.Dir(path), links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(target, links)
}

// Within reports whether path is dir or lies under dir. It compares only the names, and follows no symlinks.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// Display returns a path as output shows it. A path inside root is made relative to root, with forward slashes. Any
// other path stays as it is.
func Display(root, path string) string {
	if !filepath.IsAbs(path) || !Within(root, path) {
		return path
	}
	rel, _ := filepath.Rel(root, path)
	return filepath.ToSlash(rel)
}
