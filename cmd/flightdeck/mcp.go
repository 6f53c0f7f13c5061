package main

import (
	"os"
	"path/filepath"
	"slices"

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
			switch named := netcoredbgmcp.ProjectRoot(); {
			case project != "":
				path = project
			case cmd.Flag("workspace").Changed:
			case named != "":
				path = named
			case fromCwd:
				path = enclosingWorkspace()
			}
			log, closeLog := agent.OpenLog()
			defer closeLog()
			config := link.Config{
				Cockpit: cockpit.Options{Path: path, Trusted: true}, Version: version, Log: log, Tools: listing,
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

// enclosingWorkspace searches from the current folder up to the top of its repository. It returns the nearest folder
// that has a solution, or else the nearest that has a project, or else the top of the repository.
func enclosingWorkspace() string {
	start, _ := filepath.Abs(".")
	for _, wanted := range [][]string{{".sln", ".slnx"}, {".csproj", ".fsproj", ".vbproj"}, {".git"}} {
		for dir, top := start, false; !top; dir = filepath.Dir(dir) {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if slices.Contains(wanted, filepath.Ext(entry.Name())) {
					return dir
				}
				top = top || entry.Name() == ".git"
			}
			top = top || dir == filepath.Dir(dir)
		}
	}
	return start
}
