package dotnet

import (
	"io/fs"
	"syscall"
)

// changeTime is the creation time here: a file that was copied over with its
// old modification time at least has a new one of those.
func changeTime(_ string, info fs.FileInfo) int64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return max(data.CreationTime.Nanoseconds(), data.LastWriteTime.Nanoseconds())
	}
	return 0
}
