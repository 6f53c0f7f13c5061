package repository

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// MaxCompared is the size of the largest file whose lines are compared. Source files are far smaller.
const MaxCompared = 8 << 20

// version is a file in a commit, in the index or on disk.
type version struct {
	entry
	exists bool
	// tooLarge means that data was not read.
	tooLarge bool
	data     []byte
}

func (v version) equal(other version) bool {
	return v.entry == other.entry && v.exists == other.exists && bytes.Equal(v.data, other.data)
}

// stored reads an entry. With a path, it gives the file as a checkout would write it there.
func (r Repository) stored(ctx context.Context, e entry, checkedOutAt string) (version, error) {
	v := version{entry: e, exists: e != entry{}}
	if !v.exists || e.mode == submoduleMode {
		return v, nil
	}
	size, err := r.read(ctx, "cat-file", "-s", e.object)
	if err != nil {
		return v, err
	}
	if length, _ := strconv.Atoi(strings.TrimSpace(size)); length > MaxCompared {
		v.tooLarge = true
		return v, nil
	}
	args := []string{"cat-file", "blob", e.object}
	if checkedOutAt != "" {
		args = []string{"cat-file", "--filters", "--path=" + checkedOutAt, e.object}
	}
	out, err := r.read(ctx, args...)
	v.data, v.tooLarge = []byte(out), len(out) > MaxCompared
	return v, err
}

// working reads a file on disk. Unsaved bytes, if there are any, stand in for an ordinary file.
func (r Repository) working(path string, unsaved []byte) (version, error) {
	file := r.Abs(path)
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return version{}, nil
	case err != nil:
		return version{}, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(file)
		return version{entry: entry{mode: symlinkMode}, exists: true, data: []byte(target)}, err
	case !info.Mode().IsRegular():
		return version{entry: entry{mode: submoduleMode}, exists: true}, nil
	case info.Size() > MaxCompared || len(unsaved) > MaxCompared:
		return version{exists: true, tooLarge: true}, nil
	case unsaved != nil:
		return version{exists: true, data: unsaved}, nil
	}
	data, err := os.ReadFile(file)
	return version{exists: true, data: data}, err
}

// conversion is what git does to a file on its way into the index.
type conversion struct {
	// filtered means that a filter, an encoding or an $Id$ changes the bytes, which only git can do.
	filtered bool
	// text turns each CRLF into LF. automatic does so only if the file looks like text, and the index has no CRLF in it.
	text, automatic bool
}

func (r Repository) conversionOf(ctx context.Context, path string) (conversion, error) {
	out, err := r.read(ctx, "check-attr", "-z", "filter", "ident", "working-tree-encoding", "text", "crlf", "eol", "--", path)
	if err != nil {
		return conversion{}, err
	}
	attributes := map[string]string{}
	for triple := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(triple) == 3 && triple[2] != "unspecified" {
			attributes[triple[1]] = triple[2]
		}
	}
	isOn := func(name string) bool { return attributes[name] != "" && attributes[name] != "unset" }
	c := conversion{filtered: isOn("filter") || isOn("ident") || isOn("working-tree-encoding")}
	switch text := cmp.Or(attributes["text"], attributes["crlf"]); {
	case text == "unset":
	case text == "auto":
		c.automatic = true
	case text != "" || isOn("eol"):
		c.text = true
	default:
		autocrlf, err := r.setting(ctx, "core.autocrlf", "--type=bool-or-str")
		c.automatic = autocrlf != "" && autocrlf != "false"
		return c, err
	}
	return c, nil
}

var loneReturn = regexp.MustCompile(`\r([^\n]|\z)`)

// dropsReturns reports whether staging the working file would turn its CRLF into LF.
func (c conversion) dropsReturns(indexed, working []byte) bool {
	switch {
	case c.filtered:
		return c.text || c.automatic
	case bytes.IndexByte(working, 0) >= 0:
		return false
	}
	return c.text || c.automatic && !bytes.Contains(indexed, []byte("\r\n")) && !loneReturn.Match(working)
}
