package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc"
	"flightdeck/profiles"
)

func runCommand() *cobra.Command {
	var noBrowser bool
	command := &cobra.Command{
		Use:   "run [ID] [-- ARGS]",
		Short: "Build and run a launch profile without the debugger",
		Long: "Builds and runs a launch profile; by default the active one. ARGS replace the profile's arguments.\n" +
			"Standard input, standard output and the exit status are the program's.",
		RunE: func(cmd *cobra.Command, args []string) error {
			var request cockpit.LaunchRequest
			if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
				args, request.Args = args[:dash], args[dash:]
			}
			if len(args) > 1 {
				return usagef("run takes one profile id; the program's arguments go after --")
			}
			request.Profile = append(args[:len(args):len(args)], "")[0]
			plan, err := prepareRun(cmd, request)
			if err != nil {
				return err
			}
			return runPlan(cmd, plan, !noBrowser)
		},
	}
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "open no browser, even if the profile asks for one")
	return command
}

// prepareRun closes the cockpit again, so that only the program runs on.
func prepareRun(cmd *cobra.Command, request cockpit.LaunchRequest) (*profiles.Plan, error) {
	c, err := cockpit.Open(cockpit.Options{Path: workspacePath(cmd), Trusted: true})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.Launch.Build.Printed.Subscribe(func(text string) { cmd.PrintErr(text) })
	return c.Launch.Prepare(cmd.Context(), request)
}

func runPlan(cmd *cobra.Command, plan *profiles.Plan, browser bool) error {
	child := plan.Command()
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	// A program can read the terminal only from our own process group, where Ctrl+C reaches it too.
	start, interactive := proc.Start, term.IsTerminal(int(os.Stdin.Fd()))
	if interactive {
		start = proc.StartForeground
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	process, err := start(child)
	if err != nil {
		return err
	}
	var opening sync.WaitGroup
	defer opening.Wait()
	ctx, ended := context.WithCancel(cmd.Context())
	defer ended()
	if browser {
		opening.Go(func() { openPage(ctx, cmd, plan) })
	}
	for {
		select {
		case <-process.Done():
			return exitStatus(process.ExitCode())
		case received := <-signals:
			if !interactive || received != os.Interrupt {
				_ = child.Process.Signal(received)
			}
		}
	}
}

func openPage(ctx context.Context, cmd *cobra.Command, plan *profiles.Plan) {
	if page := plan.AwaitPage(ctx, nil); page != "" {
		if err := profiles.OpenPage(page); err != nil {
			cmd.PrintErrln("flightdeck:", err)
		}
	}
}
