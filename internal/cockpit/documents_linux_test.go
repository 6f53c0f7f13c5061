package cockpit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"flightdeck/internal/testkit/rig"
)

// A limit on the size of files fails a write half way, as a full disk does. It
// binds the whole process, so the test runs in one of its own.
func TestAFullDiskKeepsTheBufferAndTheFile(t *testing.T) {
	const alone, limit = "FLIGHTDECK_TEST_FULL_DISK", 1 << 16
	if os.Getenv(alone) == "" {
		cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), alone+"=1")
		if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	c, more := openFolder(t, map[string]string{"a.txt": "old"}), strings.Repeat("x", 2*limit)
	insertAt(t, c, "a.txt", 1, more)
	var old unix.Rlimit
	rig.Must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &old))
	rig.Must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: old.Max}))
	expectRefusal(t, c.Documents.Save("a.txt"), "save_failed", "Your changes are still in the editor")
	expectBuffer(t, c, "a.txt", more+"old", true)
	expectDisk(t, c, "a.txt", "old")
	if left, _ := filepath.Glob(filepath.Join(c.Root, "*")); len(left) != 1 {
		t.Fatalf("the folder holds %v", left)
	}
	rig.Must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &old))
	answerAlert(t, c, "Try again")
	expectDisk(t, c, "a.txt", more+"old")
}
