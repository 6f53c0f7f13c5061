package librarysource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// decompileTimeout allows for the runtime's core library, which takes a few minutes.
const decompileTimeout = 10 * time.Minute

// partialFailure is the exit code with which ilspycmd says that it could not decompile everything.
const partialFailure = 70

// ErrNoDecompiler says how to get the decompiler.
var ErrNoDecompiler = errors.New("to see decompiled code, run `dotnet tool install --global ilspycmd`")

// Decompiler finds ilspycmd on PATH, or where `dotnet tool install --global` puts it. It returns "" if there is none.
func Decompiler() string {
	home, _ := os.UserHomeDir()
	for _, name := range []string{"ilspycmd", filepath.Join(home, ".dotnet", "tools", "ilspycmd")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func decompile(ctx context.Context, need Need, file string) error {
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	decompiler := Decompiler()
	if decompiler == "" {
		return ErrNoDecompiler
	}
	if !filepath.IsAbs(need.Assembly) {
		return fmt.Errorf("the assembly %q has no absolute path", need.Assembly)
	}
	ctx, cancel := context.WithTimeout(ctx, decompileTimeout)
	defer cancel()
	unlock, err := store.Lock(ctx, file)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(file); err == nil { // it was made while we waited for the lock
		return nil
	}
	content, err := runDecompiler(ctx, decompiler, need)
	if err != nil {
		return fmt.Errorf("ilspycmd cannot decompile %s: %w", filepath.Base(need.Assembly), err)
	}
	return save(file, content)
}

func runDecompiler(ctx context.Context, decompiler string, need Need) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "flightdeck-decompiled")
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.RemoveAll(scratch) }()
	what := []string{"--generate-pdb", "--outputdir", scratch}
	if need.Type != "" {
		what = []string{"--type=" + need.Type}
	}
	// Without the first option, ilspycmd would contact a package feed.
	cmd := exec.Command(decompiler, append(append([]string{"--disable-updatecheck"}, what...), need.Assembly)...)
	// The tool may have been built for an older runtime, and cannot find an SDK that Flightdeck installed.
	cmd.Env = append(os.Environ(), "DOTNET_ROLL_FORWARD=Major")
	if sdk, err := dotnet.Find(); err == nil {
		cmd.Env = append(cmd.Env, "DOTNET_ROOT="+sdk.Root)
	}
	var output, complaints bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &complaints
	err = proc.Run(ctx, cmd)
	// Newer versions report failure if any one method cannot be decompiled, and still print the rest of the type.
	var exit *exec.ExitError
	isPartial := errors.As(err, &exit) && exit.ExitCode() == partialFailure && need.Type != "" && output.Len() > 0
	if err != nil && !isPartial {
		reason, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n")
		return nil, fmt.Errorf("%w: %s", err, reason)
	}
	if need.Type != "" {
		header := fmt.Sprintf("// Decompiled from %s by ilspycmd. Breakpoints do not bind in this file.\n",
			filepath.Base(need.Assembly))
		return append([]byte(header), output.Bytes()...), nil
	}
	return os.ReadFile(filepath.Join(scratch, strings.TrimSuffix(filepath.Base(need.Assembly), filepath.Ext(need.Assembly))+".pdb"))
}
