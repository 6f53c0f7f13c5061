package dotnet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// Program is a C# program that Flightdeck carries as source.
type Program struct {
	Name     string // for messages, such as "Roslyn server"
	Source   fs.FS  // the whole tree, with its nuget.config
	Shared   fs.FS  // if set, files that other programs compile too; they go beside the project file
	Project  string // the project file in Source
	Assembly string // the file that building it gives, such as "Adapter.dll"
}

// sourceTree is a part of a program's source, and the folder in which it is unpacked.
type sourceTree struct {
	files  fs.FS
	folder string
}

func (p Program) trees() []sourceTree {
	if p.Shared == nil {
		return []sourceTree{{p.Source, "."}}
	}
	return []sourceTree{{p.Source, "."}, {p.Shared, filepath.Dir(p.Project)}}
}

// Compiled returns the path of the program's assembly, and whether the cache holds an undamaged build of the program.
func (s SDK) Compiled(p Program) (assembly string, ok bool) {
	dir := s.programDir(p)
	manifest, err := os.ReadFile(filepath.Join(dir, manifestName))
	return filepath.Join(dir, p.Assembly), err == nil && intact(dir, string(manifest))
}

// Compile returns the program's assembly, building it first unless this SDK has
// built this source before. progress, which may be nil, is called when a build starts.
func (s SDK) Compile(ctx context.Context, p Program, progress func(string)) (string, error) {
	assembly, ok := s.Compiled(p)
	if ok {
		return assembly, nil
	}
	if progress != nil {
		progress(fmt.Sprintf("Compiling the %s (once for .NET SDK %s)", p.Name, s.Version))
	}
	dir := s.programDir(p)
	unlock, err := store.Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, ok := s.Compiled(p); ok { // another Flightdeck built it while we waited
		return assembly, nil
	}
	if err := s.compileInto(ctx, p, dir); err != nil {
		return "", fmt.Errorf("compile the %s with .NET SDK %s: %w", p.Name, s.Version, err)
	}
	return assembly, nil
}

func (s SDK) programDir(p Program) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, s.Root, p.Project)
	for _, tree := range p.trees() {
		_ = fs.WalkDir(tree.files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				content, _ := fs.ReadFile(tree.files, path)
				_, _ = fmt.Fprintln(hash, path, len(content))
				_, _ = hash.Write(content)
			}
			return nil
		})
	}
	name := fmt.Sprintf("%s-%s-%x", strings.TrimSuffix(p.Assembly, ".dll"), s.Version, hash.Sum(nil)[:8])
	return filepath.Join(store.CacheDir(), "programs", name)
}

func (s SDK) compileInto(ctx context.Context, p Program, dir string) error {
	work := dir + ".build"
	defer func() { _ = store.RemoveAll(work) }()
	for _, stale := range []string{work, dir} {
		if err := store.RemoveAll(stale); err != nil {
			return err
		}
	}
	source, out := filepath.Join(work, "source"), filepath.Join(work, "out")
	if err := store.MakeDir(work); err != nil {
		return err
	}
	for _, tree := range p.trees() {
		if err := os.CopyFS(filepath.Join(source, tree.folder), tree.files); err != nil {
			return err
		}
	}
	// This global.json hides any other in the folders above the cache.
	pin := fmt.Sprintf(`{"sdk": {"version": %q, "rollForward": "disable"}}`, s.Version)
	if err := os.WriteFile(filepath.Join(work, "global.json"), []byte(pin), 0o600); err != nil {
		return err
	}
	// Warnings and analyzers are only for our own checks. A warning that a later SDK adds must not fail this build.
	cmd := s.Command("build", filepath.FromSlash(p.Project), "-c", "Release", "-o", out, "--disable-build-servers",
		"-p:TreatWarningsAsErrors=false", "-p:RunAnalyzers=false", "-p:ImportDirectoryPackagesProps=false", "-clp:ErrorsOnly",
		// Otherwise the restore asks for ASP.NET Core's targeting pack, which some SDKs come without.
		"-p:DisableTransitiveFrameworkReferenceDownloads=true")
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = source, &output, &output
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(output.Bytes()))
	}
	if err := writeManifest(out); err != nil {
		return err
	}
	return robustio.Rename(out, dir) // on Windows a virus scanner may still be reading what was just built
}

// The manifest lists each built file with its checksum, so that a program is built again if a cleaning tool or a full
// disk has damaged its files in the cache.
const manifestName = "manifest.txt"

func writeManifest(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var manifest strings.Builder
	for _, entry := range entries {
		if !entry.IsDir() {
			manifest.WriteString(manifestLine(dir, entry.Name()))
		}
	}
	return os.WriteFile(filepath.Join(dir, manifestName), []byte(manifest.String()), 0o600)
}

func manifestLine(dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s\t%d\n", name, crc32.ChecksumIEEE(content))
}

func intact(dir, manifest string) bool {
	for line := range strings.Lines(manifest) {
		if name, _, _ := strings.Cut(line, "\t"); line != manifestLine(dir, name) {
			return false
		}
	}
	return manifest != ""
}
