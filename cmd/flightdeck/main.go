// Flightdeck is a desktop cockpit for .NET developers and their coding agents.
// This package holds flags, subcommands and wiring, one file per subcommand.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/proc"
	"flightdeck/internal/recording"
	"flightdeck/ui/hush"
)

//go:generate go run ../../scripts/resources 0.1.0 ../../assets/icon.png resources_windows_amd64.syso
const version = "0.1.0"

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	leaveConsole := proc.JoinConsole()
	hush.End()
	cobra.MousetrapHelpText = "" // otherwise cobra answers a double click in Explorer by asking for a terminal
	status := execute()
	leaveConsole()
	os.Exit(status)
}

// exitStatus ends the program with a status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a wrong command line that a subcommand itself notices.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := rootCommand()
	started := false // any error that cobra returns before a command starts is wrong usage
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	status, code := exitFailure, host.Code(err)
	fmt.Fprintln(os.Stderr, "flightdeck:", err)
	if _, usage := errors.AsType[usageError](err); usage || !started {
		status, code = exitUsage, "usage"
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	if wantsJSON(os.Args[1:]) {
		_ = printJSON(cmd, map[string]any{"error": errorObject(code, err)})
	}
	return status
}

func errorObject(code string, err error) map[string]string {
	return map[string]string{"code": code, "message": err.Error()}
}

// wantsJSON looks for the flag among the raw arguments, because parsing may have failed before it reached the flag.
func wantsJSON(args []string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if strings.TrimSuffix(arg, "=true") == "--json" {
			return true
		}
	}
	return false
}

func rootCommand() *cobra.Command {
	var trust, last bool
	adapter := dapCommand()
	root := &cobra.Command{
		Use:   "flightdeck [PATH]",
		Short: "A desktop cockpit for .NET developers and their coding agents",
		Long: "Opens the cockpit on PATH: a folder, solution or project. The default is the current folder.\n" +
			"If PATH is a source file, it is shown in the solution that it belongs to.",
		Example: `  flightdeck demo                   try it on a small shop
  flightdeck src/Shop.sln --trust   open a solution without the trust prompt
  flightdeck run https -- --seed    build and run a launch profile
  flightdeck map src/Cart.cs:31 --svg > flow.svg`,
		Version: version, Args: cobra.MaximumNArgs(1), SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flag("interpreter").Changed {
				return adapter.RunE(cmd, nil)
			}
			path := workspacePath(cmd)
			if len(args) == 1 {
				path = args[0]
			} else if last || !cmd.Flag("workspace").Changed && refuseAsFallback(path) != nil {
				return openLast(cmd, trust)
			}
			if _, err := os.Stat(path); err != nil && !strings.ContainsAny(path, `./\`) {
				return unknownWord(cmd, path)
			}
			if recording.IsSaved(path) {
				return openRecording(cmd, path, trust)
			}
			return openWindows(cmd.Context(), cockpit.Options{Path: path, Trusted: trust, GUI: true})
		},
	}
	root.Flags().BoolVar(&trust, "trust", false, "trust the workspace for this run, without asking")
	root.Flags().BoolVar(&last, "last", false, "without a PATH, open the workspace that was open last, or else the demo")
	for _, cmd := range []*cobra.Command{root, adapter} { // a pipeTransport puts this flag after its debuggerPath
		cmd.Flags().String("interpreter", "",
			"act as the debug adapter at the other end of a pipeTransport, which passes `vscode`")
	}
	root.PersistentFlags().StringP("workspace", "w", ".", "the folder, solution or project to work on")
	root.AddCommand(demoCommand(), profilesCommand(), runCommand(), testCommand(), servicesCommand(), mapCommand(),
		changesCommand(), mcpCommand(), roslynMCPCommand(), adapter, doctorCommand(), setupCommand())
	return root
}

func unknownWord(cmd *cobra.Command, word string) error {
	if near := cmd.SuggestionsFor(word); len(near) > 0 {
		return usagef("%q is neither a command nor a folder; did you mean %q?", word, near[0])
	}
	return usagef("%q is neither a command nor a folder", word)
}
