package store

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// treeWatch hears of every change below one folder. On Windows a watch holds its folder open, and no folder above an
// open one can be renamed or moved, so the folders of a workspace cannot each have their own.
type treeWatch struct {
	root         string
	folder, stop windows.Handle
	reading      windows.Overlapped
	buffer       [16 << 10]uint32 // aligned as its records need; a share refuses more than 64 KB
	done         chan struct{}
}

// watchTree passes each changed path below root to changed, or "" if changes were lost. Once the folder cannot be
// watched any more, it calls ended. It returns nil if the system refuses.
func watchTree(root string, changed func(path string), ended func()) *treeWatch {
	name, err := windows.UTF16PtrFromString(root)
	if err != nil {
		return nil
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	t := &treeWatch{root: root, done: make(chan struct{})}
	t.folder, err = windows.CreateFile(name, windows.FILE_LIST_DIRECTORY, shared, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return nil
	}
	t.stop, _ = windows.CreateEvent(nil, 1, 0, nil)
	t.reading.HEvent, _ = windows.CreateEvent(nil, 1, 0, nil)
	if t.ask() != nil {
		t.free()
		return nil
	}
	go t.follow(changed, ended)
	return t
}

func (t *treeWatch) ask() error {
	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME |
		windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_ATTRIBUTES
	return windows.ReadDirectoryChanges(t.folder, (*byte)(unsafe.Pointer(&t.buffer)), uint32(unsafe.Sizeof(t.buffer)), true,
		changes, nil, &t.reading, 0)
}

func (t *treeWatch) follow(changed func(path string), ended func()) {
	defer close(t.done)
	for {
		woken, _ := windows.WaitForMultipleObjects([]windows.Handle{t.stop, t.reading.HEvent}, false, windows.INFINITE)
		if woken == windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(t.folder, &t.reading)
		}
		var size uint32
		err := windows.GetOverlappedResult(t.folder, &t.reading, &size, true)
		if woken == windows.WAIT_OBJECT_0 {
			return
		}
		paths := []string{""}
		if err == nil && size > 0 {
			paths = t.paths()
		}
		err = t.ask()
		for _, path := range paths {
			changed(path)
		}
		if err != nil {
			ended()
			return
		}
	}
}

func (t *treeWatch) paths() (paths []string) {
	for at := unsafe.Pointer(&t.buffer); ; {
		record := (*windows.FileNotifyInformation)(at)
		path := filepath.Join(t.root, windows.UTF16ToString(unsafe.Slice(&record.FileName, record.FileNameLength/2)))
		if record.Action != windows.FILE_ACTION_MODIFIED || !isFolder(path) { // a folder is modified whenever an entry of it is
			paths = append(paths, path)
		}
		if record.NextEntryOffset == 0 {
			return paths
		}
		at = unsafe.Add(at, record.NextEntryOffset)
	}
}

func (t *treeWatch) close() {
	_ = windows.SetEvent(t.stop)
	<-t.done
	t.free()
}

func (t *treeWatch) free() {
	for _, handle := range []windows.Handle{t.folder, t.stop, t.reading.HEvent} {
		_ = windows.CloseHandle(handle)
	}
}
