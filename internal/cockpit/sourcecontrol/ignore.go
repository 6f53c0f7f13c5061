package sourcecontrol

import (
	"os"
	"path/filepath"

	"flightdeck/internal/store"
)

// firstIgnored keeps build output and personal files out of a new repository's first commit.
const firstIgnored = "bin/\nobj/\nTestResults/\nnode_modules/\n.vs/\n.idea/\n*.user\n.env\n"

// ignoreBuildOutput gives the workspace a .gitignore, unless it has one.
func (s *SourceControl) ignoreBuildOutput() error {
	file := filepath.Join(s.host.Root, ".gitignore")
	if _, err := os.Lstat(file); err == nil {
		return nil
	}
	return store.Write(file, []byte(firstIgnored))
}
