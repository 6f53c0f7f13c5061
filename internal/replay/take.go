// Package replay records a launch, and serves the recording through the Debug Adapter Protocol.
//
// A Player stands between an editor and the program's own adapter, or alone once the program is gone. It answers
// stepBack and reverseContinue, and for as long as it shows the past it also answers every request that reads or moves.
// Its two goroutines are those of a dap.Relay, and the one that reads from the editor does all the work.
package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"flightdeck/internal/proc"
	"flightdeck/internal/recording"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
)

// DefaultMegabytes is the size of a ring unless the settings give another.
const DefaultMegabytes = 256

// Take is the recording of one launch, which may still be growing, or one from a saved file.
type Take struct {
	root string
	// folder is empty for a saved file.
	folder string

	mu    sync.Mutex
	edits []uint64
	// read is the last reading, and extent how far the ring had got by then.
	read   *recording.Recording
	extent uint64
	closed bool
}

func takesFolder(root string) string {
	return filepath.Join(store.WorkspaceCacheDir(root), "recordings")
}

// Record amends a launch so that the program records the code whose source is under the root. The take must be closed.
func Record(ctx context.Context, c launchjson.Config, how tracer.Recording) (*Take, error) {
	if c.Kind() != launchjson.DotNet || c.Attaches() || c.Remote() {
		return nil, errors.New("only a .NET program that Flightdeck starts on this machine can be recorded")
	}
	if err := store.MakeDir(takesFolder(how.Root)); err != nil {
		return nil, err
	}
	// Only the user can open the folder, since values may be secrets.
	folder, err := os.MkdirTemp(takesFolder(how.Root), fmt.Sprint(os.Getpid(), "-"))
	if err != nil {
		return nil, err
	}
	how.Folder = folder
	if err := tracer.Record(ctx, c, how); err != nil {
		return nil, errors.Join(err, store.RemoveAll(folder))
	}
	return &Take{root: how.Root, folder: folder}, nil
}

// RemoveAbandoned deletes the recordings of a workspace that a killed Flightdeck has left behind.
func RemoveAbandoned(root string) {
	entries, _ := os.ReadDir(takesFolder(root))
	for _, entry := range entries {
		owner, _, _ := strings.Cut(entry.Name(), "-")
		if pid, err := strconv.Atoi(owner); err == nil {
			if _, alive := proc.Identify(pid); !alive {
				_ = store.RemoveAll(filepath.Join(takesFolder(root), entry.Name()))
			}
		}
	}
}

// Open reads a saved recording, whose source is now under root.
func Open(file, root string) (*Take, error) {
	tape, err := recording.Load(file)
	if err != nil {
		return nil, err
	}
	read, err := recording.Index(tape, root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &Take{root: root, read: read}, nil
}

var errDeleted = errors.New("the recording was deleted when the next run started")

// Read gives all that is recorded by now. It reads the ring again only if the program has added to it.
func (t *Take) Read() (*recording.Recording, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errDeleted
	} else if t.folder == "" {
		return t.read, nil
	}
	extent := recording.Extent(t.folder)
	if t.read != nil && extent == t.extent {
		return t.read, nil
	}
	t.read = nil // its memory is needed now
	tape, err := recording.ReadRing(t.folder, t.root, t.edits)
	if err != nil {
		return nil, err
	}
	t.extent = extent
	t.read, err = recording.Index(tape, t.root)
	return t.read, err
}

// Save writes what is recorded by now to a file.
func (t *Take) Save(file string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return errDeleted
	} else if t.folder == "" {
		return t.read.Tape().Save(file)
	}
	tape, err := recording.ReadRing(t.folder, t.root, t.edits)
	if err != nil {
		return err
	}
	return tape.Save(file)
}

// markEdit notes that the debugger is changing the stopped program.
func (t *Take) markEdit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Without a ring, there are no earlier values to go wrong.
	if stamp, err := recording.MarkEdit(t.folder); err == nil {
		t.edits, t.read = append(t.edits, stamp), nil
	}
}

// Close deletes the recording, unless it is a saved file.
func (t *Take) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed, t.read = true, nil
	return store.RemoveAll(t.folder)
}
