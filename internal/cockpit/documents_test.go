package cockpit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
)

// openFolder opens files for editing alone: no code of theirs may run.
func openFolder(t *testing.T, files map[string]string) *cockpit.Cockpit {
	t.Helper()
	return openWith(t, cockpit.Options{Path: rig.Dir(t, files)})
}

func insertAt(t *testing.T, c *cockpit.Cockpit, file string, line int, inserted string) {
	t.Helper()
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: 1, Text: inserted}))
}

func expectBuffer(t *testing.T, c *cockpit.Cockpit, file, want string, dirty bool) {
	t.Helper()
	if document, _ := c.Documents.Lookup(file); document.Text.String() != want || document.Dirty != dirty {
		t.Fatalf("%s holds %q, dirty %t; want %q, dirty %t", file, document.Text, document.Dirty, want, dirty)
	}
}

func expectDisk(t *testing.T, c *cockpit.Cockpit, file, want string) {
	t.Helper()
	if got := rig.Read(t, c.Abs(file)); got != want {
		t.Fatalf("%s on disk is %q, want %q", file, got, want)
	}
}

func expectRefusal(t *testing.T, err error, code, words string) {
	t.Helper()
	if err == nil || host.Code(err) != code || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want the code %s and the words %q", err, code, words)
	}
}

// answerAlert waits for an alert that offers a choice, and takes it.
func answerAlert(t *testing.T, c *cockpit.Cockpit, label string) {
	t.Helper()
	choice := rig.Await(t, "an alert that offers "+label, func() (host.Choice, bool) {
		for _, alert := range c.Alerts.Get() {
			if i := slices.IndexFunc(alert.Choices, func(o host.Choice) bool { return o.Label == label }); i >= 0 {
				return alert.Choices[i], true
			}
		}
		return host.Choice{}, false
	})
	rig.Must(t, choice.Run())
}

func TestSavingKeepsEveryByteThatWasNotEdited(t *testing.T) {
	for name, file := range map[string]struct{ before, after string }{
		"mixed line ends": {"a\r\nb\nc\rd", "a\r\néb\nc\rd"},
		"BOM":             {"\xef\xbb\xbfa\nb", "\xef\xbb\xbfa\néb"},
		"invalid UTF-8":   {"é \xff\xc3(\nb \xe6\x97", "é \xff\xc3(\néb \xe6\x97"},
		"Windows-1252":    {"caf\xe9\x81\nb", "caf\xe9\x81\n\xe9b"},
		"UTF-16":          {"\xff\xfe\x00\xd8\n\x00b\x00", "\xff\xfe\x00\xd8\n\x00\xe9\x00b\x00"},
	} {
		t.Run(name, func(t *testing.T) {
			c := openFolder(t, map[string]string{"a.txt": file.before})
			insertAt(t, c, "a.txt", 2, "é")
			expectDisk(t, c, "a.txt", file.before)
			rig.Must(t, c.Documents.Save("a.txt"))
			expectDisk(t, c, "a.txt", file.after)
		})
	}
}

func TestSavingKeepsPermissionsAndSymlinks(t *testing.T) {
	c := openFolder(t, map[string]string{"real.sh": "b"})
	rig.Must(t, os.Chmod(c.Abs("real.sh"), 0o751))
	rig.Must(t, os.Symlink("real.sh", c.Abs("link.sh")))
	insertAt(t, c, "link.sh", 1, "a")
	rig.Must(t, c.Documents.SaveAll())
	expectDisk(t, c, "real.sh", "ab")
	target, _ := os.Readlink(c.Abs("link.sh"))
	if info, _ := os.Stat(c.Abs("real.sh")); target != "real.sh" || info.Mode().Perm() != 0o751 {
		t.Fatalf("the link leads to %q, which has the mode %v", target, info.Mode())
	}
}

