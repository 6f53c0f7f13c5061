package main

import (
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/store"
)

var placePattern = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::([1-9]\d{0,8}))?$`)

type mapFlags struct {
	profile, level string
	format         string
	place          []string // file, line and column; nil for the solution map
}

func mapCommand() *cobra.Command {
	var flags mapFlags
	cmd := &cobra.Command{
		Use:   "map [FILE:LINE] --json|--dot|--svg|--png",
		Short: "Print the flow map at a position, or without one the solution map",
		Example: "  flightdeck map src/Shop.Core/Pricing.cs:20 --svg > total.svg\n" +
			"  flightdeck map --level type --dot",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.read(cmd, args); err != nil {
				return err
			}
			return printMap(cmd, flags)
		},
	}
	cmd.Flags().StringVar(&flags.profile, "profile", "",
		"the Roslyn profile `ID` (default: that of Auto-Focus, or of the MFD)")
	cmd.Flags().StringVar(&flags.level, "level", graph.Project, "what the solution map shows: project, namespace or type")
	cmd.Flags().Bool("json", false, "print JSON (the default)")
	cmd.Flags().Bool("dot", false, "print Graphviz's language")
	cmd.Flags().Bool("svg", false, "print an SVG picture")
	cmd.Flags().Bool("png", false, "print a PNG picture")
	return cmd
}

func (f *mapFlags) read(cmd *cobra.Command, args []string) error {
	formats := slices.DeleteFunc([]string{"json", "dot", "svg", "png"}, func(name string) bool {
		return cmd.Flag(name).Value.String() != "true"
	})
	f.format = append(formats, "json")[0]
	switch {
	case len(formats) > 1:
		return usagef("choose one of --json, --dot, --svg and --png")
	case !slices.Contains(graph.Levels(), f.level):
		return usagef("--level is project, namespace or type, not %q", f.level)
	case len(args) == 0:
		return nil
	case len(args) > 1 || !placePattern.MatchString(args[0]):
		return usagef("a position is FILE:LINE, with lines counted from 1, as in src/Shop.Core/Pricing.cs:20")
	case cmd.Flag("level").Changed:
		return usagef("--level is for the solution map: leave out either it or the position")
	}
	f.place = placePattern.FindStringSubmatch(args[0])[1:]
	return nil
}

func printMap(cmd *cobra.Command, flags mapFlags) error {
	c, err := openHeadless(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	m, err := queryMap(cmd, c, flags)
	for _, alert := range c.Alerts.Get() {
		if err == nil || alert.Text != err.Error() {
			cmd.PrintErrln(alert.Text)
		}
	}
	if err != nil {
		return err
	}
	if m.Truncated {
		cmd.PrintErrf("The map is truncated by the max_nodes_per_query of profile %s.\n", m.Profile)
	}
	if flags.format == "json" {
		return printJSON(cmd, m)
	}
	painter := draw.Painter{Font: draw.PlainFont()}
	return layout.Export(cmd.OutOrStdout(), flags.format, m, layout.Any(m, painter.Font), painter)
}

func queryMap(cmd *cobra.Command, c *cockpit.Cockpit, flags mapFlags) (graph.Map, error) {
	if flags.place == nil {
		return c.EFB.Map(cmd.Context(), flags.level, flags.profile, false)
	}
	// A shell completes paths from the current folder, which may not be the workspace.
	file := c.Abs(flags.place[0])
	if _, err := os.Stat(file); err != nil {
		if _, err := os.Stat(flags.place[0]); err == nil {
			file = store.Resolve(flags.place[0])
		}
	}
	line, _ := strconv.Atoi(flags.place[1])
	column, _ := strconv.Atoi(flags.place[2]) // 0 if there is none
	m, err := c.Flow.At(cmd.Context(), file, line, column, flags.profile)
	if err == nil && m.Scope == "" {
		cmd.PrintErrf("%s:%d is in no method, property or handler, so the map is empty.\n", c.Rel(file), line)
	}
	return m, err
}
