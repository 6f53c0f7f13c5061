package dotnet

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"

	"flightdeck/internal/proc"
)

// CompilerServer keeps the SDK's C# compiler warm between builds. MSBuild starts
// one by itself, but that one ends with each build's process tree, and a cold
// compiler costs seconds. The zero value is ready, and nil means none.
type CompilerServer struct {
	mu      sync.Mutex
	sdk     SDK
	pipe    string
	process *proc.Process
	closed  bool
}

// options starts the server if need be, and tells MSBuild where it is. If it
// cannot be reached, MSBuild compiles without it.
func (c *CompilerServer) options(sdk SDK) []string {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sdk != sdk {
		c.stop()
		c.sdk = sdk
	}
	if c.process != nil {
		select {
		case <-c.process.Done(): // it leaves when it has been idle for some minutes
			c.process = nil
		default:
		}
	}
	// With several SDKs a global.json may choose another compiler, which would refuse this one.
	if c.process == nil && !c.closed && len(sdk.Installed()) == 1 {
		c.pipe = "flightdeck-" + rand.Text()
		c.process, _ = proc.Start(sdk.Command("exec", filepath.Join(sdk.Dir(), "Roslyn", "bincore", "VBCSCompiler.dll"), "-pipename:"+c.pipe))
	}
	if c.process == nil {
		return nil
	}
	return []string{property("SharedCompilationId", c.pipe)}
}

// Close ends the server for good.
func (c *CompilerServer) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.stop()
}

func (c *CompilerServer) stop() {
	if c.process != nil {
		c.process.Kill()
		c.process = nil
		_ = os.Remove(filepath.Join("/tmp", c.pipe)) // the compiler's socket is there, whatever TMPDIR says
	}
}
