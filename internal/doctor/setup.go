package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"

	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/install"
	"flightdeck/internal/tracing/tracer"
	"flightdeck/manager/roslyn"
)

// Setup installs and compiles whatever is missing, and reports that on log. It prints nothing if there is nothing to
// do.
func Setup(ctx context.Context, log io.Writer) error {
	say := func(text string) { _, _ = fmt.Fprintln(log, text) }
	restored, err := tracer.RestoreStranded(ctx)
	if len(restored) > 0 {
		say(restored.String())
	}
	if err != nil { // the files stay where they are, and all else works
		say(err.Error())
	}
	sdk, err := dotnet.Find()
	if err != nil {
		sdk, err = install.SDK(ctx, install.MicrosoftInstaller, log)
		if err != nil {
			return err
		}
	}
	if _, err := sdk.Compile(ctx, roslyn.Program(), say); err != nil {
		return err
	}
	if _, err := sdk.Compile(ctx, dotnet.BuildHost(), say); err != nil {
		return err
	}
	if _, err := sdk.Compile(ctx, tracer.DotNet(), say); err != nil {
		return err
	}
	if coreclr.Supported() {
		_, err = sdk.Compile(ctx, coreclr.Program(), say)
	} else if _, missing := findNetcoredbg(); missing != nil {
		_, err = netcoredbg.Install(ctx, netcoredbg.Releases, say)
	}
	if errors.Is(err, netcoredbg.ErrNoRelease) { // everything except debugging works without it, so the setup continues
		say(err.Error())
		return nil
	}
	return err
}
