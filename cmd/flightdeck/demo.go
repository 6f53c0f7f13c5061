package main

import (
	"github.com/spf13/cobra"

	"flightdeck/assets"
	"flightdeck/internal/cockpit"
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
			if err := assets.WriteDemo(dir); err != nil {
				return err
			}
			cmd.PrintErrln("The demo is in", dir)
			if noOpen {
				return nil
			}
			return openWindows(cmd.Context(), cockpit.Options{Path: dir, Trusted: true, GUI: true})
		},
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only write the files")
	return cmd
}
