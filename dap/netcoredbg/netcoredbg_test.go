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

	"flightdeck/internal/dotnet"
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

func TestOnlyAShimThatIsBoundToAnOlderRuntimeIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		shim, runtime int
		warned        bool
	}{{6, 10, true}, {5, 6, true}, {6, 6, false}, {6, 0, false}, {7, 10, false}, {8, 10, false}, {9, 8, false}} {
		for name, library := range map[string]string{
			"libdbgshim.so": fmt.Sprintf("\x7fELF\x00@(#)Version %d.0.532401 @Commit: 0\x00", c.shim),
			"dbgshim.dll":   fmt.Sprintf("MZ\x00%s\x00\x00%c\x00", fixedFileInfo, c.shim),
		} {
			warning := ShimWarning(filepath.Join(rig.Dir(t, map[string]string{name: library}), defaultName), c.runtime)
			if strings.Contains(warning, fmt.Sprintf("is for .NET %d, but the program runs on .NET %d", c.shim, c.runtime)) != c.warned {
				t.Errorf("%s with %+v: got %q", name, c, warning)
			}
		}
	}
}

func TestAProfilesOwnProgramIsLaunched(t *testing.T) {
	sdk := dotnet.SDK{Root: t.TempDir()}
	dir := rig.Dir(t, map[string]string{"Tool": "", "Tool.dll": "", "Tool.runtimeconfig.json": "{}"})
	for _, c := range []struct{ program, args, want string }{
		{filepath.Join(dir, "Tool"), "App.dll", filepath.Join(dir, "Tool.dll") + " [App.dll] []"},
		{sdk.Exe(), "Tool.dll App.dll", "Tool.dll [App.dll] []"},
		{sdk.Exe(), "exec Tool.dll App.dll", "Tool.dll [App.dll] []"},
		{sdk.Exe(), "exec --depsfile x Tool.dll", fmt.Sprintf("%s [%s] [-- %[1]s %[2]s]", sdk.Exe(), "exec --depsfile x Tool.dll")},
	} {
		arguments := map[string]any{"program": c.program, "args": strings.Fields(c.args)}
		cmd := Launching(defaultName, sdk, arguments)
		if got := fmt.Sprintf("%v %v %v", arguments["program"], arguments["args"], cmd.Args[2:]); got != c.want {
			t.Errorf("%s %s is launched as %s, want %s", c.program, c.args, got, c.want)
		}
	}
}
