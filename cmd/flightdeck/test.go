package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/tests"
)

type testFlags struct {
	list, affected, json bool
	coverage             string
}

func testCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [FILTER]",
		Short: "Build and run the tests",
		Long: "Builds and runs the tests that have FILTER in their full name; by default all.\n" +
			"The exit status is 1 if a test fails, or if none is found.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := openHeadless(cmd)
			if err != nil {
				return err
			}
			defer c.Close()
			filter := strings.Join(args, "")
			if flags.list {
				return listTests(cmd, c, filter, flags)
			}
			return runTests(cmd, c, filter, flags)
		},
	}
	command.Flags().BoolVar(&flags.list, "list", false, "list the tests, with no build")
	command.Flags().BoolVar(&flags.affected, "affected", false, "run only failed and new tests, and those that changes can reach")
	command.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	command.Flags().StringVar(&flags.coverage, "coverage", "", "write the coverage to `FILE`, as Cobertura")
	addRecordFlag(command)
	command.MarkFlagsMutuallyExclusive("list", "record")
	command.MarkFlagsMutuallyExclusive("coverage", "record")
	command.MarkFlagsMutuallyExclusive("list", "affected")
	command.MarkFlagsMutuallyExclusive("list", "coverage")
	return command
}

func listTests(cmd *cobra.Command, c *cockpit.Cockpit, filter string, flags testFlags) error {
	listed, err := c.Tests.ListMatching(cmd.Context(), filter)
	if err == nil && len(listed) == 0 {
		err = host.Fail(tests.CodeNoTests, "no test was found")
	}
	if flags.json {
		return printOutcome(cmd, c.Tests.DescribeList(listed), err)
	}
	for _, test := range listed {
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), testTitle(test))
	}
	return err
}

func runTests(cmd *cobra.Command, c *cockpit.Cockpit, filter string, flags testFlags) error {
	recording, err := recordingFile(cmd)
	if err != nil {
		return err
	}
	c.Build.Printed.SubscribeInline(func(text string) { cmd.PrintErr(text) })
	// Roslyn has listed the tests by then, and would go on to check the whole solution while they run.
	c.Tests.Started.SubscribeInline(func(tests.Report) { c.Analysis.Close() })
	report, err := c.Tests.Run(cmd.Context(), tests.Request{Filter: filter, Affected: flags.affected, Record: recording != ""})
	if errors.Is(err, context.Canceled) {
		err = host.Fail("cancelled", "the run was stopped")
	}
	for _, note := range report.Notes {
		cmd.PrintErrln(note + ".")
	}
	for _, problem := range report.Problems {
		cmd.PrintErrln("flightdeck:", c.Relative(problem.Error()))
	}
	if flags.coverage != "" && err == nil {
		err = exportCoverage(cmd, c, flags.coverage, report)
	}
	if err == nil || c.Recorder.Get().Chosen != nil {
		err = cmp.Or(err, saveRecordings(cmd, c, recording))
	}
	if flags.json {
		err = printOutcome(cmd, c.Tests.DescribeReport(report), err)
	} else if len(report.Tests) > report.NotRun || err == nil {
		printResults(cmd.OutOrStdout(), c, report)
	}
	if err == nil && !report.Good() {
		return exitStatus(exitFailure)
	}
	return err
}

// exportCoverage leaves out what earlier runs have covered, unless the run has left out tests because those still hold.
func exportCoverage(cmd *cobra.Command, c *cockpit.Cockpit, file string, report tests.Report) error {
	path, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	only := report.Tests
	if report.Request.Affected {
		only = nil
	}
	total, err := c.Coverage.Export(path, only)
	if err != nil {
		return err
	}
	for _, gap := range c.Coverage.Gaps() {
		cmd.PrintErrln(gap + ".")
	}
	cmd.PrintErrf("%d of %d lines are covered; wrote %s\n", total.Covered, total.Lines, file)
	return nil
}

// printOutcome prints one JSON object, which holds the results so far beside any error.
func printOutcome(cmd *cobra.Command, data host.Object, err error) error {
	if err == nil {
		return printJSON(cmd, data)
	}
	cmd.PrintErrln("flightdeck:", err)
	data["error"] = errorObject(host.Code(err), err)
	return cmp.Or(printJSON(cmd, data), error(exitStatus(exitFailure)))
}

func printResults(out io.Writer, c *cockpit.Cockpit, report tests.Report) {
	indent := func(text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			_, _ = fmt.Fprintln(out, "   ", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, test := range report.Tests[:report.Failed] {
		_, _ = fmt.Fprintf(out, "FAILED %s\n", testTitle(test))
		indent(c.Relative(test.Message))
		frames := c.Tests.OwnFrames(test)
		if len(frames) == 0 && test.FailureFile != "" {
			frames = []string{fmt.Sprintf("at %s:%d", c.Rel(test.FailureFile), test.FailureLine)}
		}
		indent(strings.Join(frames, "\n"))
		if test.Output != "" {
			indent("Output:\n" + test.Output)
		}
	}
	if len(report.Tests) == 0 && report.Good() {
		_, _ = fmt.Fprintln(out, "No test is affected.")
		return
	}
	_, _ = fmt.Fprintf(out, "%v in %.1f s\n", report.Tally, report.Duration.Seconds())
}

func testTitle(test *tests.Test) string {
	if test.Framework != "" {
		return test.Name + " [" + test.Framework + "]"
	}
	return test.Name
}
