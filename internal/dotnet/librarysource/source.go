package librarysource

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
)

// maxSourceBytes is several times the largest generated file in the .NET repositories.
const maxSourceBytes = 32 << 20

func (f Fetcher) fetchSource(ctx context.Context, need Need, file string) error {
	if cached, err := os.ReadFile(file); err == nil && hasHash(cached, need.ID) {
		return nil
	}
	content, err := f.download(ctx, need.URL, nil, maxSourceBytes)
	if err != nil {
		return fmt.Errorf("%s was not downloaded, because %w", need.Name, err)
	}
	// Git often stores a file with other line endings than it had on the machine that compiled it.
	unix := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	for _, candidate := range [][]byte{content, unix, bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))} {
		if hasHash(candidate, need.ID) {
			return save(file, candidate)
		}
	}
	return fmt.Errorf("the %s that was downloaded is not the one that the library was compiled from", need.Name)
}

func hasHash(content []byte, hash string) bool {
	return hash == fmt.Sprintf("%x", sha256.Sum256(content)) || hash == fmt.Sprintf("%x", sha1.Sum(content))
}
