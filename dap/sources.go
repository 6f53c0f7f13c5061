package dap

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/store"
)

// localise handles a source that only the adapter has, such as one embedded in a PDB. It saves a copy in the cache, and
// points source at that copy. If the content cannot be fetched, source stays as it is.
func (s *Session) localise(ctx context.Context, source *protocol.Source) {
	if source == nil || source.SourceReference <= 0 || !filepath.IsAbs(source.Path) {
		return
	} else if _, err := os.Stat(source.Path); err == nil {
		return
	}
	for file, original := range s.copies.Range {
		if original.(protocol.Source).SourceReference == source.SourceReference {
			source.Path = file.(string)
			return
		}
	}
	var body protocol.SourceResponseBody
	arguments := protocol.SourceArguments{Source: source, SourceReference: source.SourceReference}
	if err := s.Call(ctx, "source", arguments, &body); err != nil {
		return
	}
	sum := sha256.Sum256([]byte(source.Path + body.Content))
	file := filepath.Join(store.Resolve(store.CacheDir()), "sources", fmt.Sprintf("%x", sum[:8]), filepath.Base(source.Path))
	if err := store.Write(file, []byte(body.Content)); err == nil {
		s.copies.Store(file, *source)
		source.Path = file
	}
}

// sourceOf names a file as the adapter knows it.
func (s *Session) sourceOf(file string) protocol.Source {
	if original, copied := s.copies.Load(file); copied {
		return original.(protocol.Source)
	}
	return protocol.Source{Name: filepath.Base(file), Path: file}
}
