package install_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/install"
	"flightdeck/internal/testkit/rig"
)

func TestInstallRunsTheInstaller(t *testing.T) {
	tools := t.TempDir()
	for _, name := range []string{"bash", "mkdir", "touch"} {
		path, err := exec.LookPath(name)
		rig.Must(t, errors.Join(err, os.Symlink(path, filepath.Join(tools, name))))
	}
	t.Setenv("PATH", tools)
	t.Setenv("DOTNET_ROOT", "")
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(w, `mkdir -p "$4/sdk/$2"; touch "$4/dotnet" "$4/sdk/$2/dotnet.dll"`)
		if r.URL.Path == "/broken.sh" {
			_, _ = fmt.Fprintln(w, "exit 1")
		}
	}))
	defer server.Close()

	var log strings.Builder
	if _, err := install.SDK(t.Context(), server.URL+"/broken", &log); !strings.Contains(fmt.Sprint(err),
		"Install version 8 or later yourself") {
		t.Fatalf("a failed installation gave %v", err)
	}
	if sdk, err := dotnet.Find(); err == nil {
		t.Fatalf("half an installation is found: %+v", sdk)
	}
	sdk, err := install.SDK(t.Context(), server.URL+"/good", &log)
	if err != nil || sdk.Major() < dotnet.MinimumMajor || !strings.Contains(log.String(), "Installing .NET SDK "+sdk.Version) {
		t.Fatalf("got %+v, %v, after: %s", sdk, err, &log)
	}
}
