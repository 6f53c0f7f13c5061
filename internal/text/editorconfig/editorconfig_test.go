package editorconfig_test

import (
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editorconfig"
)

func TestStyle(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		".editorconfig": "[*]\nindent_size = 7\n",
		"w/.editorconfig": "\ufeffroot = true\r\n[*.{cs, csx}]\r\nindent_size = 3 # ours\r\nEnd_Of_Line = CRLF\r\n" +
			"[/lib/**/gen{1..3}.[!x]s]\r\nindent_style = tab\r\ntab_width = 8\r\n[bad.cs]\r\nindent_size = wide\r\n",
		"w/sub/.editorconfig": "[*.cs]\nindent_size = unset\nend_of_line = lf\n",
	})
	for _, c := range []struct {
		file, content string
		want          editorconfig.Style
		fault         string
	}{
		{"a.csx", "", editorconfig.Style{Indent: 3, TabWidth: 3, EOL: "\r\n"}, ""},
		{"lib/gen2.js", "", editorconfig.Style{Tabs: true, Indent: 8, TabWidth: 8, EOL: "\n"}, ""},
		{"sub/lib/gen2.js", "", editorconfig.Default, ""},
		{"sub/a.cs", "a\n  b\n    c\n", editorconfig.Style{Indent: 2, TabWidth: 4, EOL: "\n"}, ""},
		{"a.go", "a\n\tb\n", editorconfig.Style{Tabs: true, Indent: 4, TabWidth: 4, EOL: "\n"}, ""},
		{"bad.cs", "", editorconfig.Style{Indent: 3, TabWidth: 3, EOL: "\r\n"}, `.editorconfig:9: indent_size is "wide"`},
	} {
		got, err := editorconfig.For(filepath.Join(dir, "w", c.file), text.New(c.content))
		if got != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %+v, %v", c.file, got, err)
		}
	}
}
