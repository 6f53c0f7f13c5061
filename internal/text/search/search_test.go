package search_test

import (
	"strings"
	"testing"

	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
)

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		query                      search.Query
		content, replacement, want string
	}{
		{search.Query{Pattern: "a.b"}, "A.B axb", "$1", "$1 axb"},
		{search.Query{Pattern: "é"}, "É é", "e", "e e"},
		{search.Query{Pattern: "a", MatchCase: true}, "A a", "b", "A b"},
		{search.Query{Pattern: "total", WholeWord: true}, "total subtotal totalé total", "t", "t subtotal totalé t"},
		{search.Query{Pattern: `(\d)(?P<unit>\w)`, Regexp: true}, "1m", "$1st ${unit} $& $$ $", "1st m 1m $ $"},
		{search.Query{Pattern: `;$`, Regexp: true}, "a;\r\nb;\r\n", `\n`, "a\r\n\r\nb\r\n\r\n"},
		{search.Query{Pattern: `a\nb`, Regexp: true}, "\r\na\r\nb\r\n", "c", "\r\nc\r\n"},
		{search.Query{Pattern: `^`, Regexp: true}, "a\r\nb", "> ", "> a\r\n> b"},
		{search.Query{}, "a", "b", "a"},
	} {
		matcher, err := c.query.Compile()
		if got := text.New(c.content).Apply(matcher.Replace(c.content, c.replacement, "\r\n")).String(); err != nil ||
			got != c.want {
			t.Errorf("%+v: got %q (%v), want %q", c.query, got, err, c.want)
		}
	}
}

func TestABadPatternSaysWhy(t *testing.T) {
	for pattern, want := range map[string]string{"(a": "missing closing ): (a",
		"a(?=b)": "look-ahead and look-behind are not supported"} {
		if _, err := (search.Query{Pattern: pattern, Regexp: true}).Compile(); err == nil || err.Error() != want {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestRank(t *testing.T) {
	names := strings.Fields("ReadLine WriteLine writer Write TryWrite Wrap write")
	for word, want := range map[string]string{"write": "write writer WriteLine Write TryWrite", "wrl": "WriteLine",
		"li": "ReadLine WriteLine", "ite": ""} {
		if got := strings.Join(search.Rank(names, word, func(name string) string { return name }), " "); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
