package main

import (
	"github.com/spf13/cobra"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
)

func dapCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dap",
		Short: "Run the .NET debug adapter on standard input and output",
		Long:  "Speaks the Debug Adapter Protocol, for any editor. It takes the coreclr launch and attach arguments.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sdk, err := dotnet.Find()
			if err != nil {
				return err
			}
			adapter, err := coreclr.Command(cmd.Context(), sdk, func(step string) { cmd.PrintErrln(step) })
			if err != nil {
				return err
			}
			return coreclr.Serve(cmd.Context(), adapter)
		},
	}
}
