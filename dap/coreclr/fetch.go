package coreclr

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"

	"flightdeck/internal/dotnet/librarysource"
)

// AllowFetching lets an adapter that serves another editor get library source. The adapter does so by running
// `flightdeck dap --fetch`, which calls [Fetch], and downloads only what its launch arguments allow.
func AllowFetching(adapter *exec.Cmd, flightdeck string) {
	setForAdapter(adapter, "FLIGHTDECK_LIBRARY_FETCHER", flightdeck)
	if decompiler := librarysource.Decompiler(); decompiler != "" {
		setForAdapter(adapter, "FLIGHTDECK_LIBRARY_DECOMPILER", decompiler)
	}
}

// Fetch meets the one need that an adapter writes to in, and writes to out why it could not. It gives up when in closes.
func Fetch(ctx context.Context, in io.Reader, out io.Writer) error {
	var request struct {
		Need    librarysource.Need `json:"need"`
		Servers []string           `json:"servers"`
	}
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("read the debug adapter's request: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { // this ends with the process
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	fetcher := librarysource.Fetcher{Servers: request.Servers, Allow: func(context.Context, string) error { return nil }}
	failure := fetcher.Fetch(ctx, request.Need)
	if failure == nil {
		return nil
	}
	_, err := fmt.Fprintln(out, failure)
	return err
}
