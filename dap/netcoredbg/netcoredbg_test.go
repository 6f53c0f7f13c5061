package netcoredbg

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func tarball(t *testing.T, name, content string) []byte {
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(packed)
	rig.Must(t, entries.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
	_, err := entries.Write([]byte(content))
	rig.Must(t, err)
	rig.Must(t, entries.Close())
	rig.Must(t, packed.Close())
	return archive.Bytes()
}

func TestInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Find(defaultName, ""); err == nil || !strings.Contains(err.Error(), "flightdeck setup") {
		t.Fatalf("before installing, got %v", err)
	}
	var zipped bytes.Buffer
	entries := zip.NewWriter(&zipped)
	_, err := entries.Create("netcoredbg/netcoredbg")
	rig.Must(t, err)
	rig.Must(t, entries.Close())
	good := tarball(t, "netcoredbg/netcoredbg", "the program")
	releases := map[string][]byte{
		"zip": zipped.Bytes(), "good": good, "cut": good[:len(good)-4], "page": []byte("<html>"),
		"unpinned": tarball(t, "netcoredbg/netcoredbg", "another program"),
		"other":    tarball(t, "readme", "no program"), "outside": tarball(t, "../netcoredbg/netcoredbg", "misplaced"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if archive, ok := releases[strings.Split(r.URL.Path, "/")[1]]; ok {
			_, _ = w.Write(archive)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	fetch := func(release, extension string) (string, error) {
		return install(t.Context(), server.URL+"/"+release+"/netcoredbg"+extension,
			fmt.Sprintf("%x", sha256.Sum256(releases[release])), func(string) {})
	}
	_, err = fetch("zip", ".zip")
	rig.Must(t, err)
	installed, err := fetch("good", ".tar.gz")
	rig.Must(t, err)
	if _, err := Install(t.Context(), server.URL+"/unpinned", func(string) {}); err == nil ||
		!strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("an archive that is not the pinned one gave %v", err)
	}
	for _, bad := range []string{"cut", "page", "other", "outside", "absent"} {
		if _, err := fetch(bad, ".tar.gz"); err == nil {
			t.Errorf("the release %q was installed", bad)
		}
	}
	for _, path := range []string{"", installed, filepath.Dir(installed)} {
		if found, err := Find(defaultName, path); err != nil || rig.Read(t, found) != "the program" {
			t.Errorf("with the path %q, found %s, %v", path, found, err)
		}
	}
	if _, err := Find(defaultName, installed+"-absent"); err == nil || !strings.Contains(err.Error(), installed+"-absent") {
		t.Errorf("with a wrong path, got %v", err)
	}
}

func TestShimWarning(t *testing.T) {
	for name, library := range map[string]string{
		"libdbgshim.so": "\x7fELF\x00@(#)Version 8.0.532401 @Commit: 0\x00",
		"dbgshim.dll":   "MZ\x00" + string(fixedFileInfo) + "\x00\x00\x08\x00",
	} {
		adapter := filepath.Join(rig.Dir(t, map[string]string{name: library}), defaultName)
		if warning := ShimWarning(adapter, 10); !strings.Contains(warning, "is for .NET 8, but the program runs on .NET 10") {
			t.Errorf("%s: got %q", name, warning)
		}
		if warning := ShimWarning(adapter, 8) + ShimWarning(adapter, 0); warning != "" {
			t.Errorf("%s: got %q for a runtime that suits or is unknown", name, warning)
		}
	}
}
