package agents

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/git/worktree"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// rights is what the [agent] table of the settings says.
type rights struct {
	readOnly bool
	allowed  []string      // folders beyond the workspace
	idle     time.Duration // after which an owner loses the debug session
}

func defaultRights() rights {
	rights, _ := readRights(nil)
	return rights
}

// readRights lets a workspace's settings narrow an agent's rights, never widen them.
func readRights(layers settings.Layers) (rights, error) {
	rights, idle := rights{}, 60.0
	for _, layer := range layers {
		var file struct {
			Agent struct {
				ReadOnly       bool     `toml:"read_only"`
				AllowedPaths   []string `toml:"allowed_paths"`
				SessionTimeout *float64 `toml:"session_timeout_seconds"`
			} `toml:"agent"`
		}
		if err := layer.Decode(&file); err != nil {
			return rights, err
		}
		rights.readOnly = rights.readOnly || file.Agent.ReadOnly
		if layer.Workspace {
			continue
		}
		rights.allowed = file.Agent.AllowedPaths
		if timeout := file.Agent.SessionTimeout; timeout != nil {
			idle = *timeout
			if !(idle > 0) {
				return rights, &store.Problem{File: layer.File, Line: layer.LineOf("agent.session_timeout_seconds"), Message: "session_timeout_seconds must be above 0"}
			}
		}
	}
	if seconds, err := strconv.ParseFloat(settings.Override("agent.session_timeout_seconds").Value, 64); err == nil && seconds > 0 {
		idle = seconds
	}
	rights.idle = time.Duration(min(idle, (365*24*time.Hour).Seconds()) * float64(time.Second))
	rights.allowed = append(rights.allowed, strings.Split(settings.Override("agent.allowed_paths").Value, ",")...)
	return rights, nil
}

var (
	comment     = regexp.MustCompile(`(?m)^\s*#.*`)
	readOnlyKey = regexp.MustCompile(`(?i)read_only(["']?\s*=\s*false\b)?`)
)

// mayAskForReadOnly looks at the text of a settings file that cannot be understood.
func mayAskForReadOnly(layer settings.Layer) bool {
	mentions := readOnlyKey.FindAllSubmatch(comment.ReplaceAll(layer.Text, nil), -1)
	return layer.Text == nil || slices.ContainsFunc(mentions, func(mention [][]byte) bool { return mention[1] == nil })
}

// Path gives the absolute form of a path that an agent named, provided that it
// leads, after symlinks, into the workspace, its git worktrees, an allowed folder or the read-only library source.
func (a *Agents) Path(path string) (string, error) {
	abs := a.host.Abs(path)
	target := store.Resolve(abs)
	holds := func(dir string) bool {
		dir = store.ExpandHome(strings.TrimSpace(dir))
		return filepath.IsAbs(dir) && store.Within(store.Resolve(dir), target)
	}
	a.mu.Lock()
	allowed := append(slices.Clip(a.rights.allowed), librarysource.Dir())
	a.mu.Unlock()
	if store.Within(a.host.Root, target) || slices.ContainsFunc(allowed, holds) || slices.ContainsFunc(worktree.Others(a.host.Root), holds) {
		return abs, nil
	}
	return "", host.Fail("path_not_allowed", "%s is outside the workspace and its git worktrees: "+
		"the person can allow it with allowed_paths under [agent] in their own settings.toml", path)
}
