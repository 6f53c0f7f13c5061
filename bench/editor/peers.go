//go:build linux

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/figure"
)

// peer is another editor. Its home is a new folder, with settings that switch
// off telemetry, updates and whatever else would use the network.
type peer struct {
	name     string
	programs []string
	target   figure.Target
	start    func(home, file string) []*proc.Process
}

var peers = []peer{
	{"Geany", []string{"geany"}, figure.Target{}, startGeany},
	{"Zed", []string{"zed"}, figure.AtMost(1), startZed},
	{"code-server", []string{"code-server", "chromium"}, figure.AtMost(1), startCodeServer},
}

func startIn(home string, name string, args ...string) *proc.Process {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home, "XDG_CACHE_HOME="+home,
		"NO_AT_BRIDGE=1", "DO_NOT_TRACK=1", "ZED_ALLOW_EMULATED_GPU=1", "ZED_ALLOW_ROOT=true")
	process, err := proc.Start(cmd)
	must(err)
	return process
}

func startGeany(home, file string) []*proc.Process {
	return []*proc.Process{startIn(home, "geany", "--new-instance", "--no-plugins", "--no-terminal", file)}
}

func startZed(home, file string) []*proc.Process {
	write(filepath.Join(home, "zed", "settings.json"), `{
		"telemetry": {"diagnostics": false, "metrics": false}, "auto_update": false, "disable_ai": true,
		"auto_install_extensions": {"html": false}, "enable_language_server": false, "show_completions_on_input": false,
		"session": {"trust_all_worktrees": true}}`)
	return []*proc.Process{startIn(home, "zed", "--foreground", file)}
}

func startCodeServer(home, file string) []*proc.Process {
	write(filepath.Join(home, "code-server", "User", "settings.json"), `{
		"telemetry.telemetryLevel": "off", "update.mode": "none", "extensions.autoCheckUpdates": false, "extensions.autoUpdate": false,
		"workbench.enableExperiments": false, "workbench.startupEditor": "none", "chat.disableAIFeatures": true, "files.autoSave": "off",
		"workbench.secondarySideBar.defaultVisibility": "hidden", "editor.minimap.enabled": false, "editor.quickSuggestions": {"other": "off"}}`)
	const address = "127.0.0.1:8080" // free, since the network namespace is new
	server := startIn(home, "code-server", "--bind-addr", address, "--auth", "none", "--disable-telemetry",
		"--disable-update-check", "--disable-workspace-trust")
	must(await("code-server", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}))
	args := []string{
		"--no-first-run", "--disable-gpu", "--disable-quic", "--disable-background-networking",
		"--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + filepath.Join(home, "chromium"), "--test-type",
		fmt.Sprintf(`--app=http://%s/?payload=[["openFile","vscode-remote://%s"]]`, address, file),
	}
	if os.Geteuid() == 0 { // as in the namespace; Chromium will not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	return []*proc.Process{startIn(home, "chromium", args...), server}
}

// missingProgram names a program that the peer needs and that is not installed, if there is one.
func (p peer) missingProgram() string {
	for _, program := range p.programs {
		if _, err := exec.LookPath(program); err != nil {
			return program
		}
	}
	return ""
}

func (p peer) measure(s *screen, file string) []time.Duration {
	for _, process := range p.start(newFolder(), file) {
		defer process.Kill()
	}
	must(maximise(filepath.Base(file)))
	awaitQuiet(2 * time.Second)
	must(maximise(filepath.Base(file)))
	xdotool("key", "--delay", "100", "Down", "Down", "End", "space")
	time.Sleep(settle)
	times, err := s.latencies(keysPerRun / 4) // the peers' times vary little, and one of the peers is slow
	must(err)
	return times
}
