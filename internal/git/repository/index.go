package repository

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The modes of git's entries that are not ordinary files.
const symlinkMode, submoduleMode = "120000", "160000"

// The stages of a path in the index. Ours and Theirs are the two sides of a conflict.
const (
	merged = "0"
	Ours   = "2"
	Theirs = "3"
)

// entry is a file in the index or in a commit. The zero entry is a file that is not there.
type entry struct{ mode, object string }

func (r Repository) indexEntry(ctx context.Context, path, stage string) (entry, error) {
	out, err := r.read(ctx, "ls-files", "-z", "--stage", "--", literal(path))
	for _, record := range records(out) {
		description, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(description); name == path && len(fields) == 3 && fields[2] == stage {
			return entry{fields[0], fields[1]}, nil
		}
	}
	return entry{}, err
}

// commitEntry finds no file in a revision that does not exist, such as the parent of the first commit.
func (r Repository) commitEntry(ctx context.Context, revision, path string) (entry, error) {
	commit, err := r.read(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if answeredNo(err) {
		return entry{}, nil
	}
	if err != nil {
		return entry{}, err
	}
	out, err := r.read(ctx, "ls-tree", "-z", strings.TrimSpace(commit), "--", literal(path))
	description, _, _ := strings.Cut(out, "\t")
	if fields := strings.Fields(description); len(fields) == 3 && fields[1] != "tree" {
		return entry{fields[0], fields[2]}, nil
	}
	return entry{}, err
}

// Stage puts files into the index as they are on disk. That also marks a conflict as resolved.
func (r Repository) Stage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := r.change(ctx, asRecords(paths), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// Unstage returns files in the index to what HEAD has.
func (r Repository) Unstage(ctx context.Context, paths []string) error {
	if len(paths) == 0 { // git would take that to mean every file
		return nil
	}
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = literal(path)
	}
	_, err := r.change(ctx, asRecords(specs), "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// Discard returns files on disk to what the index has, and deletes those that it lacks.
func (r Repository) Discard(ctx context.Context, paths []string) error {
	out, err := r.change(ctx, "", "ls-files", "-z")
	if err != nil {
		return err
	}
	indexed := map[string]bool{}
	for _, path := range records(out) {
		indexed[path] = true
	}
	var restored []string
	for _, path := range paths {
		if indexed[path] {
			restored = append(restored, path)
		} else if err := r.remove(path); err != nil {
			return err
		}
	}
	if len(restored) > 0 {
		_, err = r.change(ctx, asRecords(restored), "checkout-index", "--force", "--index", "-z", "--stdin")
	}
	return err
}

// remove deletes a file, and the folders that it leaves empty.
func (r Repository) remove(path string) error {
	if err := os.Remove(r.Abs(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := filepath.Dir(r.Abs(path)); dir != r.Top; dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break
		}
	}
	return nil
}

// TakeSide replaces a conflicted file on disk with Ours or Theirs, or deletes it if that side did.
func (r Repository) TakeSide(ctx context.Context, path, side string) error {
	if !r.Trusted {
		return ErrUntrusted
	}
	taken, err := r.indexEntry(ctx, path, side)
	if err != nil {
		return err
	}
	if taken != (entry{}) {
		_, err = r.change(ctx, "", "checkout-index", "--force", "--stage="+side, "--", path)
		return err
	}
	unmerged, err := r.read(ctx, "ls-files", "--unmerged", "--", literal(path))
	if err != nil {
		return err
	}
	if unmerged == "" {
		return fmt.Errorf("%s has no conflict", path)
	}
	return r.remove(path)
}

// Commit commits the index, and runs the repository's hooks. A line of the message may start with "#".
func (r Repository) Commit(ctx context.Context, message string) error {
	_, err := r.change(ctx, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	return err
}

// Continue goes on with an operation whose conflicts are resolved.
func (r Repository) Continue(ctx context.Context, operation Operation) error {
	_, err := r.change(ctx, "", string(operation), "--continue")
	return err
}

// Abort gives an operation up.
func (r Repository) Abort(ctx context.Context, operation Operation) error {
	_, err := r.change(ctx, "", string(operation), "--abort")
	return err
}
