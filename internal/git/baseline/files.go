package baseline

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"flightdeck/internal/store"
)

// File is a file that differs between the commit and the working tree.
type File struct {
	// Path is absolute.
	Path string
	// Object names the file's content in the commit, and is empty if the commit lacks the file.
	Object string
	// Special marks a link or a submodule, in either version. It has no text to compare.
	Special bool
}

// Differing lists the files on disk that differ from the commit, by path. They include the deleted files, and the
// untracked ones that git does not ignore. Of the files in also, it adds those that the commit has.
func (b Baseline) Differing(ctx context.Context, also []string) ([]File, error) {
	var changed, untracked, extra []byte
	var group errgroup.Group
	ask := func(out *[]byte, args ...string) {
		group.Go(func() (err error) {
			*out, err = b.run(ctx, "", args...)
			return err
		})
	}
	also = slices.DeleteFunc(slices.Clone(also), func(path string) bool { return !store.Within(b.Top, path) })
	if b.Commit == "" {
		ask(&untracked, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	} else {
		ask(&untracked, "ls-files", "-z", "--others", "--exclude-standard")
		ask(&changed, "diff-index", "-z", "--raw", "--no-renames", b.Commit, "--")
		if len(also) > 0 {
			ask(&extra, append([]string{"ls-tree", "-z", b.Commit, "--"}, also...)...)
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files := map[string]File{}
	for _, name := range fields(untracked) {
		path := b.abs(name)
		if info, err := os.Lstat(path); err == nil {
			files[path] = File{Path: path, Special: !info.Mode().IsRegular()}
		}
	}
	for pair := range slices.Chunk(fields(changed), 2) { // ":mode mode object object status", and the path
		about := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		file := File{Path: b.abs(pair[1]), Special: isSpecial(about[0]) || isSpecial(about[1])}
		if strings.Trim(about[2], "0") != "" {
			file.Object = about[2]
		}
		files[file.Path] = file
	}
	if err := b.dropUnchanged(ctx, files); err != nil {
		return nil, err
	}
	for _, entry := range fields(extra) { // "mode type object", a tab, and the path
		about, name, _ := strings.Cut(entry, "\t")
		parts := strings.Fields(about)
		files[b.abs(name)] = File{Path: b.abs(name), Object: parts[2], Special: isSpecial(parts[0])}
	}
	return slices.SortedFunc(maps.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) }), nil
}

// dropUnchanged drops the files that git has listed only because the index is behind. Refreshing the index would write it.
func (b Baseline) dropUnchanged(ctx context.Context, files map[string]File) error {
	var doubted []File
	var input strings.Builder
	for _, file := range files {
		if info, err := os.Lstat(file.Path); err == nil && info.Mode().IsRegular() && file.Object != "" {
			doubted = append(doubted, file)
			fmt.Fprintf(&input, "\"%s\"\n", quoter.Replace(filepath.ToSlash(file.Path)))
		} else if err != nil && file.Object == "" { // it was added to the index, and then deleted
			delete(files, file.Path)
		}
	}
	if len(doubted) == 0 {
		return nil
	}
	out, err := b.run(ctx, input.String(), "hash-object", "--stdin-paths")
	for i, object := range strings.Fields(string(out)) {
		if object == doubted[i].Object {
			delete(files, doubted[i].Path)
		}
	}
	return err
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Read gives the content of some objects, in their order.
func (b Baseline) Read(ctx context.Context, objects []string) ([][]byte, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	out, err := b.run(ctx, strings.Join(objects, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(objects))
	for i, object := range objects {
		head, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(head))
		if err != nil || size >= len(rest) {
			return nil, &Error{"git_failed", fmt.Sprintf("the repository lacks the object %s, as a partial clone may: fetch the base's files", object)}
		}
		contents[i], out = rest[:size], rest[size+1:]
	}
	return contents, nil
}

func (b Baseline) abs(name string) string { return filepath.Join(b.Top, filepath.FromSlash(name)) }

func fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func isSpecial(mode string) bool { return mode == "120000" || mode == "160000" }
