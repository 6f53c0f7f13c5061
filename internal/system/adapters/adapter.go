package adapters

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/proc"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

const (
	portVariable = "${port}"
	// socketVariable stands for a socket that only this user can reach. Any user of the machine can reach a port.
	socketVariable = "${socket}"
	// listenTimeout allows for an adapter that starts on a busy machine.
	listenTimeout = time.Minute
	redialEvery   = 25 * time.Millisecond
	// exitGrace lets an adapter clear up after its last connection has closed.
	exitGrace = 200 * time.Millisecond
)

var announcement = regexp.MustCompile(`listening at:? (.+)`)

// Adapter is a debug adapter for one run.
type Adapter struct {
	// Type is what the adapter calls the configuration's type.
	Type string

	command []string
	// announces says that the adapter prints the address at which it listens.
	announces bool
	address   string // where it listens, once that is known
	socket    string // in place of address, if it was started with socketVariable
	dir       string
	scratch   string
	arguments launchjson.Config
	plugin    string // the debug plug-in of the Java language server; command then starts that server
	borrowed  string // the packages folder of another Python, if debugpy is taken from there
	// serverJava is the Java that runs the language server.
	serverJava string
	localPHP   bool
	// socketFile says that the adapter takes the path of a Unix socket, also on Windows, where other adapters take a pipe.
	socketFile bool
}

// Arguments completes a configuration for the adapter, as VS Code's extensions would.
// scratch is a folder for what the adapter builds.
func (a *Adapter) Arguments(config launchjson.Config, folder, scratch string) launchjson.Config {
	c := maps.Clone(config)
	a.dir, a.scratch, a.arguments = folder, scratch, c
	switch kind := c.Kind(); {
	case kind == launchjson.Node:
		a.Type = "pwa-node"
		if command := c.Text("command"); command != "" {
			shell := Shell(command)
			c["runtimeExecutable"], c["runtimeArgs"] = shell[0], shell[1:]
		}
		if _, set := c["resolveSourceMapLocations"]; !set { // packages often name maps that they do not ship
			c["resolveSourceMapLocations"] = []string{"**", "!**/node_modules/**"}
		}
		if !c.Attaches() {
			c["console"], c["outputCapture"] = "integratedTerminal", "std"
		}
	case slices.Contains(jsDebugTypes, kind):
		a.Type = "pwa-" + strings.TrimPrefix(kind, "pwa-")
	case kind == launchjson.Python && !c.Attaches():
		c["console"], c["redirectOutput"] = "integratedTerminal", false
		c.DefaultEnv("PYDEVD_DISABLE_FILE_VALIDATION", "1")
		a.lend(c)
	case kind == launchjson.Go && !c.Attaches():
		if c.Text("mode") != "exec" {
			a.dir, c["program"] = goPackage(c.Text("program"))
			c["output"] = cmp.Or(c.Text("output"), goBinary(scratch))
		}
		delete(c, "console")
	case kind == launchjson.Go:
		c["mode"] = cmp.Or(c.Text("mode"), "local")
		if c["processId"] != nil {
			c["processId"] = c.Number("processId")
		}
	case kind == launchjson.Java && !c.Attaches():
		c["console"] = "integratedTerminal"
		if a.plugin == "" {
			c["classPaths"], c["javaExec"] = classPaths(c), cmp.Or(c.Text("javaExec"), javaTool())
		}
		c["args"], c["vmArgs"] = profiles.JoinArgs(c.List("args")), profiles.JoinArgs(c.List("vmArgs"))
	case kind == launchjson.PHP:
		a.localPHP = localPHP(c)
		completePHP(c)
	}
	if c.Kind() == launchjson.Java {
		SkipClasses(c, runtimeClasses...)
	}
	c["type"], c["__workspaceFolder"] = a.Type, folder
	return c
}

