package dotnet

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/proc"
)

//go:embed buildhost
var hostSource embed.FS

// BuildHost is the source of the program that keeps MSBuild running between builds, and records what each one uses.
func BuildHost() Program {
	tree, _ := fs.Sub(hostSource, "buildhost") // fails only for a malformed name
	return Program{Name: "build host", Source: tree, Project: "Flightdeck.BuildHost.csproj", Assembly: "Flightdeck.BuildHost.dll"}
}

// host is a running build host.
type host struct {
	process *proc.Process
	input   io.WriteCloser
	output  *os.File
	lines   *bufio.Reader
	endMark string // starts the line that ends MSBuild's output
	// assembly and environ are what the host was started with.
	assembly string
	environ  []string
}

func startHost(sdk SDK, assembly string, environ []string) (*host, error) {
	h := &host{endMark: rand.Text(), assembly: assembly, environ: environ}
	cmd := sdk.Command("exec", assembly, sdk.Dir(), h.endMark)
	cmd.Dir = filepath.Dir(assembly)
	cmd.Env = append(slices.Clone(environ),
		// The dotnet program sets these for MSBuild.
		"DOTNET_HOST_PATH="+sdk.Exe(), "MSBuildExtensionsPath="+sdk.Dir()+string(filepath.Separator),
		"MSBUILDFAILONDRIVEENUMERATINGWILDCARD=1",
		// This keeps other builds from using the host's worker nodes, which end with the host.
		"MSBUILDNODEHANDSHAKESALT="+rand.Text())
	output, written, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = written.Close() }()
	cmd.Stdout, cmd.Stderr = written, written
	h.input, err = cmd.StdinPipe()
	if err == nil {
		h.process, err = proc.Start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	h.output, h.lines = output, bufio.NewReader(output)
	return h, nil
}

// call runs MSBuild once. After an error the host has ended.
func (h *host) call(ctx context.Context, request hostRequest, output io.Writer) (reply hostReply, err error) {
	defer context.AfterFunc(ctx, h.process.Kill)()
	_ = json.NewEncoder(h.input).Encode(request) // if this fails the host has ended, which reading its output will show
	for {
		line, err := h.lines.ReadBytes('\n')
		printed, answer, ended := bytes.Cut(line, []byte(h.endMark))
		_, _ = output.Write(printed)
		if err != nil {
			h.process.Kill()
			return reply, errors.Join(errors.New("the build host ended"), h.process.Wait())
		}
		if ended {
			return reply, json.Unmarshal(answer, &reply)
		}
	}
}

func (h *host) stop() {
	workers := proc.Descendants(h.process.Pid())
	h.process.Kill()
	_ = h.output.Close()
	for _, worker := range workers {
		_ = os.Remove(filepath.Join(socketDir, fmt.Sprint("MSBuild", worker.Pid)))
	}
}

// hostExit is the exit code of a run of MSBuild in the host that failed.
type hostExit int

func (code hostExit) Error() string { return fmt.Sprint("exit status ", int(code)) }

// Exited is true, since MSBuild ran to its end.
func (hostExit) Exited() bool { return true }

// callHost runs MSBuild in the build host, in the project's folder and the request's configuration.
func (b Builder) callHost(ctx context.Context, request Request, call hostRequest, output io.Writer) (hostReply, error) {
	call.Directory = filepath.Dir(request.Project)
	call.Arguments = append([]string{"-nologo", property("Configuration", request.Configuration)}, call.Arguments...)
	reply, err := b.Servers.call(ctx, b, call, output)
	if err == nil && reply.ExitCode != 0 {
		err = hostExit(reply.ExitCode)
	}
	return reply, err
}

// chosenVersion is the version of the SDK that builds a project, which a global.json may choose.
func (b Builder) chosenVersion(ctx context.Context, project string) string {
	pinned := slices.ContainsFunc(msbuild.Ancestors(filepath.Dir(project)), func(dir string) bool {
		return stampOf(filepath.Join(dir, "global.json")).exists()
	})
	if !pinned {
		return b.SDK.Version
	}
	var output strings.Builder
	cmd := b.SDK.Command("--version")
	cmd.Dir, cmd.Stdout = filepath.Dir(project), &output
	if proc.Run(ctx, cmd) != nil {
		return "" // the restore will fail, and say why
	}
	return strings.TrimSpace(output.String())
}

// hosted returns a Builder that runs the MSBuild of the given SDK in the build host. If that is not possible, it returns
// the Builder unchanged. That Builder starts the dotnet program, whose builds are not recorded and so are never skipped.
func (b Builder) hosted(ctx context.Context, version string) Builder {
	sdk := SDK{Root: b.SDK.Root, Version: version}
	if !slices.Contains(sdk.Installed(), version) || sdk.Major() < MinimumMajor {
		return b
	}
	say := func(text string) { _, _ = fmt.Fprintln(b.Output, text) }
	assembly, err := sdk.Compile(ctx, BuildHost(), say)
	if err != nil {
		say(fmt.Sprint("Every launch will build: ", err))
		return b
	}
	b.SDK, b.hostAssembly = sdk, assembly
	return b
}
