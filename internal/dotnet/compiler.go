package dotnet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/proc"
)

const (
	// socketDir is where MSBuild and the compiler put their sockets on Unix, whatever TMPDIR says.
	socketDir = "/tmp"
	// hostIdleLimit is when an unused build host gives its memory back. MSBuild's own nodes wait as long.
	hostIdleLimit = 15 * time.Minute
)

// CompilerServer keeps MSBuild and the SDK's C# compiler warm between builds, since each takes seconds to start.
// The zero value is ready.
type CompilerServer struct {
	mu     sync.Mutex
	closed bool

	sdk      SDK // the compiler's
	pipe     string
	compiler *proc.Process

	// host is nil while a build has it.
	host *host
	idle *time.Timer
	// packages are those that the servers may have loaded. Both servers assume that a package never changes.
	packages stamps
}

// options starts the compiler if need be, and tells MSBuild where it is. If it cannot be reached, MSBuild compiles
// without it.
func (c *CompilerServer) options(sdk SDK) []string {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sdk != sdk || (c.compiler != nil && ended(c.compiler)) { // it leaves when it has been idle for some minutes
		c.stopCompiler()
		c.sdk = sdk
	}
	if c.compiler == nil && !c.closed && !sdk.sharedCompilerRuns() {
		c.pipe = "flightdeck-" + rand.Text()
		cmd := sdk.Command("exec", filepath.Join(sdk.compilerDir(), "VBCSCompiler.dll"), "-pipename:"+c.pipe)
		// Its own settings suit long batches, and make the first compilation take half as long again.
		cmd.Env = append(cmd.Env, "DOTNET_TieredCompilation=1", "DOTNET_TieredPGO=0")
		c.compiler, _ = proc.Start(cmd)
	}
	if c.compiler == nil {
		return nil
	}
	return []string{property("SharedCompilationId", c.pipe)}
}

func (s SDK) compilerDir() string { return filepath.Join(s.Dir(), "Roslyn", "bincore") }

// sharedCompilerRuns reports whether the compiler is listening that dotnet build leaves running for later builds.
// MSBuild uses that one unless it is told of another.
func (s SDK) sharedCompilerRuns() bool {
	account, err := user.Current()
	if err != nil {
		return false
	}
	digest := sha256.Sum256([]byte(account.Username + ".False." + strings.ToLower(s.compilerDir())))
	pipe := strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(digest[:]), "/", "_")
	return stampOf(filepath.Join(socketDir, pipe)).exists()
}

func ended(process *proc.Process) bool {
	select {
	case <-process.Done():
		return true
	default:
		return false
	}
}

// call runs MSBuild in the build host, and starts the host first if need be.
func (c *CompilerServer) call(ctx context.Context, b Builder, request hostRequest, output io.Writer) (hostReply, error) {
	h, err := c.takeHost(b)
	if err != nil {
		return hostReply{}, err
	}
	reply, err := h.call(ctx, request, output)
	// A failed build does not tell which packages it has loaded.
	unknownPackages := request.Define && reply.Definition == nil
	if err != nil || reply.LoadedUserCode || unknownPackages {
		h.stop()
	} else {
		c.keepHost(h)
	}
	return reply, err
}

func (c *CompilerServer) takeHost(b Builder) (*host, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h, environ := c.host, b.environ()
	if h != nil && h.assembly == b.hostAssembly && slices.Equal(h.environ, environ) && !ended(h.process) {
		c.host = nil
		c.idle.Stop()
		return h, nil
	}
	c.stopHost()
	return startHost(b.SDK, b.hostAssembly, environ)
}

func (c *CompilerServer) keepHost(h *host) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopHost()
	if c.closed {
		h.stop()
		return
	}
	c.host = h
	c.idle = time.AfterFunc(hostIdleLimit, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stopHost()
	})
}

// notePackages ends the servers if a package that they may have loaded has changed, and adds to those packages.
func (c *CompilerServer) notePackages(packages stamps) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.packages == nil || c.packages.stale() != "" {
		if c.packages != nil {
			c.stopHost()
			c.stopCompiler()
		}
		c.packages = stamps{}
	}
	maps.Copy(c.packages, packages)
}

// Close ends the servers for good.
func (c *CompilerServer) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.stopHost()
	c.stopCompiler()
}

func (c *CompilerServer) stopHost() {
	if c.host != nil {
		c.idle.Stop()
		c.host.stop()
		c.host = nil
	}
}

func (c *CompilerServer) stopCompiler() {
	if c.compiler != nil {
		c.compiler.Kill()
		c.compiler = nil
		_ = os.Remove(filepath.Join(socketDir, c.pipe))
	}
}
