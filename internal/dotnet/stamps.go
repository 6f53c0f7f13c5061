package dotnet

import (
	"os"
	"time"
)

// stamp identifies a file's content without reading it. The zero stamp stands
// for a file that is not there.
type stamp struct {
	Size, Modified int64
	// Changed is the inode's change time, which unlike Modified no tool can set back.
	Changed int64
}

// unsettled is the stamp of a file that changed during the build. It matches no real file, so the next launch builds again.
var unsettled = stamp{Size: -2}

// folderStamp is the stamp of every folder.
var folderStamp = stamp{Size: -1}

func (s stamp) exists() bool { return s != stamp{} }

// changedSince reports whether the file changed between a moment and now. A time in the future comes from another
// machine's clock, and does not count.
func (s stamp) changedSince(moment time.Time) bool {
	return s.Changed >= moment.UnixNano() && s.Changed <= time.Now().UnixNano()
}

type stamps map[string]stamp

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return stamp{}
	case info.IsDir():
		return folderStamp
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(path)}
}

func stampAll(paths []string) stamps {
	all := stamps{}
	for _, path := range paths {
		all[path] = stampOf(path)
	}
	return all
}

// difference names a path whose stamp is not the same in both, or returns "".
func (s stamps) difference(other stamps) (path string) {
	for _, side := range []stamps{s, other} {
		for candidate := range side {
			if s[candidate] != other[candidate] && (path == "" || candidate < path) {
				path = candidate
			}
		}
	}
	return path
}

// stale names a path that is no longer as it was stamped, or returns "".
func (s stamps) stale() string {
	for path, known := range s {
		if stampOf(path) != known {
			return path
		}
	}
	return ""
}
