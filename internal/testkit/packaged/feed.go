package packaged

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

var (
	//go:embed testdata/packages.txtar
	packagesSource string
	//go:embed testdata/solution.txtar
	solutionSource string
)

// lockFile holds the hashes of packages, so it is made when they are packed.
const lockFile = "src/Contracts/packages.lock.json"

// packed returns the folder that holds the shelves of packages and the lock file. The packages are packed once for
// each SDK and each version of their sources, and every test on the machine shares them.
func packed(t testing.TB) string {
	t.Helper()
	sdk := rig.SDK(t)
	key := sha256.Sum256(fmt.Appendln(nil, sdk.Version, packagesSource, solutionSource))
	dir := filepath.Join(store.CacheDir(), "test-packages", fmt.Sprintf("%x", key[:8]))
	unlock, err := store.Lock(t.Context(), dir)
	rig.Must(t, err)
	defer unlock()
	if _, err := os.Stat(dir); err == nil {
		return dir
	}

	work := dir + ".build"
	rig.Must(t, os.RemoveAll(work))
	defer func() { _ = os.RemoveAll(work) }()
	unpack(t, packagesSource, work)
	mustRunDotnet(t, work, "pack", "Pack.proj", "--configuration", "Release", "-maxCpuCount:1")

	out := filepath.Join(work, "out")
	depot := filepath.Join(out, "depot")
	unpack(t, solutionSource, depot)
	mustRunDotnet(t, depot, "restore", filepath.Dir(lockFile))
	rig.Must(t, os.Rename(filepath.Join(depot, lockFile), filepath.Join(out, filepath.Base(lockFile))))
	rig.Must(t, os.RemoveAll(depot))
	rig.Must(t, os.RemoveAll(filepath.Join(out, "packages")))
	rig.Must(t, os.Rename(out, dir))
	return dir
}

// unpack writes an archive's files. $FRAMEWORK stands for the SDK's own framework, which is the only one whose
// targeting pack is there without a download.
func unpack(t testing.TB, archive, dir string) {
	t.Helper()
	archive = strings.ReplaceAll(archive, "$FRAMEWORK", fmt.Sprintf("net%d.0", rig.SDK(t).Major()))
	for _, file := range txtar.Parse([]byte(archive)).Files {
		rig.Write(t, filepath.Join(dir, filepath.FromSlash(file.Name)), string(file.Data))
	}
}