func TestAFailedSaveKeepsTheBufferAndTheFile(t *testing.T) {
	c := openFolder(t, map[string]string{"locked.txt": "b", "western.txt": "\xe9"})
	rig.Must(t, os.Chmod(c.Abs("locked.txt"), 0o444))
	insertAt(t, c, "locked.txt", 1, "a")
	expectRefusal(t, c.Documents.Save("locked.txt"), "save_failed", "locked.txt is not saved: the file is read-only")
	expectBuffer(t, c, "locked.txt", "ab", true)
	expectDisk(t, c, "locked.txt", "b")
	rig.Must(t, c.Documents.SaveCopy("locked.txt", "copy.txt"))
	expectDisk(t, c, "copy.txt", "ab")
	expectRefusal(t, c.Documents.SaveCopy("locked.txt", "western.txt"), "save_failed", "exists already")

	insertAt(t, c, "western.txt", 1, "日")
	expectRefusal(t, c.Documents.Save("western.txt"), "save_failed", "line 1: '日' does not exist in Windows-1252")
	expectDisk(t, c, "western.txt", "\xe9")
	answerAlert(t, c, "Save as UTF-8")
	expectDisk(t, c, "western.txt", "日é")
}

func TestSavingTidiesOnlyTheEditedLines(t *testing.T) {
	c := openFolder(t, map[string]string{
		".editorconfig": "root = true\n[*]\ntrim_trailing_whitespace = true\ninsert_final_newline = true\n",
		"a.txt":         "old  \r\nlast  ",
	})
	insertAt(t, c, "a.txt", 2, "new \t\r\nthe ")
	rig.Must(t, c.Documents.Save("a.txt"))
	expectDisk(t, c, "a.txt", "old  \r\nnew\r\nthe last\r\n")
}

func TestAnOutsideChangeReloadsACleanBufferAndAsksAboutAChangedOne(t *testing.T) {
	c := openFolder(t, map[string]string{"a.txt": "one\n"})
	rig.Must(t, c.Documents.Open("a.txt", 1, 1))
	rig.Write(t, c.Abs("a.txt"), "two\n")
	rig.Eventually(t, "the reload", func() bool { o := c.Documents.Get()[0]; return o.Text.String() == "two\n" && !o.Dirty })

	insertAt(t, c, "a.txt", 1, "my ")
	rig.Write(t, c.Abs("a.txt"), "theirs\n")
	expectRefusal(t, c.Documents.SaveAll(), "save_conflict", "a.txt has changed on disk")
	expectDisk(t, c, "a.txt", "theirs\n")
	answerAlert(t, c, "Take the disk's")
	expectBuffer(t, c, "a.txt", "theirs\n", false)
	c.Documents.Get()[0].Buffer.Undo()
	expectBuffer(t, c, "a.txt", "my two\n", true)

	rig.Write(t, c.Abs("a.txt"), "theirs again\n")
	answerAlert(t, c, "Keep mine")
	expectDisk(t, c, "a.txt", "my two\n")
	rig.Must(t, os.Remove(c.Abs("a.txt")))
	answerAlert(t, c, "Save it again")
	expectDisk(t, c, "a.txt", "my two\n")
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	c := openFolder(t, map[string]string{"a.dll": "MZ\x90\x00\x03\x00\x00\x00", "huge.log": "", "sub/a": ""})
	rig.Must(t, os.Truncate(c.Abs("huge.log"), text.MaxFileSize+1))
	expectRefusal(t, c.Documents.Open("a.dll", 1, 1), "binary_file", "a.dll is a binary file")
	expectRefusal(t, c.Documents.Open("huge.log", 1, 1), "file_too_large", "huge.log is larger than 256 MB")
	expectRefusal(t, c.Documents.Open("sub", 1, 1), "unreadable_file", "sub: is not a regular file")
	expectRefusal(t, c.Documents.Open("none.cs", 1, 1), "not_found", "none.cs")
}

