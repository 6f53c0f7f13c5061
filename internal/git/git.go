// Package git asks git what a repository holds, if git is installed.
package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/proc"
	"flightdeck/internal/store/charset"
	"flightdeck/internal/text"
)

func run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var out bytes.Buffer
	cmd := Reader(dir, args...)
	cmd.Stdout = &out
	err := proc.Run(ctx, cmd)
	return out.Bytes(), err
}

// Dir is the .git entry of the repository that holds dir, or "" if there is none.
func Dir(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return filepath.Join(dir, ".git")
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Files lists the files under dir that git does not ignore, relative to dir. It
// lists none outside a repository. A submodule is listed as its folder.
func Files(ctx context.Context, dir string) []string {
	if Dir(dir) == "" {
		return nil
	}
	out, _ := run(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// Changes compares a file's text with its last commit. A file that has never
// been committed has no changes. Line ends do not count, because git may convert them.
// The commit is read in the charset that the person has chosen for the file, or "" for none.
func Changes(ctx context.Context, file string, now text.Snapshot, chosen charset.Name) []text.Hunk {
	if Dir(filepath.Dir(file)) == "" {
		return nil
	}
	data, err := run(ctx, filepath.Dir(file), "cat-file", "blob", "HEAD:./"+filepath.Base(file))
	if err != nil {
		return nil
	}
	committed, _, err := text.DecodeAs(data, chosen)
	if err != nil {
		return nil
	}
	return text.DiffLines(bareLines(committed), bareLines(now.String()))
}

func bareLines(content string) []string {
	lines := text.SplitLines(content)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r\n")
	}
	return lines
}
