package roslyn_test

import (
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

// password is パスワードが違います in Shift-JIS.
const password = "\x83\x70\x83\x58\x83\x8f\x81\x5b\x83\x68\x82\xaa\x88\xe1\x82\xa2\x82\xdc\x82\xb7"

func TestClosedFilesAreReadAsTheBuildReadsThem(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const japanese = `class Login { string Text = "` + password + `" + Core.Widget; }`
	root := rig.Dir(t, map[string]string{
		"nuget.config":   noFeeds,
		"Lib/Lib.csproj": library,
		"Lib/Core.cs":    `public static class Core { public const string Widget = "😀"; }`,
		"Lib/Western.cs": "class Western { string Text = \"Loading\x85\"; }",
		"Lib/Mixed.cs":   "// caf\xe9\nclass Mixed { string Text = \"café crème\" + Core.Widget; }",
		"Lib/Wide.cs":    "\xff\xfe" + strings.Join(strings.Split("class Wide { Western Text = null; }", ""), "\x00") + "\x00",
		"Tokyo/Tokyo.csproj": strings.Replace(library, "</PropertyGroup>",
			`<CodePage>932</CodePage></PropertyGroup><ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>`, 1),
		"Tokyo/Login.cs": japanese,
		// The second byte of 表 is a backslash, which would escape the quote in any other encoding.
		"Tokyo/Table.cs": "class Table { string Text = \"\x95\x5c\"; }",
	})
	w := open(t, root, roslyn.Options{})
	same(t, w.errors(""))

	renamed := func(file, text string) string {
		t.Helper()
		edits := must(w.Rename(t.Context(), w.at("Lib/Core.cs", "Widget"), "Gadget")).Edits
		edit := edits[slices.IndexFunc(edits, func(e roslyn.Edit) bool { return e.File == file })]
		if edit.Basis != roslyn.Fingerprint(text) {
			return "another text"
		}
		w.set(file, text)
		w.apply([]roslyn.Edit{edit})
		defer w.set(file, text)
		return w.read(file)
	}
	holds(t, renamed("Lib/Core.cs", w.read("Lib/Core.cs")), `Gadget = "😀"`)
	holds(t, renamed("Tokyo/Login.cs", japanese), "another text")
	holds(t, renamed("Tokyo/Login.cs", strings.Replace(japanese, password, "パスワードが違います", 1)), `ます" + Core.Gadget;`)

	// The editor reads this file as Windows-1252. The edit fits once the server has been given that text.
	const western = "// café\nclass Mixed { string Text = \"cafÃ© crÃ¨me\" + Core.Widget; }"
	holds(t, renamed("Lib/Mixed.cs", western), "another text")
	w.set("Lib/Mixed.cs", western)
	holds(t, renamed("Lib/Mixed.cs", western), `" + Core.Gadget;`)
}
