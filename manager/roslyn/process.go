package roslyn

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/proc"
)

//go:embed server
var source embed.FS

// Program is the server's source, for an SDK to compile.
func Program() dotnet.Program {
	tree, _ := fs.Sub(source, "server") // fails only for an invalid name
	return dotnet.Program{Name: "Roslyn server", Source: tree, Project: "RoslynServer.csproj", Assembly: "RoslynServer.dll"}
}

// program is the compiled server, and the SDK whose Roslyn it runs on.
type program struct {
	sdk      dotnet.SDK
	assembly string
	named    string // DOTNET_ROOT, as it was when the SDK was found
}

func compile(ctx context.Context, progress func(string)) (program, error) {
	named := os.Getenv("DOTNET_ROOT")
	sdk, err := dotnet.FindFrom(named)
	if err != nil {
		return program{}, err
	}
	assembly, err := sdk.Compile(ctx, Program(), progress)
	return program{sdk, assembly, named}, err
}

// superseded reports whether another SDK has replaced the one that the program runs on. In the middle of an upgrade there
// may be no SDK at all, which is no reason to stop yet.
func (p program) superseded() (dotnet.SDK, bool) {
	sdk, err := dotnet.FindFrom(p.named)
	return sdk, err == nil && sdk != p.sdk
}

// process is a running program.
type process struct {
	child     *proc.Process
	transport *mcp.IOTransport
	stderr    *lastWords
}

func (p program) start() (*process, error) {
	cmd := p.sdk.Command(p.assembly, p.sdk.Dir())
	stderr := &lastWords{}
	cmd.Dir, cmd.Stderr = filepath.Dir(p.assembly), stderr
	// Each of these settings saves tens of megabytes. The first avoids a second mapping of all compiled code, which also
	// slows the first map. The second avoids a separate C heap for each thread.
	cmd.Env = append(cmd.Env, "DOTNET_EnableWriteXorExecute=0", "MALLOC_ARENA_MAX=2")
	// A garbage collection stops everything for about 3 ms for each megabyte that survives, so the young generations are
	// kept to 4 and 1 MiB. The runtime takes these sizes only from the environment.
	cmd.Env = append(cmd.Env, "DOTNET_GCgen0size=400000", "DOTNET_GCgen1MaxSize=100000")
	// The server is ended by a kill, which would leave its diagnostic sockets behind.
	cmd.Env = append(cmd.Env, "DOTNET_EnableDiagnostics=0")
	cmd.Env = append(cmd.Env, librarysource.CacheVariable+"="+librarysource.Dir())
	child, stdin, stdout, err := proc.Pipes(cmd)
	if err != nil {
		return nil, err
	}
	// Lines have no limit, because a large solution's structure comes as one long line.
	return &process{child, &mcp.IOTransport{Reader: stdout, Writer: stdin, MaxLineLength: -1}, stderr}, nil
}

// stop ends the process, and adds its last line of standard error to the cause.
func (p *process) stop(cause error) error {
	p.child.Kill()
	_, _ = p.transport.Reader.Close(), p.transport.Writer.Close()
	if words := p.stderr.String(); words != "" {
		return fmt.Errorf("%w: %s", cause, words)
	}
	return cause
}

// lastWords keeps the latest line of standard error that is not part of a stack trace.
type lastWords struct {
	mu   sync.Mutex
	line string
}

func (w *lastWords) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for line := range strings.Lines(string(p)) {
		if !strings.HasPrefix(line, " ") && strings.TrimSpace(line) != "" {
			w.line = strings.TrimSpace(line)
		}
	}
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.line
}
