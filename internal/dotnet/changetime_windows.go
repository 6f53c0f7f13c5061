package dotnet

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTime is when the file's content or attributes last changed, which no program sets back when it copies a file.
func changeTime(path string) int64 {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shared, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(file) }()
	// This is FILE_BASIC_INFO. Its times count tenths of a microsecond since 1601.
	var basic struct {
		_, _, _, changed windows.Filetime
		_                uint64
	}
	if windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil ||
		basic.changed == (windows.Filetime{}) { // FAT does not keep it
		return 0
	}
	return basic.changed.Nanoseconds()
}
