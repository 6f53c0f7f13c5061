package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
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
			var target run.Target
			if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
				args, target.Args = args[:dash], args[dash:]
			}
			if len(args) > 1 {
				return usagef("run takes one profile id; the program's arguments go after --")
			}
			target.Profile = append(args[:len(args):len(args)], "")[0]
			return runTarget(cmd, target, !noBrowser)
		},
	}
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "open no browser, even if the profile asks for one")
	addRecordFlag(command)
	return command
}

func runTarget(cmd *cobra.Command, target run.Target, browser bool) error {
	recording, err := recordingFile(cmd)
	if err != nil {
		return err
	}
	target.Record = recording != ""
	c, err := openQuietly(cmd, true)
	if err != nil {
		return err
	}
	defer c.Close()
	c.Build.Printed.SubscribeInline(func(text string) { cmd.PrintErr(text) })
	signals := make(chan os.Signal, 1)
	defer signal.Stop(signals)
	interactive := term.IsTerminal(int(os.Stdin.Fd()))
	var child *exec.Cmd
	var process *proc.Process
	printed := host.NewOutput()
	plan, err := c.Run.LaunchInTerminal(cmd.Context(), target, func(program *exec.Cmd, plan *profiles.Plan) (_ *proc.Process, err error) {
		child = program
		child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
		if plan.AppHost {
			reportProjects(cmd, c)
		}
		if browser && plan.AppHost && plan.OpensPage() { // only its output tells the dashboard's login page
			child.Stdout = io.MultiWriter(os.Stdout, printed.Writer(host.CategoryStdout))
		}
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		// A program can read the terminal only if it is in our own process group, where Ctrl+C reaches it too.
		if interactive {
			process, err = proc.StartForeground(child)
		} else {
			process, err = proc.Start(child)
		}
		return process, err
	})
	if err != nil {
		return err
	}
	var opening sync.WaitGroup
	defer opening.Wait()
	ctx, ended := context.WithCancel(cmd.Context())
	defer ended()
	if browser {
		opening.Go(func() { openPage(ctx, cmd, plan, printed) })
	}
	for {
		select {
		case <-process.Done():
			if err := saveRecordings(cmd, c, recording); err != nil {
				return err
			}
			return exitStatus(process.ExitCode())
		case received := <-signals:
			if !interactive || received != os.Interrupt {
				_ = child.Process.Signal(received)
			}
		}
	}
}

// reportProjects prints why a project of an app host has failed, which Aspire shows nowhere.
func reportProjects(cmd *cobra.Command, c *cockpit.Cockpit) {
	shown := map[string]bool{}
	host.Follow(c.Host, c.Alerts.Topic, func(alerts []host.Alert) {
		for _, alert := range alerts {
			if alert.Level == host.LevelFailure && !shown[alert.Text] {
				shown[alert.Text] = true
				cmd.PrintErrln("flightdeck:", alert.Text)
			}
		}
	})
}

func openPage(ctx context.Context, cmd *cobra.Command, plan *profiles.Plan, printed *host.Output) {
	if page := plan.AwaitPage(ctx, func() string { return printed.Text(host.CategoryStdout) }); page != "" {
		if err := profiles.OpenPage(page); err != nil {
			cmd.PrintErrln("flightdeck:", err)
		}
	}
}
