package adapters

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/proc"
	"flightdeck/internal/system/launchjson"
)

// findJava looks for Java's language server and for its debug plug-in, which together make the adapter.
func (f *Finder) findJava(a *Adapter) error {
	const plugin = "com.microsoft.java.debug.plugin-*.jar"
	home, _ := os.UserHomeDir()
	folders := append(filepath.SplitList(os.Getenv("PATH")),
		filepath.Join(home, ".local/share/nvim/mason/packages/java-debug-adapter/extension/server"))
	const outside = "-Djava.import.generatesMetadataFilesAtProjectRoot=false" // keeps metadata files out of the repository
	a.serverJava = javaTool()
	if server := program("jdtls"); server != "" {
		a.command = []string{server, "--jvm-arg=" + outside}
	}
	for _, e := range f.extensions {
		server := filepath.Join(e.folder, "server")
		folders = append(folders, server)
		if launcher := firstMatch(filepath.Join(server, "plugins"),
			"org.eclipse.equinox.launcher_*.jar"); launcher != "" && a.command == nil {
			system := strings.NewReplacer("darwin", "mac", "windows", "win").Replace(runtime.GOOS)
			a.serverJava = cmp.Or(firstMatch(e.folder, "jre/*/bin/java*"), a.serverJava)
			a.command = []string{
				a.serverJava, outside, "--add-modules=ALL-SYSTEM",
				"--add-opens", "java.base/java.util=ALL-UNNAMED", "--add-opens", "java.base/java.lang=ALL-UNNAMED",
				"-Declipse.application=org.eclipse.jdt.ls.core.id1", "-Declipse.product=org.eclipse.jdt.ls.core.product",
				"-Dosgi.sharedConfiguration.area=" + filepath.Join(server, "config_"+system),
				"-Dosgi.sharedConfiguration.area.readOnly=true",
				"-Dosgi.configuration.cascaded=true", "-jar", launcher,
			}
		}
	}
	for _, folder := range folders {
		a.plugin = cmp.Or(a.plugin, firstMatch(folder, plugin))
	}
	if a.command == nil || a.plugin == "" {
		return missing("for breakpoints, install VS Code's extensions redhat.java and vscjava.vscode-java-debug")
	}
	return nil
}

func firstMatch(folder, pattern string) string {
	if found, _ := filepath.Glob(filepath.Join(folder, pattern)); len(found) > 0 && filepath.IsAbs(folder) {
		return found[0]
	}
	return ""
}

// connectJava starts a language server for this run, and has it build the project,
// work out the class path unless that is given, and open a debug session.
func (a *Adapter) connectJava(ctx context.Context) (conn io.ReadWriteCloser, err error) {
	socket, removeSocket, err := newSocketFile()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			removeSocket()
		}
	}()
	jar, err := buildJavaAgent(ctx, filepath.Dir(socket), a.serverJava)
	if err != nil {
		return nil, err
	}
	agent := "-javaagent:" + jar + "=" + socket
	if a.command[0] != a.serverJava {
		agent = "--jvm-arg=" + agent
	}
	folders := []string{"-configuration", filepath.Join(a.scratch, "jdtls"), "-data", filepath.Join(a.scratch, "jdtls-data")}
	cmd := exec.Command(a.command[0], slices.Concat([]string{agent}, a.command[1:], folders)...)
	log, err := os.Create(filepath.Join(a.scratch, "jdtls.log")) // it prints far too much for the service's own log
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Dir, cmd.Stderr = a.scratch, log
	process, stdin, stdout, err := proc.Pipes(cmd)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	lsp := &languageServer{in: stdin, out: bufio.NewReader(stdout)}
	err = lsp.prepare(a.dir, a.plugin, a.arguments)
	go func() { // the server blocks if its output is not read
		_, _ = io.Copy(io.Discard, lsp.out)
		_, _ = stdin.Close(), stdout.Close()
	}()
	if err == nil {
		conn, err = dialSocket(ctx, socket)
	}
	if err == nil {
		return server{conn, process, removeSocket}, nil
	}
	process.Kill()
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the Java language server, whose log is %s: %w", log.Name(), err))
}

// languageServer is a client that sends one request at a time.
type languageServer struct {
	in    io.Writer
	out   *bufio.Reader
	asked int
	ready bool
}

type lspMessage struct {
	ID, Result json.RawMessage
	Method     string
	Params     json.RawMessage
	Error      *struct{ Message string }
}

