package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"flightdeck/assets"
	"flightdeck/internal/agent/link"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

func demoCommand() *cobra.Command {
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Write the demo workspace and open it",
		Long:  "Writes a small shop into DIR, by default in your data folder, and opens it. Files that you changed there are kept.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := assets.DemoDir()
			if len(args) == 1 {
				dir = args[0]
			}
			before, _ := os.ReadDir(dir)
			if err := assets.WriteDemo(dir); err != nil {
				return err
			}
			cmd.PrintErrln("The demo is in", dir)
			readme := filepath.Join(dir, "README.md")
			cmd.PrintErrln("Start with", readme)
			if noOpen {
				return nil
			}
			// A folder that held files already may hold anyone's code, and is trusted only for this run.
			options := cockpit.Options{Path: dir, Trusted: true, GUI: true}
			if len(before) == 0 {
				if err := host.TrustFolder(store.Resolve(dir)); err != nil {
					cmd.PrintErrln(err)
				}
				// A workspace around the demo may claim the file, and must not be opened with the demo's trust.
				if root, _ := workspace.Locate(link.WorkspaceOf(store.Resolve(readme))); root == store.Resolve(dir) {
					options.Path = readme
				}
			}
			return openWindows(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only write the files")
	return cmd
}
