package dotnet

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/proc"
)

const (
	// socketDir is where MSBuild and the compiler put their sockets on Unix, whatever TMPDIR says.
	socketDir = "/tmp"
	// hostIdleLimit is how long an unused build host keeps running. MSBuild's own nodes wait just as long.
	hostIdleLimit = 15 * time.Minute
)

// Servers keeps MSBuild and the SDK's C# compiler warm between builds, since each takes seconds to start.
// The zero value is ready.
type Servers struct {
	mu     sync.Mutex
	closed bool

	sdk      SDK // the SDK that the compiler belongs to
	compiler *compiler

	// host is nil while a build is using it.
	host *host
	idle *time.Timer
	// packages are those that the servers may have loaded. Both servers assume that a package never changes.
	packages stamps
}

// options starts the compiler server if necessary, and gives the options that tell MSBuild where it is. If the server
// cannot be reached, MSBuild compiles without it.
func (s *Servers) options(sdk SDK) []string {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sdk != sdk || (s.compiler != nil && ended(s.compiler.process)) { // the server exits after some idle minutes
		s.stopCompiler()
		s.sdk = sdk
	}
	if s.compiler == nil && !s.closed && !sdk.sharedCompilerRuns() {
		s.compiler = startCompiler(sdk)
	}
	if s.compiler == nil {
		return nil
	}
	return []string{property("SharedCompilationId", s.compiler.pipe)}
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
func (s *Servers) call(ctx context.Context, b Builder, request hostRequest, output io.Writer) (hostReply, error) {
	h, err := s.takeHost(b)
	if err != nil {
		return hostReply{}, err
	}
	reply, err := h.call(ctx, request, output)
	// A failed build does not tell which packages it has loaded.
	unknownPackages := request.Define && reply.Definition == nil
	if err != nil || reply.LoadedUserCode || unknownPackages {
		h.stop()
	} else {
		s.keepHost(h)
	}
	return reply, err
}

func (s *Servers) takeHost(b Builder) (*host, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, environ := s.host, b.environ()
	if h != nil && h.assembly == b.hostAssembly && slices.Equal(h.environ, environ) && !ended(h.process) {
		s.host = nil
		s.idle.Stop()
		return h, nil
	}
	s.stopHost()
	return startHost(b.SDK, b.hostAssembly, environ)
}

func (s *Servers) keepHost(h *host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopHost()
	if s.closed {
		h.stop()
		return
	}
	s.host = h
	s.idle = time.AfterFunc(hostIdleLimit, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopHost()
	})
}

// notePackages ends the servers if a package that they may have loaded has changed. It then adds the given packages to
// those that they may have loaded.
func (s *Servers) notePackages(packages stamps) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.packages.stale() != "" {
		s.stopHost()
		s.stopCompiler()
		s.packages = nil
	}
	if s.packages == nil {
		s.packages = stamps{}
	}
	maps.Copy(s.packages, packages)
}

// Close ends the servers for good.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.stopHost()
	s.stopCompiler()
}

func (s *Servers) stopHost() {
	if s.host != nil {
		s.idle.Stop()
		s.host.stop()
		s.host = nil
	}
}

func (s *Servers) stopCompiler() {
	if s.compiler != nil {
		s.compiler.stop()
		s.compiler = nil
	}
}