func TestApplyEditCountsUTF16AndChecksItsRange(t *testing.T) {
	c := openFolder(t, map[string]string{"a.txt": "😀ab\r\n"})
	edit := func(column, endColumn int, expected string) error {
		return c.Documents.ApplyEdit(documents.Edit{
			File: "a.txt", Line: 1, Column: column, EndLine: 1, EndColumn: endColumn, Text: "x\ny", Expected: &expected,
		})
	}
	expectRefusal(t, edit(3, 4, "b"), "stale_edit", `holds "a"`)
	expectRefusal(t, edit(2, 3, ""), "invalid_range", "inside a character")
	expectRefusal(t, edit(4, 3, ""), "invalid_range", "ends before it starts")
	expectRefusal(t, c.Documents.ApplyEdit(documents.Edit{File: "a.txt", Line: 9, Column: 1}), "invalid_range", "no line 9")
	rig.Must(t, edit(3, 4, "a"))
	expectBuffer(t, c, "a.txt", "😀x\nyb\r\n", true)
	if cursor := c.Documents.Cursor.Get(); cursor.Line != 2 || cursor.Column != 2 || !cursor.Typing {
		t.Fatalf("the cursor is %+v", cursor)
	}
	c.Documents.Get()[0].Buffer.Undo()
	expectBuffer(t, c, "a.txt", "😀ab\r\n", false)
}

func TestBackAndForwardFollowARenamedFile(t *testing.T) {
	c := openFolder(t, map[string]string{"a.txt": "1\n2\n3", "b.txt": ""})
	rig.Must(t, c.Documents.Open("a.txt", 3, 1))
	rig.Must(t, c.Documents.Open("b.txt", 1, 1))
	insertAt(t, c, "b.txt", 1, "kept")
	c.Documents.Back()
	if cursor := c.Documents.Cursor.Get(); cursor.File != c.Abs("a.txt") || cursor.Line != 3 {
		t.Fatalf("Back leads to %+v", cursor)
	}
	rig.Must(t, os.Rename(c.Abs("b.txt"), c.Abs("c.txt")))
	c.Documents.Moved("b.txt", "c.txt")
	c.Documents.Forward()
	if cursor := c.Documents.Cursor.Get(); cursor.File != c.Abs("c.txt") || cursor.Column != 5 {
		t.Fatalf("Forward leads to %+v", cursor)
	}
	expectBuffer(t, c, "c.txt", "kept", true)
}

func TestReplacingAcrossTheWorkspaceIsUndoneAsOne(t *testing.T) {
	c := openFolder(t, map[string]string{"a.txt": "", "sub/b.txt": "  a cat, a Cat", "obj/c.txt": "cat", "d.dll": "\x00\x00cat"})
	insertAt(t, c, "a.txt", 1, "unsaved cat")
	matcher, err := search.Query{Pattern: "cat"}.Compile()
	rig.Must(t, err)
	hits, err := c.Documents.Search(t.Context(), matcher)
	want := search.Hit{
		File: filepath.Join(c.Root, "sub", "b.txt"), Position: text.Position{Line: 1, Column: 12}, Before: "a cat, a ",
		Match: "Cat",
	}
	if err != nil || len(hits) != 3 || hits[2] != want {
		t.Fatalf("found %+v, %v", hits, err)
	}
	if matches, files, err := c.Documents.ReplaceAll(t.Context(), matcher, "dog"); matches != 3 || files != 2 || err != nil {
		t.Fatalf("replaced %d in %d files, %v", matches, files, err)
	}
	expectBuffer(t, c, "sub/b.txt", "  a dog, a dog", true)
	buffer := c.Documents.Get()[0].Buffer
	from := buffer.Current()
	to, _ := buffer.Undo()
	c.Documents.UndoMoved(buffer, from.State, to.State)
	expectBuffer(t, c, "a.txt", "unsaved cat", true)
	expectBuffer(t, c, "sub/b.txt", "  a cat, a Cat", false)
}