// Connect starts the adapter, unless it is running already. The adapter's output goes to stdout and stderr, because under
// delve the program's own output is part of it.
func (a *Adapter) Connect(ctx context.Context, stdout, stderr io.Writer) (io.ReadWriteCloser, error) {
	if a.command == nil {
		return a.dial(ctx)
	} else if a.plugin != "" {
		return a.connectJava(ctx)
	}
	words := slices.Clone(a.command)
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, portVariable) }) {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		_, port, _ := net.SplitHostPort(free.Addr().String())
		a.address, _ = free.Addr().String(), free.Close()
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], portVariable, port)
		}
	}
	removeSocket := func() {}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, socketVariable) }) {
		create := newSocket
		if a.socketFile {
			create = newSocketFile
		}
		var err error
		a.socket, removeSocket, err = create()
		if err != nil {
			return nil, err
		}
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], socketVariable, a.socket)
		}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = a.dir, withGo(os.Environ())
	if a.localPHP {
		return spawnPHP(cmd, a.arguments)
	}
	if a.address == "" && a.socket == "" && !a.announces {
		return dap.Spawn(cmd)
	}
	startup := &banner{to: stdout, address: make(chan string, 1)}
	if !a.announces {
		startup.over = true
		startup.address <- a.address
	}
	process, err := proc.StartLogged(cmd, startup, stderr, exitGrace)
	if err != nil {
		removeSocket()
		return nil, err
	}
	conn, err := a.await(ctx, process, startup.address)
	if err != nil {
		process.Kill()
		removeSocket()
		return nil, fmt.Errorf("the debug adapter %s did not start to listen: %w", filepath.Base(words[0]), err)
	}
	return server{conn, process, removeSocket}, nil
}

func (a *Adapter) await(ctx context.Context, process *proc.Process, announced <-chan string) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, listenTimeout)
	defer cancel()
	var again <-chan time.Time
	for {
		select {
		case address := <-announced:
			if a.socket == "" {
				a.address = strings.TrimSpace(address)
			}
		case <-again:
		case <-process.Done():
			return nil, errors.New("it ended with code " + strconv.Itoa(process.ExitCode()))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if conn, err := a.dial(ctx); err == nil {
			return conn, nil
		}
		again = time.After(redialEvery)
	}
}

func (a *Adapter) dial(ctx context.Context) (io.ReadWriteCloser, error) {
	if a.socket != "" {
		return dialSocket(ctx, a.socket)
	}
	return dial(ctx, a.address)
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: listenTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("no debugger answers at %s: start the program there first (%w)", address, err)
	}
	return conn, nil
}

// Child gives a way to connect to the adapter for a child process that the adapter has asked to debug.
func (a *Adapter) Child(configuration map[string]any) func(context.Context) (io.ReadWriteCloser, error) {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		child := Adapter{address: a.address, socket: a.socket, dir: a.dir}
		if at := launchjson.Config(configuration).Object("connect"); at != nil {
			child.address, child.socket = net.JoinHostPort(at.Text("host"), at.Text("port")), ""
		} else if a.address == "" && a.socket == "" {
			child.command = a.command
		}
		return child.Connect(ctx, io.Discard, io.Discard)
	}
}

// server is the first connection to an adapter that listens. This connection owns the adapter's process.
type server struct {
	io.ReadWriteCloser
	*proc.Process
	cleanUp func()
}

func (s server) Close() error {
	defer s.cleanUp()
	err := s.ReadWriteCloser.Close()
	select {
	case <-s.Done():
	case <-time.After(exitGrace):
		s.Kill()
	}
	return err
}

// banner filters an adapter's output. It takes out the line in which the adapter says where it listens.
type banner struct {
	to      io.Writer
	address chan string
	pending []byte
	over    bool
}

func (b *banner) Write(data []byte) (int, error) {
	if b.over {
		return b.to.Write(data)
	}
	b.pending = append(b.pending, data...)
	for !b.over {
		line, rest, whole := bytes.Cut(b.pending, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		if match := announcement.FindSubmatch(line); match != nil {
			b.over = true
			b.address <- string(match[1])
		}
		b.pending = rest
	}
	_, err := b.to.Write(b.pending)
	return len(data), err
}
