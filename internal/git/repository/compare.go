package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/store/charset"
	"flightdeck/internal/text"
)

// Subject names two versions of a file. By default they are the index's and the working tree's.
type Subject struct {
	Path string
	// From is the path of the older version, if it differs.
	From string
	// Staged compares HEAD with the index.
	Staged bool
	// Commit, if set, compares that commit's first parent with the commit.
	Commit string
}

// Unstaged reports whether the newer version is the working tree's.
func (s Subject) Unstaged() bool { return !s.Staged && s.Commit == "" }

// Reading is what the editor knows about the working file.
type Reading struct {
	// Unsaved holds the bytes that a save would write. It is nil for a file with no unsaved changes.
	Unsaved []byte
	// Charset is the one that the person has chosen, or "".
	Charset charset.Name
}

// Comparison is the difference between two versions of a file.
//
// Lines are compared as the bytes that git would store, so a hunk carries its own encoding, byte order mark and line
// ends, and applying it leaves every other byte alone. Only UTF-16 is decoded first, because git finds no lines in it.
type Comparison struct {
	Subject
	// Old and New are the two texts, for showing.
	Old, New string
	Hunks    []text.Hunk
	// Notice says why there are no lines to show, or names a change that the lines do not show.
	Notice string
	// Whole means that the file can be staged or reverted only as a whole.
	Whole bool

	old, now           version
	oldLines, newLines []string
	conversion         conversion
	dropsReturns       bool
	// wide is the charset of two versions in UTF-16, or "".
	wide charset.Name
}

// Same reports whether two comparisons are of the same bytes.
func (c *Comparison) Same(other *Comparison) bool {
	return c.old.equal(other.old) && c.now.equal(other.now) && c.conversion == other.conversion &&
		c.Old == other.Old && c.New == other.New
}

// Working returns the bytes of the newer version.
func (c *Comparison) Working() []byte { return c.now.data }

