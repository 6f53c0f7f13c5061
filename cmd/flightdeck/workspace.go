package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"flightdeck/assets"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
)

// workspacePath is the value of --workspace.
func workspacePath(cmd *cobra.Command) string { return cmd.Flag("workspace").Value.String() }

// openLast opens the last workspace. It is for a desktop's launcher, whose current folder is the user's whole home
// folder.
func openLast(cmd *cobra.Command, trust bool) error {
	options := cockpit.Options{Path: assets.DemoDir(), Trusted: true, GUI: true}
	recent, _ := documents.RecentWorkspaces() // the cockpit reports a damaged list
	if len(recent) > 0 && !isDemo(recent[0]) {
		options.Path, options.Trusted = recent[0], trust
	} else if err := assets.WriteDemo(options.Path); err != nil {
		return err
	}
	return openWindows(cmd.Context(), options)
}

// isDemo reports whether a workspace is our own demo, which is trusted without asking.
func isDemo(workspace string) bool {
	return store.Resolve(workspace) == store.Resolve(assets.DemoDir())
}

// refuseAsFallback fails for a folder that nobody means as a workspace unless they name it: the home folder, a folder
// above it, or the root of a file system. Opening one would search and trust everything that the person has.
func refuseAsFallback(dir string) error {
	dir = store.Resolve(dir)
	home, err := os.UserHomeDir()
	if dir == filepath.Dir(dir) || err == nil && store.Within(dir, store.Resolve(home)) {
		return host.Fail("no_workspace", "%s is the home folder or lies above it, so it is not taken as a workspace: "+
			"start Flightdeck in your solution's folder, or name that folder with --workspace", dir)
	}
	return nil
}

// openQuietly opens the cockpit of --workspace, or else of the current folder, without windows.
func openQuietly(cmd *cobra.Command, trusted bool) (*cockpit.Cockpit, error) {
	if err := refuseAsFallback("."); err != nil && !cmd.Flag("workspace").Changed {
		return nil, err
	}
	return cockpit.Open(cockpit.Options{Path: workspacePath(cmd), Trusted: trusted})
}

// openHeadless opens the cockpit for a subcommand, which trusts its workspace as dotnet does. Progress goes to standard
// error. The caller must close the cockpit.
func openHeadless(cmd *cobra.Command) (*cockpit.Cockpit, error) {
	c, err := openQuietly(cmd, true)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	printed := map[string]string{}
	c.Activity.SubscribeInline(func(tasks []host.Task) {
		mu.Lock()
		defer mu.Unlock()
		for _, task := range tasks {
			if printed[task.Key] != task.Text {
				printed[task.Key] = task.Text
				cmd.PrintErrln(task.Text)
			}
		}
	})
	return c, nil
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
