package diagnosticport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/Microsoft/go-winio"
)

// dial waits while the runtime's pipe is busy with another client.
func dial(ctx context.Context, _ string, pid int) (io.ReadWriteCloser, error) {
	pipe, err := winio.DialPipeContext(ctx, fmt.Sprintf(`\\.\pipe\dotnet-diagnostic-%d`, pid))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoEndpoint
	}
	return pipe, err
}
