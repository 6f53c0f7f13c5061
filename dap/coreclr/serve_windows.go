package coreclr

import (
	"context"
	"os"
	"os/exec"

	"flightdeck/internal/proc"
)

// Serve runs the adapter on this process's standard streams until it ends.
func Serve(ctx context.Context, adapter *exec.Cmd) error {
	adapter.Stdin, adapter.Stdout, adapter.Stderr = os.Stdin, os.Stdout, os.Stderr
	return proc.Run(ctx, adapter)
}
