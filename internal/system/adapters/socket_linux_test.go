package adapters

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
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
