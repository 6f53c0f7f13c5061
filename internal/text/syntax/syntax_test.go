package syntax_test

import (
	"strings"
	"testing"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
)

// describe lists a text's tokens, each after the initial of its kind.
func describe(file, source string) string {
	const initials = "-kctfpsn/"
	var found []string
	in, h := text.New(source), syntax.Highlighter{Language: syntax.For(file)}
	for line := 1; line <= in.Lines(); line++ {
		for _, token := range h.Tokens(in, line) {
			found = append(found, string(initials[token.Kind])+":"+in.Line(line)[token.Start:token.End])
		}
	}
	return strings.Join(found, " ")
}

var samples = []struct{ file, source, want string }{
	{"a.cs", "Order o = new Order(1.5m); // x", "t:Order k:new t:Order n:1.5m /:// x"},
	{"a.cs", "#if A\nreturn $\"a{{{F(\"b\")}c\\\"\";", `c:#if c:return s:$"a{{{ f:F s:"b" s:}c\""`},
	{"a.cs", "@\"a\\\"\"\nb\" /* c\nd */ '\"' @if", `s:@"a\"" s:b" /:/* c /:d */ s:'"'`},
	{"a.cs", "\"\"\"\"\n\"\"\"\n\"\"\"\" null", `s:"""" s:""" s:"""" k:null`},
	{"a.fs", "let f (x: 'a) = (*) (* c *) 'b'", "k:let /:(* c *) s:'b'"},
	{"a.go", "func f() { return `a\nb` }", "k:func f:f c:return s:`a s:b`"},
	{"a.py", "def f(): '''a\nb''' # c", "k:def f:f s:'''a s:b''' /:# c"},
	{"a.js", "const a = `x${1}`; a.catch(b)", "k:const s:`x${ n:1 s:}` f:catch"},
	{"A.JSON", `{"a": ["b", true, 1]}`, `p:"a" s:"b" k:true n:1`},
	{"a.toml", "[a.b]\nc-d = 'e' # f", "t:[a.b] p:c-d s:'e' /:# f"},
	{"a.csproj", "<A b=\"c\"\n d='e'>f<!-- g\n--></A>", `k:A p:b s:"c" p:d s:'e' /:<!-- g /:--> k:A`},
	{"a.razor", "<p>a@b.c @F(1)</p>@* x *@\n@code {\n int i;\n}\nint", "k:p c:@ f:F n:1 k:p /:@* x *@ c:@code k:int"},
	{"a.txt", "if (1)", ""},
}

func TestTokens(t *testing.T) {
	for _, c := range samples {
		if got := describe(c.file, c.source); got != c.want {
			t.Errorf("%s %q:\n got %s\nwant %s", c.file, c.source, got, c.want)
		}
	}
}

func TestAnEditRecoloursTheLinesAfterIt(t *testing.T) {
	in, h := text.New(strings.Repeat("int a;\n", 50_000)), syntax.Highlighter{Language: syntax.CSharp}
	for line := 1; line < in.Lines(); line += 40 {
		if kind := h.KindAt(in, in.LineStart(line)); kind != syntax.Keyword {
			t.Fatalf("line %d starts with kind %d", line, kind)
		}
	}
	in = in.Replace(in.LineStart(49_900), in.LineStart(49_900), "/*")
	h.Invalidate(49_900)
	if h.KindAt(in, in.LineStart(49_950)) != syntax.Comment || h.KindAt(in, 0) != syntax.Keyword {
		t.Fatal("the comment does not reach exactly the lines after it")
	}
}

func FuzzTokensStayInOrderWithinTheirLine(f *testing.F) {
	for _, c := range samples {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, c := range samples {
			in, h := text.New(source), syntax.Highlighter{Language: syntax.For(c.file)}
			for line := 1; line <= in.Lines(); line++ {
				reached := 0
				for _, token := range h.Tokens(in, line) {
					if token.Start < reached || token.End <= token.Start || token.End > len(in.Line(line)) {
						t.Fatalf("%s: token %v after %d", c.file, token, reached)
					}
					reached = token.End
				}
			}
		}
	})
}
