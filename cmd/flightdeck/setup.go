package main

import (
	"os"

	"github.com/spf13/cobra"

	"flightdeck/internal/doctor"
)

func setupCommand() *cobra.Command {
	var quiet bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install the .NET SDK if there is none, and compile the Roslyn server and the debugger",
		Long:  "Everything goes into your own data and cache folders. It ends by printing the configuration for an MCP client.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := doctor.Setup(cmd.Context(), cmd.ErrOrStderr()); err != nil || quiet {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			cmd.PrintErrln("Flightdeck is ready. To let a coding agent use it, add this to your MCP client's configuration:")
			server := map[string]any{"command": self, "args": []string{"mcp", "--project-from-cwd"}}
			return printJSON(cmd, map[string]any{"mcpServers": map[string]any{"flightdeck": server}})
		},
	}
	cmd.Flags().BoolVar(&quiet, "quiet", false, "say only what is installed or compiled")
	return cmd
}
