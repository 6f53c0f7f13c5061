package diagnosticport

import (
	"context"
	"fmt"
	"io"
	"os"
)

func dial(_ context.Context, _ string, pid int) (io.ReadWriteCloser, error) {
	return os.OpenFile(fmt.Sprintf(`\\.\pipe\dotnet-diagnostic-%d`, pid), os.O_RDWR, 0)
}
