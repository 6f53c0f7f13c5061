package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit"
	"flightdeck/profiles"
)

func profilesCommand() *cobra.Command {
	group := &cobra.Command{
		Use: "profiles", Short: "List, show, choose, import and export launch profiles", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("say what to do: list, show, use, import or export")
		},
	}
	group.PersistentFlags().Bool("json", false, "print JSON")
	importCommand := profilesAction("import [FILE]", "Write launchSettings profiles into launch-profiles.toml",
		cobra.MaximumNArgs(1), importProfiles)
	importCommand.Flags().String("project", "", "the project that FILE's profiles start, if FILE lies in none")
	group.AddCommand(
		profilesAction("list", "List the profiles, and those that cannot run", cobra.NoArgs, listProfiles),
		profilesAction("show [ID]", "Show a profile; by default the active one", cobra.MaximumNArgs(1), showProfile),
		profilesAction("use ID", "Make a profile the active one", cobra.ExactArgs(1), useProfile),
		importCommand,
		profilesAction("export [ID]", "Print one profile, or all, as launchSettings JSON", cobra.MaximumNArgs(1),
			exportProfiles),
	)
	return group
}

// profilesAction makes a subcommand that takes at most one argument.
func profilesAction(
	use, short string, args cobra.PositionalArgs, act func(*cobra.Command, *cockpit.Cockpit, string) error,
) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		c, err := openHeadless(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return act(cmd, c, append(args, "")[0])
	}}
}

func profilesAsJSON(cmd *cobra.Command) bool { return cmd.Flag("json").Value.String() == "true" }

func listProfiles(cmd *cobra.Command, c *cockpit.Cockpit, _ string) error {
	return printCatalog(cmd, c.Profiles.Get().Shown(c.Root))
}

func printCatalog(cmd *cobra.Command, catalog profiles.Catalog) error {
	for _, problem := range catalog.Problems {
		cmd.PrintErrln(problem.Error())
	}
	if profilesAsJSON(cmd) {
		return printJSON(cmd, catalog)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, profile := range catalog.Profiles {
		mark := map[bool]string{true: "*", false: " "}[profile.ID == catalog.Active]
		_, _ = fmt.Fprintf(table, "%s %s\t%s\t%s\t%s\n", mark, profile.ID, profile.Project, profile.Configuration,
			profile.Summary())
	}
	for _, skipped := range catalog.Skipped {
		_, _ = fmt.Fprintf(table, "  skipped %q in %s: %s\n", skipped.Name, skipped.File, skipped.Reason)
	}
	if catalog.Importable > 0 {
		cmd.PrintErrf("launchSettings has %d more, which `flightdeck profiles import` adds.\n", catalog.Importable)
	} else if len(catalog.Profiles) == 0 && catalog.Fault == nil {
		cmd.PrintErrln("There are no launch profiles here.")
	}
	if err := table.Flush(); err != nil || len(catalog.Profiles) > 0 || catalog.Fault == nil {
		return err
	}
	return exitStatus(exitFailure)
}

func showProfile(cmd *cobra.Command, c *cockpit.Cockpit, id string) error {
	profile, err := c.Profiles.Get().Shown(c.Root).Find(id)
	if err != nil {
		return err
	}
	if profilesAsJSON(cmd) {
		return printJSON(cmd, profile)
	}
	rows := [][2]string{
		{"id", profile.ID}, {"project", profile.Project}, {"configuration", profile.Configuration},
		{"framework", profile.Framework},
		{"executable", profile.Executable}, {"program_args", profiles.JoinArgs(profile.ProgramArgs)},
		{"working_directory", profile.WorkingDirectory}, {"application_urls", string(profile.ApplicationURLs)},
		{"launch_browser", fmt.Sprint(profile.LaunchBrowser)}, {"launch_url", profile.LaunchURL},
	}
	for _, name := range slices.Sorted(maps.Keys(profile.Env)) {
		rows = append(rows, [2]string{"env", name + "=" + profile.Env[name]})
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, row := range append(rows, [2]string{"note", profile.Note}) {
		if row[1] != "" {
			_, _ = fmt.Fprintf(table, "%s\t%s\n", row[0], row[1])
		}
	}
	return table.Flush()
}

func useProfile(cmd *cobra.Command, c *cockpit.Cockpit, id string) error {
	if err := c.Profiles.Use(id); err != nil {
		return err
	}
	if profilesAsJSON(cmd) {
		return listProfiles(cmd, c, "")
	}
	cmd.PrintErrf("The active launch profile is %q.\n", c.Profiles.Get().Active)
	return nil
}

func importProfiles(cmd *cobra.Command, c *cockpit.Cockpit, file string) error {
	result, err := c.Profiles.Import(typedPath(c, file), typedPath(c, cmd.Flag("project").Value.String()))
	if err != nil {
		return err
	}
	catalog := c.Profiles.Get().With(result).Shown(c.Root)
	cmd.PrintErrf("Profiles added to %s: %d.\n", c.Rel(catalog.File), len(result.Added))
	return printCatalog(cmd, catalog)
}

// typedPath resolves a path against the current folder, or against the workspace if the path exists only there.
func typedPath(c *cockpit.Cockpit, path string) string {
	if _, err := os.Stat(path); err != nil && path != "" {
		return c.Abs(path)
	}
	return path
}

func exportProfiles(cmd *cobra.Command, c *cockpit.Cockpit, id string) error {
	content, remarks, err := c.Profiles.Get().Export(id)
	if err != nil {
		return err
	}
	for _, remark := range remarks {
		cmd.PrintErrln(remark)
	}
	_, err = cmd.OutOrStdout().Write(content)
	return err
}
