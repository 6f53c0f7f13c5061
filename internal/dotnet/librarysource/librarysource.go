// Package librarysource gets the symbols and source of .NET libraries into a cache: from symbol servers, through
// Source Link, or from the decompiler ilspycmd. The debug adapter and the Roslyn server read that cache themselves,
// and describe what it lacks as a [Need].
//
// The cache holds symbols/ID/NAME for PDBs, sources/ID/NAME for source files, and decompiled/ID/NAME for what the
// decompiler has made. Everything in a Need comes from somebody else's assembly, so none of it is trusted.
package librarysource

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"flightdeck/internal/store"
)

// CacheVariable names the cache's folder. It tells the C# programs where the cache is, and lets a person move it.
const CacheVariable = "FLIGHTDECK_LIBRARY_CACHE"

// Dir is the cache's folder.
func Dir() string {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return store.Resolve(dir)
	}
	return filepath.Join(store.Resolve(store.CacheDir()), "library")
}

// Kind says what a [Need] is for.
type Kind string

// The kinds of need.
const (
	// Symbols is a portable PDB on a symbol server. Its ID is the PDB's GUID.
	Symbols Kind = "symbols"
	// Source is a file at a Source Link address. Its ID is the file's SHA-256 or SHA-1 hash.
	Source Kind = "source"
	// Decompiled is a PDB with embedded source for a whole assembly, or the text of one type. Its ID is the assembly's MVID.
	Decompiled Kind = "decompiled"
)

// Need describes a file that is wanted in the cache.
type Need struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"` // in lower-case hexadecimal
	Name string `json:"name"`

	// Checksum is that of a PDB, such as "SHA256:1f…", if the assembly records one.
	Checksum string `json:"checksum,omitempty"`
	URL      string `json:"url,omitempty"`
	Assembly string `json:"assembly,omitempty"`
	// Type is the full metadata name of the one type to decompile. Without it the whole assembly is decompiled.
	Type string `json:"type,omitempty"`
}

// Fetcher puts the file that a Need describes into the cache.
type Fetcher struct {
	// Servers are the addresses of symbol servers, or folders of PDBs, in the order in which they are asked.
	Servers []string
	// Allow is called before every download, with the host to be contacted. It may wait for the person's answer.
	Allow func(ctx context.Context, host string) error
}

var hexadecimalID = regexp.MustCompile(`^[0-9a-f]{32,128}$`)

// File is the place in the cache for what is needed.
func (n Need) File() (string, error) {
	folder, known := map[Kind]string{Symbols: "symbols", Source: "sources", Decompiled: "decompiled"}[n.Kind]
	isFileName := filepath.IsLocal(n.Name) && n.Name != "." && !strings.ContainsAny(n.Name, "/\\\x00")
	if !known || !hexadecimalID.MatchString(n.ID) || !isFileName {
		return "", fmt.Errorf("%q with the id %q is no library file of the kind %q", n.Name, n.ID, n.Kind)
	}
	return filepath.Join(Dir(), folder, n.ID, n.Name), nil
}

// Fetch returns once the cache holds what is needed. An error is worded to follow "There is no source for X: ".
func (f Fetcher) Fetch(ctx context.Context, need Need) error {
	file, err := need.File()
	if err != nil {
		return err
	}
	switch need.Kind {
	case Symbols:
		return f.fetchSymbols(ctx, need, file)
	case Source:
		return f.fetchSource(ctx, need, file)
	default:
		return decompile(ctx, need, file)
	}
}

// save writes a read-only file, in place of a damaged one if there is one.
func save(file string, content []byte) error {
	const writable, readOnly = 0o600, 0o444
	_ = os.Chmod(file, writable)
	if err := store.Write(file, content); err != nil {
		return err
	}
	return os.Chmod(file, readOnly)
}
