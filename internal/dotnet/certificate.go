package dotnet

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// certificateTrust is how long a positive answer is cached, since asking takes half a second.
const certificateTrust = 24 * time.Hour

// HasDevCertificate reports whether there is a valid ASP.NET Core development
// certificate, trusted or not.
func (s SDK) HasDevCertificate(ctx context.Context) bool {
	checked := filepath.Join(store.CacheDir(), "dev-certificate")
	state := ""
	if home, err := os.UserHomeDir(); err == nil && runtime.GOOS == "linux" {
		files, _ := filepath.Glob(filepath.Join(home, ".dotnet", "corefx", "cryptography", "x509stores", "my", "*.pfx"))
		if len(files) == 0 {
			return false
		}
		state = strings.Join(files, "\n")
	}
	if info, err := os.Stat(checked); err == nil && time.Since(info.ModTime()) < certificateTrust {
		if known, _ := os.ReadFile(checked); string(known) == state {
			return true
		}
	}
	if proc.Run(ctx, s.Command("dev-certs", "https", "--check", "--quiet")) != nil {
		return false
	}
	_ = store.Write(checked, []byte(state))
	return true
}
