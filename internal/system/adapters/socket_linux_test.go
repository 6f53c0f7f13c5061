package adapters

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
)

func TestTheAdaptersThatListenDoSoInAPrivateFolder(t *testing.T) {
	for _, kind := range []string{"node", "go"} {
		adapter, err := (&Finder{}).Find(t.Context(), launchjson.Config{"type": kind, "request": "launch"})
		rig.Must(t, err)
		conn, err := adapter.Connect(t.Context(), io.Discard, io.Discard)
		rig.Must(t, err)
		folder, err := os.Stat(filepath.Dir(adapter.socket))
		if err != nil || folder.Mode().Perm() != 0o700 || adapter.address != "" {
			t.Errorf("the adapter of %s listens at %q and %q: %v", kind, adapter.socket, adapter.address, err)
		}
		rig.Must(t, protocol.WriteBaseMessage(conn, []byte(`{"seq":1,"type":"request","command":"initialize","arguments":{"adapterID":"a"}}`)))
		_, err = protocol.ReadBaseMessage(bufio.NewReader(conn))
		rig.Must(t, err)
		rig.Must(t, conn.Close())
		if _, err := os.Stat(filepath.Dir(adapter.socket)); err == nil {
			t.Errorf("the folder of %s is left behind", adapter.socket)
		}
	}
}

func TestJavasDebugPlugInIsReachedWithoutItsOwnServer(t *testing.T) {
	classes := t.TempDir()
	compile := exec.Command("javac", "-d", classes, "-sourcepath", ".", "LanguageServer.java",
		"com/microsoft/java/debug/core/adapter/ProtocolServer.java")
	compile.Dir = "testdata/jdtls"
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	adapter := &Adapter{command: []string{javaTool(), "-cp", classes, "LanguageServer"}, serverJava: javaTool(), plugin: "plugin.jar"}
	adapter.Arguments(launchjson.Config{"type": "java", "request": "attach", "cwd": classes}, classes, t.TempDir())
	conn, err := adapter.Connect(t.Context(), io.Discard, io.Discard)
	rig.Must(t, err)
	defer func() { _ = conn.Close() }()
	rig.Must(t, protocol.WriteBaseMessage(conn, []byte("{}")))
	if echo, err := protocol.ReadBaseMessage(bufio.NewReader(conn)); string(echo) != "{}" {
		t.Errorf("the plug-in's session answered %q: %v", echo, err)
	}
}

func TestXdebugIsSentToAPrivateSocketWhenTheAdapterStartsPHP(t *testing.T) {
	connect := func(config launchjson.Config) (launchjson.Config, io.Closer) {
		adapter := &Adapter{Type: "php", command: []string{"cat"}}
		arguments := adapter.Arguments(config, t.TempDir(), t.TempDir())
		conn, err := adapter.Connect(t.Context(), io.Discard, io.Discard)
		rig.Must(t, err)
		return arguments, conn
	}
	arguments, conn := connect(launchjson.Config{
		"type": "php", "request": "launch", "program": "index.php", "port": 9003, "env": map[string]any{"XDEBUG_CONFIG": "idekey=a"},
	})
	socket, isSocket := strings.CutPrefix(arguments.Text("hostname"), "unix://")
	folder, err := os.Stat(filepath.Dir(socket))
	rig.Must(t, err)
	if !isSocket || folder.Mode().Perm() != 0o700 || arguments["port"] != nil ||
		arguments.Env()["XDEBUG_CONFIG"] != "idekey=a client_host=unix://"+socket {
		t.Errorf("the adapter is given %v", arguments)
	}
	rig.Must(t, conn.Close())
	if _, err := os.Stat(filepath.Dir(socket)); err == nil {
		t.Errorf("the folder of %s is left behind", socket)
	}

	arguments, conn = connect(launchjson.Config{"type": "php", "request": "launch"})
	rig.Must(t, conn.Close())
	if arguments["port"] != xdebugPort {
		t.Errorf("an adapter that waits for a web server's PHP is given %v", arguments)
	}
}
