// Package install gets a .NET SDK for a person who has none.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// installedVersion is the SDK that is fetched.
const installedVersion = "10.0.100"

// MicrosoftInstaller is the address of Microsoft's install script, without its extension.
const MicrosoftInstaller = "https://dot.net/v1/dotnet-install"

// SDK installs an SDK in the user's data folder, where dotnet.Find looks last. It needs no administrator. It uses
// micromamba if that is installed, and otherwise the script at the address installer. It writes its progress to log.
func SDK(ctx context.Context, installer string, log io.Writer) (dotnet.SDK, error) {
	unlock, err := store.Lock(ctx, dotnet.OwnDir())
	if err != nil {
		return dotnet.SDK{}, err
	}
	defer unlock()
	if sdk, err := dotnet.Find(); err == nil {
		return sdk, nil
	}
	var failures []error
	for _, install := range []func() error{
		func() error { return installWithMamba(ctx, log) },
		func() error { return installWithScript(ctx, installer, log) },
	} {
		if err := errors.Join(store.RemoveAll(dotnet.OwnDir()), os.MkdirAll(filepath.Dir(dotnet.OwnDir()), 0o755)); err != nil {
			return dotnet.SDK{}, err
		}
		err = install()
		if err == nil {
			return dotnet.Find()
		}
		if !errors.Is(err, exec.ErrNotFound) {
			failures = append(failures, err)
		}
	}
	_ = store.RemoveAll(dotnet.OwnDir()) // half an SDK must not be found later
	return dotnet.SDK{}, fmt.Errorf("the .NET SDK could not be installed: %[2]w\nInstall version %[1]d or later "+
		"yourself, and put dotnet on PATH or set DOTNET_ROOT. "+
		"Where Microsoft's hosts are out of reach, put micromamba on PATH and try again, to get it from conda-forge",
		dotnet.MinimumMajor, errors.Join(failures...))
}

func installWithMamba(ctx context.Context, log io.Writer) error {
	mamba, err := exec.LookPath("micromamba")
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(log, "Installing .NET SDK %s in %s with micromamba\n", installedVersion, dotnet.OwnDir())
	return runLogged(ctx, log, mamba, "create", "-q", "-y", "-p", dotnet.OwnDir(), "--override-channels", "-c",
		"conda-forge", "dotnet="+installedVersion)
}

func installWithScript(ctx context.Context, installer string, log io.Writer) error {
	_, _ = fmt.Fprintf(log, "Installing .NET SDK %s in %s with Microsoft's installer\n", installedVersion, dotnet.OwnDir())
	root := filepath.Join(dotnet.OwnDir(), "lib", "dotnet")
	script := filepath.Join(dotnet.OwnDir(), "install.sh")
	command := []string{"bash", script, "--version", installedVersion, "--install-dir", root, "--no-path"}
	if runtime.GOOS == "windows" {
		script = filepath.Join(dotnet.OwnDir(), "install.ps1")
		command = []string{
			"powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", script, "-Version", installedVersion,
			"-InstallDir", root, "-NoPath",
		}
	}
	if err := download(ctx, installer+filepath.Ext(script), script); err != nil {
		return err
	}
	return runLogged(ctx, log, command[0], command[1:]...)
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, store.MaxSize))
	if err != nil {
		return err
	}
	return store.Write(path, content)
}

func runLogged(ctx context.Context, log io.Writer, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(program), err)
	}
	return nil
}
