package main

import (
	"github.com/spf13/cobra"

	"flightdeck/internal/agent"
	"flightdeck/internal/agent/link"
	"flightdeck/internal/agent/netcoredbgmcp"
	"flightdeck/internal/cockpit"
)

func mcpCommand() *cobra.Command {
	var project, tools string
	var fromCwd bool
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the cockpit to a coding agent over MCP, on standard input and output",
		Long:    "Joins the open cockpit of the workspace, or else runs one headless.",
		Example: "  flightdeck mcp --project-from-cwd",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listing, err := agent.ParseListing(tools)
			if err != nil {
				return usagef("--tools: %w", err)
			}
			path := workspacePath(cmd)
			var choose func(roots []string) (string, error)
			switch named := netcoredbgmcp.ProjectRoot(); {
			case project != "":
				path = project
			case cmd.Flag("workspace").Changed:
			case named != "":
				path = named
			default:
				choose = func(roots []string) (string, error) { return chooseWorkspace(roots, fromCwd) }
			}
			log, closeLog := agent.OpenLog()
			defer closeLog()
			config := link.Config{
				Cockpit: cockpit.Options{Path: path, Trusted: true}, Version: version, Log: log, Tools: listing, Choose: choose,
			}
			return link.Relay(cmd.Context(), config, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&project, "project", "", "the folder, solution or project to serve")
	cmd.Flags().BoolVar(&fromCwd, "project-from-cwd", false,
		"serve the solution, project or repository that holds the current folder")
	cmd.Flags().StringVar(&tools, "tools", "",
		"list all, core, or some of code,debug,hypotheses,services,tests,recorder,ui (default: what the workspace can use)")
	cmd.MarkFlagsMutuallyExclusive("project", "project-from-cwd")
	return cmd
}
