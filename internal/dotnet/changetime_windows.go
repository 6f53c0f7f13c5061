package dotnet

import (
	"io/fs"
	"syscall"
)

// changeTime uses the creation time on Windows. A file that was copied over another keeps its old modification time, but
// at least gets a new creation time.
func changeTime(_ string, info fs.FileInfo) int64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return max(data.CreationTime.Nanoseconds(), data.LastWriteTime.Nanoseconds())
	}
	return 0
}