// prepare loads the project and the debug plug-in, and completes the configuration.
func (s *languageServer) prepare(folder, plugin string, c launchjson.Config) (err error) {
	// A folder with no build file becomes a project only when the server is pointed at one of its source files.
	options := map[string]any{
		"bundles": []string{plugin}, "workspaceFolders": []string{fileURI(folder)}, "triggerFiles": mainSources(c),
	}
	if err := s.call("initialize", map[string]any{
		"rootUri": fileURI(folder), "capabilities": struct{}{}, "initializationOptions": options,
	}, new(any)); err != nil {
		return err
	}
	for err = s.send(map[string]any{"method": "initialized", "params": struct{}{}}); err == nil && !s.ready; {
		_, err = s.next()
	}
	if err == nil && !c.Attaches() && automaticClassPath(c) {
		err = s.resolve(c)
	} else if !c.Attaches() {
		c["classPaths"], c["javaExec"] = classPaths(c), cmp.Or(c.Text("javaExec"), javaTool())
	}
	return err
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func mainSources(c launchjson.Config) []string {
	found, name := []string{}, strings.TrimSuffix(c.Text("mainClass"), ".java")
	name = name[strings.LastIndexAny(name, `./\`)+1:] + ".java"
	_ = filepath.WalkDir(c.Text("cwd"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != c.Text("cwd") && launchjson.Foreign(entry.Name()) {
			return fs.SkipDir
		} else if err == nil && entry.Name() == name {
			found = append(found, fileURI(path))
		}
		return nil
	})
	return found
}

func (s *languageServer) resolve(c launchjson.Config) error {
	if file := launchjson.Path(c.Text("cwd"), c.Text("mainClass")); strings.HasSuffix(file, ".java") {
		var mains []struct{ MainClass, ProjectName string }
		if err := s.execute("vscode.java.resolveMainMethod", &mains, fileURI(file)); err != nil || len(mains) == 0 {
			return cmp.Or(err, errors.New(file+" has no main method"))
		}
		c["mainClass"], c["projectName"] = mains[0].MainClass, mains[0].ProjectName
	}
	build, _ := json.Marshal(map[string]any{"mainClass": c["mainClass"], "projectName": c["projectName"], "isFullBuild": false})
	var paths [2][]string
	if err := s.execute("vscode.java.buildWorkspace", new(any), string(build)); err != nil {
		return err
	} else if err := s.execute("vscode.java.resolveClasspath", &paths, c["mainClass"], c["projectName"]); err != nil {
		return err
	}
	c["modulePaths"], c["classPaths"] = paths[0], append(paths[1], writtenClassPaths(c)...)
	var java string // the Java that the project was compiled for
	err := s.execute("vscode.java.resolveJavaExecutable", &java, c["mainClass"], c["projectName"])
	c["javaExec"] = cmp.Or(c.Text("javaExec"), java)
	return err
}

func (s *languageServer) execute(command string, result any, arguments ...any) error {
	return s.call("workspace/executeCommand",
		map[string]any{"command": command, "arguments": append([]any{}, arguments...)}, result)
}

func (s *languageServer) send(message map[string]any) error {
	message["jsonrpc"] = "2.0"
	content, _ := json.Marshal(message)
	return protocol.WriteBaseMessage(s.in, content)
}

func (s *languageServer) call(method string, params, result any) error {
	s.asked++
	err := s.send(map[string]any{"id": s.asked, "method": method, "params": params})
	for err == nil {
		var m lspMessage
		m, err = s.next()
		if err == nil && m.Method == "" && m.Error != nil {
			return errors.New(m.Error.Message)
		} else if err == nil && m.Method == "" {
			return json.Unmarshal(m.Result, result)
		}
	}
	return err
}

// next reads a message. If the message is a request from the server, next sends an empty answer.
func (s *languageServer) next() (m lspMessage, err error) {
	content, err := protocol.ReadBaseMessage(s.out)
	if err != nil {
		return m, fmt.Errorf("it has ended; it needs Java 21 or later (%w)", err)
	} else if err := json.Unmarshal(content, &m); err != nil {
		return m, err
	}
	var status struct{ Type string }
	if m.Method == "language/status" && json.Unmarshal(m.Params, &status) == nil && status.Type == "ServiceReady" {
		s.ready = true
	} else if m.Method != "" && m.ID != nil {
		err = s.send(map[string]any{"id": m.ID, "result": nil})
	}
	return m, err
}
