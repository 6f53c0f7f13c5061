package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit/changes"
)

func changesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "changes [BASE]",
		Short: "List the members that differ from a git revision, by default from HEAD",
		Example: "  flightdeck changes\n" +
			"  flightdeck changes main... --json   since this branch left main",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := openHeadless(cmd)
			if err != nil {
				return err
			}
			defer c.Close()
			review, err := c.Changes.Compare(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			for _, alert := range c.Alerts.Get() {
				cmd.PrintErrln(alert.Text)
			}
			if asJSON {
				return printJSON(cmd, review)
			}
			return printChanges(cmd.OutOrStdout(), review)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each member's callers and tests")
	return cmd
}

func printChanges(out io.Writer, review *changes.Review) error {
	var text strings.Builder
	for _, cosmetic := range []bool{false, true} {
		for _, m := range review.Members {
			if (m.Change == changes.Cosmetic) != cosmetic {
				continue
			}
			story := m.Story()
			if review.HasCoverage && len(m.UntestedLines) > 0 {
				story = strings.TrimPrefix(fmt.Sprintf("%s; untested lines %v", story, m.UntestedLines), "; ")
			}
			fmt.Fprintf(&text, "%s\t%s  %s:%d%s\n", m.Change, m.Symbol, m.File, m.Line, inBrackets(story))
		}
		for _, file := range review.Files {
			if (file.Change == changes.Cosmetic) == cosmetic {
				fmt.Fprintf(&text, "%s\t%s%s\n", file.Change, file.File, inBrackets(file.Note))
			}
		}
	}
	for _, dependency := range review.Dependencies {
		note := ""
		if dependency.Cycle {
			note = "in a cycle"
		}
		fmt.Fprintf(&text, "%s\t%s -> %s%s\n", dependency.Change, dependency.From, dependency.To, inBrackets(note))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, text.String()+review.Summary()); err != nil {
		return err
	}
	return table.Flush()
}

func inBrackets(note string) string {
	if note == "" {
		return ""
	}
	return "  (" + note + ")"
}