// Compare reads two versions of a file, and finds the lines that differ.
func (r Repository) Compare(ctx context.Context, subject Subject, reading Reading) (*Comparison, error) {
	c := &Comparison{Subject: subject}
	var err error
	if subject.Unstaged() {
		err = r.readUnstaged(ctx, c, reading.Unsaved)
	} else {
		err = r.readStored(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	c.compare(reading.Charset)
	return c, nil
}

func (r Repository) readUnstaged(ctx context.Context, c *Comparison, unsaved []byte) error {
	indexed, err := r.indexEntry(ctx, cmp.Or(c.From, c.Path), merged)
	if err != nil {
		return err
	}
	if c.conversion, err = r.conversionOf(ctx, c.Path); err != nil {
		return err
	}
	checkedOutAt := ""
	if c.conversion.filtered && indexed.mode != symlinkMode {
		checkedOutAt = c.Path
	}
	if c.old, err = r.stored(ctx, indexed, checkedOutAt); err != nil {
		return err
	}
	c.now, err = r.working(c.Path, unsaved)
	c.dropsReturns, c.Whole = c.conversion.dropsReturns(c.old.data, c.now.data), c.From != ""
	return err
}

func (r Repository) readStored(ctx context.Context, c *Comparison) (err error) {
	var old, now entry
	parent := "HEAD"
	if c.Staged {
		now, err = r.indexEntry(ctx, c.Path, merged)
	} else {
		parent = c.Commit + "^"
		now, err = r.commitEntry(ctx, c.Commit, c.Path)
	}
	if err != nil {
		return err
	}
	if old, err = r.commitEntry(ctx, parent, cmp.Or(c.From, c.Path)); err != nil {
		return err
	}
	if c.old, err = r.stored(ctx, old, ""); err != nil {
		return err
	}
	c.now, err = r.stored(ctx, now, "")
	return err
}

func (c *Comparison) compare(chosen charset.Name) {
	switch {
	case c.old.mode == submoduleMode || c.now.mode == submoduleMode:
		c.Notice, c.Whole = "This is a folder or a repository of its own, so it has no lines to compare.", true
		return
	case c.old.tooLarge || c.now.tooLarge:
		c.Notice, c.Whole = fmt.Sprintf("A file of more than %d MB is not compared.", MaxCompared>>20), true
		return
	}
	old, oldEncoding, oldErr := text.DecodeAs(c.old.data, chosen)
	now, newEncoding, newErr := text.DecodeAs(c.now.data, chosen)
	if oldErr != nil || newErr != nil {
		c.Notice, c.Whole = "This is a binary file, so it has no lines to compare.", true
		return
	}
	c.Old, c.New = old, now
	both := c.old.exists && c.now.exists
	c.Whole = c.Whole || !both || c.old.mode == symlinkMode || c.now.mode == symlinkMode
	if isWide(oldEncoding) || isWide(newEncoding) {
		c.wide, c.Whole = newEncoding.Charset, c.Whole || oldEncoding != newEncoding
	} else {
		old, now = string(c.old.data), string(c.now.data)
	}
	c.oldLines, c.newLines = text.SplitLines(old), text.SplitLines(now)
	if c.dropsReturns && c.conversion.filtered {
		c.oldLines = withLineEnd(c.oldLines, "\n")
	}
	c.Hunks = text.DiffLines(c.oldLines, c.storedLines())
	switch {
	case both && (oldEncoding.BOM != newEncoding.BOM || c.wide != "" && oldEncoding != newEncoding):
		c.Notice = fmt.Sprintf("The encoding has changed from %s to %s.", oldEncoding, newEncoding)
	case both && c.now.mode != "" && c.old.mode != c.now.mode:
		c.Notice = fmt.Sprintf("The file's mode has changed from %s to %s.", c.old.mode, c.now.mode)
	}
}

func isWide(encoding text.Encoding) bool {
	return encoding.Charset == charset.UTF16LE || encoding.Charset == charset.UTF16BE
}

// storedLines are the newer lines with the line ends that git would store.
func (c *Comparison) storedLines() []string {
	if c.dropsReturns {
		return withLineEnd(c.newLines, "\n")
	}
	return c.newLines
}

// withLineEnd replaces each LF or CRLF.
func withLineEnd(lines []string, end string) []string {
	changed := slices.Clone(lines)
	for i, line := range lines {
		if bare, ends := strings.CutSuffix(line, "\n"); ends {
			changed[i] = strings.TrimSuffix(bare, "\r") + end
		}
	}
	return changed
}

var errWhole = errors.New("this file can be staged or reverted only as a whole")

// advanced is the older version with some hunks made.
func (c *Comparison) advanced(hunks []text.Hunk) ([]byte, error) {
	return c.splice(c.oldLines, c.storedLines(), hunks)
}

// Reverted returns the newer version with some of its hunks taken back.
func (c *Comparison) Reverted(hunks []text.Hunk) ([]byte, error) {
	old := c.oldLines
	if c.dropsReturns && strings.HasSuffix(text.New(c.New).EOL(), "\r\n") {
		old = withLineEnd(old, "\r\n")
	}
	reversed := make([]text.Hunk, len(hunks))
	for i, hunk := range hunks {
		reversed[i] = text.Hunk{Old: hunk.New, OldCount: hunk.NewCount, New: hunk.Old, NewCount: hunk.OldCount}
	}
	return c.splice(c.newLines, old, reversed)
}

// splice replaces the hunks' old lines in base with their new lines in other. The hunks are in order.
func (c *Comparison) splice(base, other []string, hunks []text.Hunk) ([]byte, error) {
	if c.Whole {
		return nil, errWhole
	}
	var lines []string
	next := 0
	for _, hunk := range hunks {
		lines = append(lines, base[next:hunk.Old-1]...)
		lines = append(lines, other[hunk.New-1:][:hunk.NewCount]...)
		next = hunk.Old - 1 + hunk.OldCount
	}
	joined := strings.Join(append(lines, base[next:]...), "")
	if c.wide == "" {
		return []byte(joined), nil
	}
	_, encoding, err := text.DecodeAs(c.now.data, c.wide)
	if err != nil {
		return nil, err
	}
	return encoding.Encode(text.New(joined))
}

// MoveHunks stages some hunks of an unstaged comparison, or unstages some of a staged one.
func (r Repository) MoveHunks(ctx context.Context, c *Comparison, hunks []text.Hunk) error {
	build, mode := c.advanced, c.old.mode
	if c.Staged {
		build, mode = c.Reverted, c.now.mode
	}
	data, err := build(hunks)
	if err != nil {
		return err
	}
	converting := "--no-filters"
	if c.conversion.filtered {
		converting = "--path=" + c.Path
	}
	object, err := r.change(ctx, string(data), "hash-object", "-w", "--stdin", converting)
	if err != nil {
		return err
	}
	_, err = r.change(ctx, mode+" "+strings.TrimSpace(object)+"\t"+c.Path+"\x00", "update-index", "-z", "--index-info")
	return err
}
