//go:build unix

package coreclr

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// Serve replaces this process with the adapter, so that the editor's signals
// and pipes reach it directly. It returns only on failure.
func Serve(_ context.Context, adapter *exec.Cmd) error {
	return fmt.Errorf("start %s: %w", adapter.Path, syscall.Exec(adapter.Path, adapter.Args, adapter.Env))
}
