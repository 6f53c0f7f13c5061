package netcoredbg

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/store"
)

// Releases is the address of the official archives.
const Releases = "https://github.com/Samsung/netcoredbg/releases/download"

// maxArchiveBytes is many times the size of a release.
const maxArchiveBytes = 200 << 20

// archives names the release for each platform that has one, and its SHA-256. Version 3.2.0 has none for Intel Macs.
var archives = map[string]struct{ name, sum string }{
	"linux/amd64":   {"3.2.0-1092/netcoredbg-linux-amd64.tar.gz", "080eb3b2d2152465f599d3b33d1ee6e747794e11cc0a3773ec689f5e5f2c5afa"},
	"linux/arm64":   {"3.2.0-1092/netcoredbg-linux-arm64.tar.gz", "065ff49badec8a695dbea2de6ab6a330c774a191e426a217ab8cc05250627ccb"},
	"darwin/arm64":  {"3.2.0-1092/netcoredbg-osx-arm64.zip", "f4fa33b3ff874910cc184b4bb3b9c56d0abdf5c6521cee0b144d7c6e4a6e59ea"},
	"darwin/amd64":  {"3.1.2-1054/netcoredbg-osx-amd64.tar.gz", "a958c50be5fd3bec5804657fef49935cd819830e700797044519594fee17a1a1"},
	"windows/amd64": {"3.2.0-1092/netcoredbg-win64.zip", "3c410a45fa502415203a94fcb88654af65bf8e3dac158a5527a722e7a6b9274a"},
}

// ErrNoRelease is Install's error on a platform such as Windows on Arm.
var ErrNoRelease = errors.New("netcoredbg has no release")

// Install downloads this platform's archive from releases, and returns the path of the program. An installed copy is
// replaced only once the new copy is complete.
func Install(ctx context.Context, releases string, progress func(string)) (string, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	archive, released := archives[platform]
	if !released {
		return "", fmt.Errorf(`%w for %s: build it from source and name it in %s, or try Flightdeck's own adapter with adapter = "flightdeck" under [debug] in settings.toml`,
			ErrNoRelease, platform, PathVariable)
	}
	return install(ctx, releases+"/"+archive.name, archive.sum, progress)
}

func install(ctx context.Context, url, sum string, progress func(string)) (string, error) {
	progress("Downloading " + url)
	archive, err := download(ctx, url)
	if got := fmt.Sprintf("%x", sha256.Sum256(archive)); err == nil && got != sum {
		err = fmt.Errorf("%s has the SHA-256 %s, where %s was expected: try again", url, got, sum)
	}
	if err != nil {
		return "", fmt.Errorf("download netcoredbg: %w; or install it yourself and name it in %s", err, PathVariable)
	}
	if err := store.MakeDir(store.DataDir()); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(store.DataDir(), defaultName+"-")
	if err != nil {
		return "", err
	}
	defer func() { _ = store.RemoveAll(staging) }()
	unpack := unpackTar
	if strings.HasSuffix(url, ".zip") {
		unpack = unpackZip
	}
	if err := unpack(archive, staging); err != nil {
		return "", fmt.Errorf("unpack %s: %w", url, err)
	}
	unpacked := filepath.Join(staging, defaultName)
	if _, err := os.Stat(executable(unpacked, defaultName)); err != nil {
		return "", fmt.Errorf("%s does not hold the program %s", url, defaultName)
	}
	if err := store.RemoveAll(installDir()); err != nil {
		return "", err
	}
	return executable(installDir(), defaultName), robustio.Rename(unpacked, installDir())
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxArchiveBytes))
}

func unpackTar(archive []byte, dir string) error {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	for entries := tar.NewReader(plain); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, plain) // gzip verifies its checksum at the end of the stream
			return err
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = extract(dir, header.Name, header.FileInfo().Mode(), entries)
		}
		if err != nil {
			return err
		}
	}
}

func unpackZip(archive []byte, dir string) error {
	entries, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, entries)
}

func extract(dir, name string, mode fs.FileMode, content io.Reader) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the entry %s lies outside the archive", name)
	}
	path := filepath.Join(dir, name)
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(content, maxArchiveBytes))
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, mode.Perm())
}
