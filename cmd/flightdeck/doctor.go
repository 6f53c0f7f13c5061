package main

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"flightdeck/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing, and how to fix it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := doctor.Examine(workspacePath(cmd))
			write := printReport
			if asJSON {
				write = printReportJSON
			}
			if err := write(cmd, report); err != nil || report.OK {
				return err
			}
			return exitStatus(exitFailure)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printReport(cmd *cobra.Command, report doctor.Report) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, check := range report.Checks {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", check.Status, check.Name, check.Detail)
		if check.Fix != "" {
			_, _ = fmt.Fprintf(table, "\t\tfix: %s\n", check.Fix)
		}
	}
	return table.Flush()
}

// printReportJSON prints the report as one object. If a check has failed, the object also has the usual "error".
func printReportJSON(cmd *cobra.Command, report doctor.Report) error {
	output := struct {
		doctor.Report
		Error map[string]string `json:"error,omitempty"`
	}{Report: report}
	var failures []error
	for _, check := range report.Checks {
		if check.Status == doctor.Failed {
			failures = append(failures, fmt.Errorf("%s: %s", check.Detail, check.Fix))
		}
	}
	if len(failures) > 0 {
		output.Error = map[string]string{"code": "not_ready", "message": errors.Join(failures...).Error()}
	}
	return printJSON(cmd, output)
}
