package cockpit_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
	"flightdeck/internal/text/journal"
	"flightdeck/manager/roslyn"
)

// shiftJIS is パスワードが違います.
const shiftJIS = "\x83\x70\x83\x58\x83\x8f\x81\x5b\x83\x68\x82\xaa\x88\xe1\x82\xa2\x82\xdc\x82\xb7"

const noPackageFeeds = "<configuration><packageSources><clear /></packageSources></configuration>"

func renameWidget(t *testing.T, c *cockpit.Cockpit) (files int, err error) {
	at := roslyn.Position{File: "Lib/Core.cs", Line: 2, Column: 1}
	return c.Documents.Refactor(t.Context(), func(ctx context.Context) ([]roslyn.Edit, error) {
		plan, err := c.Analysis.Rename(ctx, at, "Gadget")
		return plan.Edits, err
	})
}

func TestARenameIsRightInClosedFilesOfAnyEncoding(t *testing.T) {
	rig.Slow(t)
	wide := func(ascii string) string { return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
	sources := func(name string) map[string]string {
		return map[string]string{
			"Lib/Core.cs":     "public static class Core { public const string\n" + name + ` = ""; }`,
			"Lib/Japanese.cs": `class Japanese { string Text = "` + shiftJIS + `" + Core.` + name + "; }",
			"Lib/Mixed.cs":    `class Mixed { string Text = "café crème" + Core.` + name + "; }\n// caf\xe9\n",
			"Lib/Stray.cs":    "// caf\xe9\n" + `class Stray { string Text = "café crème" + Core.` + name + "; }",
			"Lib/Western.cs":  "class Western { string Text = \"Loading\x85\" + Core." + name + "; }\r\n",
			"Lib/Wide.cs":     wide("class Wide { string Text = Core." + name + "; }"),
			// The second byte of 表 is a backslash in any other encoding, and hides the rest of the line in the string.
			"Tokyo/Table.cs": "class Table { string Text = \"\x95\x5c\" + Core." + name + "; }",
		}
	}
	files := sources("Widget")
	files["nuget.config"], files["Lib/Lib.csproj"] = noPackageFeeds, bareLibrary
	files["All.slnx"] = `<Solution><Project Path="Lib/Lib.csproj" /><Project Path="Tokyo/Tokyo.csproj" /></Solution>`
	files["Tokyo/Tokyo.csproj"] = strings.Replace(bareLibrary, "</PropertyGroup>",
		`<CodePage>932</CodePage></PropertyGroup><ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>`, 1)
	c := open(t, rig.Dir(t, files))
	rig.Must(t, c.Analysis.Start())
	awaitAnalysisState(t, c, roslyn.Ready)
	if found, err := c.Analysis.Check(t.Context(), "Lib/Western.cs"); err != nil || len(found.Diagnostics) > 0 {
		t.Errorf("the closed Windows-1252 file has the diagnostics %v (%v)", found, err)
	}

	_, err := renameWidget(t, c)
	expectRefusal(t, err, "stale_edit", "different code in Tokyo/Table.cs")
	for _, document := range c.Documents.Get() {
		if document.Dirty {
			t.Fatalf("the refused rename has changed %s", document.File)
		}
		c.Documents.Close(document.File)
	}

	rig.Must(t, c.Documents.ReopenAs("Tokyo/Table.cs", "Shift_JIS"))
	changed, err := renameWidget(t, c)
	if want := len(sources("")); err != nil || changed != want {
		t.Fatalf("the rename changed %d files instead of %d: %v", changed, want, err)
	}
	rig.Must(t, c.Documents.SaveAll())
	for file, want := range sources("Gadget") {
		expectDisk(t, c, file, want)
	}
}

func TestAnEditForAnotherTextChangesNoFile(t *testing.T) {
	c := openFolder(t, map[string]string{"a.cs": "one", "b.cs": "two"})
	insertion := func(file, seen string) roslyn.Edit {
		span := roslyn.Span{File: file, Line: 1, Column: 1, EndLine: 1, EndColumn: 1}
		return roslyn.Edit{Span: span, Text: "new ", Basis: roslyn.Fingerprint(seen)}
	}
	refactor := func(edits ...roslyn.Edit) error {
		_, err := c.Documents.Refactor(t.Context(), func(context.Context) ([]roslyn.Edit, error) { return edits, nil })
		return err
	}
	expectRefusal(t, refactor(insertion("a.cs", "one"), insertion("b.cs", "older")), "stale_edit", "b.cs")
	expectBuffer(t, c, "a.cs", "one", false)
	expectBuffer(t, c, "b.cs", "two", false)

	rig.Must(t, refactor(insertion("a.cs", "one"), insertion("created.cs", "")))
	expectBuffer(t, c, "a.cs", "new one", true)
	expectBuffer(t, c, "created.cs", "new ", true)
}

func TestAChosenEncodingIsRememberedAndFollowsItsFile(t *testing.T) {
	c := openFolder(t, map[string]string{"old/a.txt": shiftJIS + "\n\x87\x90"})
	insertAt(t, c, "old/a.txt", 1, "x")
	expectRefusal(t, c.Documents.ReopenAs("old/a.txt", "Shift_JIS"), "unsaved_changes", "old/a.txt")
	rig.Must(t, c.Documents.Revert("old/a.txt"))
	rig.Must(t, c.Documents.ReopenAs("old/a.txt", "Shift_JIS"))
	document, _ := c.Documents.Lookup("old/a.txt")
	if undone, _ := document.Buffer.Undo(); undone != nil || document.Dirty || document.Text.Line(1) != "パスワードが違います" {
		t.Fatalf("the buffer holds %q, and undo gives %v", document.Text, undone)
	}
	insertAt(t, c, "old/a.txt", 1, "日")
	rig.Must(t, c.Documents.Save("old/a.txt"))
	expectDisk(t, c, "old/a.txt", "\x93\xfa"+shiftJIS+"\n\x87\x90")

	c.Documents.Close("old/a.txt")
	rig.Must(t, os.Rename(c.Abs("old"), c.Abs("new")))
	c.Documents.Moved("old", "new")
	c.Close()
	c = openWith(t, cockpit.Options{Path: c.Root})
	_, err := c.Documents.Load("new/a.txt")
	rig.Must(t, err)
	rig.Must(t, c.Documents.SaveAsUTF8("new/a.txt"))
	expectDisk(t, c, "new/a.txt", "日パスワードが違います\n≒")
	c.Documents.Close("new/a.txt")
	if document, _ := c.Documents.Read("new/a.txt"); document.Encoding.String() != "UTF-8" {
		t.Fatalf("the converted file is read as %v", document.Encoding)
	}
}

// The last release detected UTF-32, and may have left unsaved work on such a file.
func TestUnsavedWorkInAnEncodingThatIsNotDetectedComesBack(t *testing.T) {
	const saved = "\xff\xfe\x00\x00a\x00\x00\x00"
	dir := store.Resolve(rig.Dir(t, map[string]string{"a.txt": saved}))
	journals, err := journal.Open(filepath.Join(store.PersonalDir(dir), "unsaved"))
	rig.Must(t, err)
	origin := journal.Origin{
		File: filepath.Join(dir, "a.txt"), Digest: text.Digest([]byte(saved)),
		Encoding: text.Encoding{Charset: "UTF-32 LE", BOM: true},
	}
	rig.Must(t, journals.Keep(map[journal.Origin]*text.Revision{origin: text.NewBuffer(text.New("ab"), nil).Current()}))
	journals.Close()

	c := openWith(t, cockpit.Options{Path: dir, GUI: true})
	rig.Eventually(t, "the last session", func() bool { return c.Documents.Restored.Get() != nil })
	rig.Must(t, c.Documents.Save("a.txt"))
	expectDisk(t, c, "a.txt", saved+"b\x00\x00\x00")
}
