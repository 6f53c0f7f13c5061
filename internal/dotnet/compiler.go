package dotnet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// compiler is a running copy of the SDK's compiler server, which only this Flightdeck uses.
type compiler struct {
	process *proc.Process
	pipe    string
	// endWarmUp returns once the warm-up has ended.
	endWarmUp func()
}

// startCompiler returns nil if the server cannot be started.
func startCompiler(sdk SDK) *compiler {
	c := &compiler{pipe: "flightdeck-" + rand.Text()}
	cmd := sdk.Command("exec", filepath.Join(sdk.compilerDir(), "VBCSCompiler.dll"), "-pipename:"+c.pipe)
	// The server's default settings suit long batches, and make its first compilation about 50% slower.
	cmd.Env = append(cmd.Env, "DOTNET_TieredCompilation=1", "DOTNET_TieredPGO=0")
	process, err := proc.Start(cmd)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	warmed := make(chan struct{})
	c.process, c.endWarmUp = process, func() { cancel(); <-warmed }
	go func() {
		defer close(warmed)
		c.warmUp(ctx, sdk)
	}()
	return c
}

const warmUpSource = `namespace Warm;
public sealed class Up(int first)
{
    public string Name { get; set; } = "up";
    public string Run(int[] numbers)
    {
        var sum = first;
        foreach (var number in numbers) { if (number > 0) { sum += number; } }
        return $"{Name} {sum}";
    }
}`

// warmUp compiles a small class, so that the server loads its code while MSBuild is still evaluating the projects.
func (c *compiler) warmUp(ctx context.Context, sdk SDK) {
	const pollEvery, polls = 20 * time.Millisecond, 100
	for poll := 0; !listens(c.pipe); poll++ { // a client that came too early would start a server of its own
		if poll == polls || ctx.Err() != nil {
			return
		}
		time.Sleep(pollEvery)
	}
	runtimes, _ := filepath.Glob(filepath.Join(sdk.Root, "packs", "Microsoft.NETCore.App.Ref", "*", "ref", "*",
		"System.Runtime.dll"))
	dir, err := os.MkdirTemp("", "flightdeck-warm-up")
	if err != nil {
		return
	}
	defer func() { _ = store.RemoveAll(dir) }()
	if len(runtimes) == 0 || os.WriteFile(filepath.Join(dir, "Up.cs"), []byte(warmUpSource), 0o600) != nil {
		return
	}
	cmd := sdk.Command("exec", filepath.Join(sdk.compilerDir(), "csc.dll"), "-shared:"+c.pipe, "-noconfig", "-nullable:enable",
		"-target:library", "-debug:portable", "-deterministic", "-refout:Ref.dll", "-reference:"+runtimes[0], "Up.cs")
	cmd.Dir = dir
	_ = proc.Run(ctx, cmd)
}

func (c *compiler) stop() {
	c.endWarmUp()
	c.process.Kill()
	_ = os.Remove(filepath.Join(socketDir, c.pipe))
}

func (s SDK) compilerDir() string { return filepath.Join(s.Dir(), "Roslyn", "bincore") }

// sharedCompilerRuns reports whether the shared compiler server is listening, which dotnet build leaves running for later
// builds. MSBuild uses that server unless it is told of another.
func (s SDK) sharedCompilerRuns() bool {
	account, err := user.Current()
	if err != nil {
		return false
	}
	digest := sha256.Sum256([]byte(account.Username + ".False." + strings.ToLower(s.compilerDir())))
	return listens(strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(digest[:]), "/", "_"))
}

// listens asks Linux whether a server has a pipe open, and is false on other systems. The simpler checks do not work: a
// killed server leaves its socket's file behind, and a live one shuts down if a client connects without a request.
func listens(pipe string) bool {
	sockets, _ := os.ReadFile("/proc/net/unix")
	return strings.Contains(string(sockets), " "+filepath.Join(socketDir, pipe)+"\n")
}
