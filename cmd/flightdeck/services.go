package main

import (
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
)

func servicesCommand() *cobra.Command {
	group := &cobra.Command{
		Use: "services", Short: "List and run the services of launch.json", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("say what to do: list, up, add or remove") },
	}
	list := profilesAction("list", "List the services and their problems, without asking or starting anything",
		cobra.NoArgs, listServices)
	list.Flags().Bool("json", false, "print JSON")
	project := func(change func(*services.Services, string) error) func(*cobra.Command, *cockpit.Cockpit, string) error {
		return func(_ *cobra.Command, c *cockpit.Cockpit, path string) error {
			path, err := filepath.Abs(typedPath(c, path))
			if err != nil {
				return err
			}
			return change(c.Services, path)
		}
	}
	group.AddCommand(list, upCommand(),
		profilesAction("add PATH", "Add the services of another folder, or of a .code-workspace", cobra.ExactArgs(1),
			project((*services.Services).AddProject)),
		profilesAction("remove PATH", "Take away a project that was added", cobra.ExactArgs(1),
			project((*services.Services).RemoveProject)))
	return group
}

func listServices(cmd *cobra.Command, c *cockpit.Cockpit, _ string) error {
	list := c.Services.Current(cmd.Context()).Shown(c.Root)
	for _, problem := range list.Problems {
		cmd.PrintErrln(problem.Error())
	}
	var status error
	printed := struct {
		services.List
		Error map[string]string `json:"error,omitempty"`
	}{List: list}
	if list.Fault != nil {
		fault := *list.Fault
		fault.File = c.Rel(fault.File)
		status, printed.Error = exitStatus(exitFailure),
			map[string]string{"code": host.Code(&fault), "message": fault.Error()}
	}
	if profilesAsJSON(cmd) {
		if err := printJSON(cmd, printed); err != nil {
			return err
		}
		return status
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, service := range list.Services {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", service.Name, service.Type, service.Request,
			c.Rel(service.Program), service.Host)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, service := range list.Services {
		for _, problem := range service.Problems {
			cmd.PrintErrf("%s: %s\n", service.Name, problem.Message)
		}
	}
	if len(list.Services) == 0 && status == nil {
		cmd.PrintErrln("There are no services here: add a configuration to .vscode/launch.json, " +
			"or a project with `flightdeck services add`.")
	}
	return status
}
