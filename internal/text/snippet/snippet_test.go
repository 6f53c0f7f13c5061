package snippet_test

import (
	"fmt"
	"strings"
	"testing"

	"flightdeck/internal/text/snippet"
)

func TestExpand(t *testing.T) {
	for body, want := range map[string]string{
		"a":                                 "{a [[{1 1}]]}",
		"$2 ${1:x} $1$0!":                   "{ x x! [[{1 2} {3 4}] [{0 0}] [{4 4}]]}",
		"$1=${1:é}":                         "{é=é [[{0 2} {3 5}] [{5 5}]]}",
		"${1:a ${2:b}}":                     "{a b [[{0 3}] [{2 3}] [{3 3}]]}",
		"${1|x,y|}${1/(.*)/${1:/upcase}/g}": "{xx [[{0 1} {1 2}] [{2 2}]]}",
		`\$1 \} \\ \n $ { } $"a"`:           `{$1 } \ \n $ { } $"a" [[{20 20}]]}`,
		"$ENCLOSING_TYPE ${TM_FILENAME:${1:no}} ${TM_SELECTED_TEXT:d} $OTHER": "{Cart Cart.cs d OTHER [[{20 20}]]}",
	} {
		if got := fmt.Sprint(snippet.Expand(body, snippet.Variables("/w/Cart.cs", ""))); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	found, err := snippet.Parse("team.code-snippets", []byte(`{ // ours
		"Log": {"scope": "csharp, razor", "prefix": ["log", "lg"], "body": ["a", "b"],},
		"Any": {"prefix": "any", "body": "c", "description": "Anywhere"}}`))
	if got := fmt.Sprint(found, err); got != "[{any Anywhere c []} {log Log a\nb [csharp razor]} {lg Log a\nb [csharp razor]}] <nil>" {
		t.Error(got)
	}
	if !found[0].IsFor("sql") || found[1].IsFor("sql") {
		t.Error("a scope was not honoured")
	}
	if _, err := snippet.Parse("csharp.json", []byte("{\n\"A\": {\n\"prefix\" 1}}")); !strings.HasPrefix(fmt.Sprint(err), "csharp.json:3") {
		t.Errorf("the error is %v", err)
	}
	if all := fmt.Sprint(snippet.BuiltIn()); !strings.Contains(all, "{prop Property ") {
		t.Errorf("the built-in snippets are %s", all)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("${1:a ${2|b,c|} $1} ${X/a/b/} \\} $0")
	f.Fuzz(func(t *testing.T, body string) {
		expanded := snippet.Expand(body, nil)
		for _, stop := range expanded.Stops {
			for _, place := range stop {
				if place.Anchor > place.Caret || place.Caret > len(expanded.Text) {
					t.Fatalf("%v lies outside %q", place, expanded.Text)
				}
			}
		}
	})
}
