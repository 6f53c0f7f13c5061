package main

import (
	"os"

	"github.com/spf13/cobra"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/reload"
)

func dapCommand() *cobra.Command {
	var fetch, hotReload, record bool
	var saved string
	command := &cobra.Command{
		Use:   "dap",
		Short: "Run the .NET debug adapter on standard input and output",
		Long:  "Speaks the Debug Adapter Protocol, for any editor. It takes the coreclr launch and attach arguments.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if fetch {
				return coreclr.Fetch(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			}
			if saved != "" {
				return serveReplay(cmd, saved)
			}
			sdk, err := dotnet.Find()
			if err != nil {
				return err
			}
			adapter, err := coreclr.Command(cmd.Context(), sdk, func(step string) { cmd.PrintErrln(step) })
			if err != nil {
				return err
			}
			if self, err := os.Executable(); err == nil {
				coreclr.AllowFetching(adapter, self)
			}
			if record {
				return serveRecorded(cmd, adapter)
			}
			if hotReload {
				return reload.Serve(cmd.Context(), adapter, cmd.InOrStdin(), cmd.OutOrStdout())
			}
			return coreclr.Serve(cmd.Context(), adapter)
		},
	}
	command.Flags().BoolVar(&hotReload, "hot-reload", false, "also answer the request flightdeck/hotReload")
	command.Flags().BoolVar(&record, "record", false, "record the program, and answer stepBack and reverseContinue")
	command.Flags().StringVar(&saved, "replay", "", "show the saved recording `FILE` in place of a program")
	command.MarkFlagsMutuallyExclusive("hot-reload", "record", "replay")
	command.Flags().BoolVar(&fetch, "fetch", false, "get one file of library source for the adapter")
	_ = command.Flags().MarkHidden("fetch") // it fails only for a flag that does not exist
	return command
}
