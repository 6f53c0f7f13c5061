package shortcut

import (
	"context"
	"os"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
)

func init() {
	if len(os.Args) != 2 || os.Args[1] != "dap" {
		return
	}
	sdk, err := dotnet.Find()
	if err != nil {
		return
	}
	if assembly, compiled := sdk.Compiled(coreclr.Program()); compiled {
		_ = coreclr.Serve(context.Background(), coreclr.CommandFor(sdk, assembly))
	}
}
