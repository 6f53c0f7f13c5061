package terminals

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/terminal"
)

// earlyEnd is the time within which a shell that fails is taken not to have started. Its terminal then stays, to be read.
const earlyEnd = 2 * time.Second

// outerVariables describe the terminal that Flightdeck itself was started in.
var outerVariables = []string{"COLUMNS", "LINES", "TMUX", "TMUX_PANE", "STY", "TERM_PROGRAM_VERSION", "VTE_VERSION", "WT_SESSION"}

// shellLine gives the command line of the person's shell.
func shellLine() []string {
	switch runtime.GOOS {
	case "windows":
		if named, err := exec.LookPath(os.Getenv("SHELL")); err == nil {
			return []string{named}
		}
		if newer, err := exec.LookPath("pwsh.exe"); err == nil {
			return []string{newer, "-NoLogo"}
		}
		return []string{"powershell.exe", "-NoLogo"}
	case "darwin": // there the PATH is set at login
		return []string{cmp.Or(os.Getenv("SHELL"), "/bin/zsh"), "-l"}
	}
	return []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
}

// EnsureShell starts a shell if there is no terminal, unless the folder is not trusted: a shell's prompt can run what the
// folder holds, such as the programs that its git configuration names.
func (t *Terminals) EnsureShell() {
	if t.Get().Active == nil && t.host.Trust.Get() {
		t.NewShell(t.host.Root)
	}
}

// NewShell adds a terminal with the person's shell in a folder, and gives it the keyboard. It does not wait.
func (t *Terminals) NewShell(folder string) {
	line := shellLine()
	one := t.newTerminal(strings.TrimSuffix(filepath.Base(line[0]), ".exe"), folder)
	t.add(one)
	t.called.Emit(ToType)
	t.host.Go(func(context.Context) error {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir = folder
		cmd.Env = shellEnvironment(cmd.Environ())
		started := time.Now()
		session, err := t.start(one, cmd, nil)
		if err != nil {
			t.Close(one)
			return fmt.Errorf("the shell did not start: %w", err)
		}
		t.await(one, session)
		if code := session.ExitCode(); code != 0 && time.Since(started) < earlyEnd {
			t.finish(one, "%s exited with code %d.", one.Name, code)
		} else {
			t.Close(one)
		}
		return nil
	})
}

// shellEnvironment describes our terminal, and lets the shell find an SDK that only Flightdeck knows of.
func shellEnvironment(env []string) []string {
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(outerVariables, name)
	})
	for name, value := range terminal.Variables {
		env = append(env, name+"="+value)
	}
	if _, err := exec.LookPath("dotnet"); err == nil {
		return env
	}
	if sdk, err := dotnet.Find(); err == nil {
		env = append(env, "DOTNET_ROOT="+sdk.Root, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+sdk.Root)
	}
	return env
}
