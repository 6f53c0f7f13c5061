package changes_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	identity := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"}
	out, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	git(t, dir, "add", "--all", "--", ":/", ":(top,glob,exclude)**/obj/**")
	git(t, dir, "commit", "--allow-empty", "--message", "work")
}

// version keeps the lines without a sign, and those with the given one. It reports false if none are left.
func version(both string, sign byte) (string, bool) {
	var text strings.Builder
	for line := range strings.Lines(both) {
		if line[0] == sign {
			text.WriteString(line[1:])
		} else if line[0] != '+' && line[0] != '-' {
			text.WriteString(line)
		}
	}
	return text.String(), text.Len() > 0
}

// put writes one version of some files that are given in both.
func put(t *testing.T, dir string, files map[string]string, sign byte) {
	t.Helper()
	for name, both := range files {
		if text, exists := version(both, sign); exists {
			rig.Write(t, filepath.Join(dir, name), text)
		} else {
			rig.Must(t, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
}

func replace(t *testing.T, file, old, now string) {
	t.Helper()
	before := rig.Read(t, file)
	if !strings.Contains(before, old) {
		t.Fatalf("%s lacks %q", file, old)
	}
	rig.Write(t, file, strings.Replace(before, old, now, 1))
}
