package library_test

import (
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/text/syntax"
	"flightdeck/internal/text/syntax/library"
)

func TestEachLanguageHasColours(t *testing.T) {
	for _, c := range []struct {
		file, content, word string
		kind                syntax.Kind
	}{
		{"site.css", "/* é\r\n */ a { margin: 12px }", "12", syntax.Number},
		{"site.scss", "// note\na { b: c }", "// note", syntax.Comment},
		{"index.html", "<script>\r\nreturn 1</script>", "return", syntax.Keyword},
		{"seed.sql", "-- é\r\nselect 'a' from t", "from", syntax.Keyword},
		{"README.md", "text\r\n\r\n# Title\r\n", "# Title", syntax.Keyword},
		{"build.sh", "echo \"hi\" # why\n", "# why", syntax.Comment},
		{"build.ps1", "if ($a) { 'b' }", "'b'", syntax.String},
		{"Dockerfile", "# base\r\nFROM scratch\r\n", "FROM", syntax.Keyword},
	} {
		tokens, err := library.Tokens(t.Context(), syntax.For(c.file), c.content, 0, len(c.content))
		if !slices.ContainsFunc(tokens, func(token syntax.Token) bool {
			return token.Kind == c.kind && strings.TrimSpace(c.content[token.Start:token.End]) == c.word
		}) {
			t.Errorf("%s: %q is not of kind %d in %v (%v)", c.file, c.word, c.kind, tokens, err)
		}
	}
}
