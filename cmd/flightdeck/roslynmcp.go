package main

import (
	"github.com/spf13/cobra"

	"flightdeck/internal/agent"
	"flightdeck/internal/agent/link"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
)

func roslynMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "roslyn-mcp",
		Short:   "Serve the solution's symbols, references, diagnostics and maps over MCP, on standard input and output",
		Long:    "Needs no cockpit and changes nothing. Answers are bounded by the same Roslyn profiles as the maps.",
		Example: "  flightdeck roslyn-mcp -w Shop.sln",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := workspace.Locate(workspacePath(cmd))
			if err != nil {
				return err
			}
			c, err := openQuietly(cmd, !host.TrustIsWithheld(root))
			if err != nil {
				return err
			}
			defer c.Close()
			log, closeLog := agent.OpenLog()
			defer closeLog()
			return link.Serve(cmd.Context(), agent.NewRoslynServer(c, version, log), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
