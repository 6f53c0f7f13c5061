package netcoredbg

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"flightdeck/internal/store"
)

// firstSeparateShim is the first dbgshim that came apart from the runtime. Such a one serves every version of .NET.
const firstSeparateShim = 7

// ShimWarning returns a warning if the dbgshim library beside the adapter at path belongs to an older runtime than the
// program runs on. It returns "" if the library suits, or if either version is unknown.
func ShimWarning(path string, runtimeMajor int) string {
	for _, name := range []string{"libdbgshim.so", "libdbgshim.dylib", "dbgshim.dll"} {
		shim := filepath.Join(filepath.Dir(store.Resolve(path)), name)
		library, err := os.ReadFile(shim)
		if major := majorVersion(library); err == nil && major != 0 && major < min(runtimeMajor, firstSeparateShim) {
			return fmt.Sprintf("%s is for .NET %d, but the program runs on .NET %d. If call stacks come back empty or "+
				"with 0x80004002, install a newer netcoredbg.", shim, major, runtimeMajor)
		}
	}
	return ""
}

var (
	// Unix libraries carry their version as text, and Windows ones in a VS_FIXEDFILEINFO.
	versionText   = regexp.MustCompile(`@\(#\)Version (\d{1,4})\.`)
	fixedFileInfo = []byte{0xBD, 0x04, 0xEF, 0xFE, 0, 0, 1, 0}
)

func majorVersion(library []byte) int {
	if match := versionText.FindSubmatch(library); match != nil {
		major, _ := strconv.Atoi(string(match[1]))
		return major
	}
	if _, version, found := bytes.Cut(library, fixedFileInfo); found && len(version) >= 4 {
		return int(binary.LittleEndian.Uint16(version[2:]))
	}
	return 0
}
