package keyed_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"flightdeck/internal/store/keyed"
	"flightdeck/internal/testkit/rig"
)

func TestJSONKeepsOrderAndLines(t *testing.T) {
	root, err := keyed.ParseJSON("f",
		[]byte("// [[[\n{\"b\": 1.50, /* } */\n\"A\": [true, null, \"x//y\",],\n\"a\": \"last\",} // end"))
	rig.Must(t, err)
	want := keyed.Value{Kind: keyed.Object, Line: 2, Items: []keyed.Value{
		{Kind: keyed.Number, Key: "b", Line: 2, Text: "1.50"},
		{Kind: keyed.Array, Key: "A", Line: 3, Items: []keyed.Value{
			{Kind: keyed.Boolean, Line: 3, Text: "true"}, {Kind: keyed.Null, Line: 3},
			{Kind: keyed.String, Line: 3, Text: "x//y"},
		}},
		{Kind: keyed.String, Key: "a", Line: 4, Text: "last"},
	}}
	if diff := cmp.Diff(want, root); diff != "" || root.Get("A").Text != "last" {
		t.Fatal(diff, root.Get("A"))
	}
}

func TestFaultsNameLineAndCause(t *testing.T) {
	const many = 1 << 20
	for _, c := range []struct{ format, text, want string }{
		{"json", " \n", "f:1: the file is empty"},
		{"json", "{\n\"a\": {\n}\n\n", "f:3: not valid JSON: unexpected end of the file"},
		{"json", "{\n<<<<<<< HEAD\n}", "f:2: not valid JSON: it holds a merge conflict marker"},
		{"json", "{\n\"a\": \"C:\\Users\"}", `a backslash in it is written \\`},
		{"json", "\n" + strings.Repeat("[", many), "f:2: is nested too deeply"},
		{"toml", "a = 1\nb = \n", "f:2: not valid TOML"},
		{"toml", "a = 1\n\na = 2\n", "f:3: not valid TOML: a is already defined on line 1"},
		{"toml", "[t]\n[u]\n[t]\n", "f:3: not valid TOML"},
		{"toml", "a = 1\n<<<<<<< HEAD\n", "f:2: not valid TOML: it holds a merge conflict marker"},
		{"toml", "\na = “x”", "f:2: not valid TOML: the character U+201C '“' can only stand inside quotes"},
		{"toml", `a = "src\Api"`, "put the text in single quotes"},
		{"toml", "\na = " + strings.Repeat("[", many), "f:2: is nested too deeply"},
		{"toml", "\na = " + strings.Repeat("[", 201) + strings.Repeat("]", 201), "f:2: is nested too deeply"},
		{"toml", "a" + strings.Repeat(".a", many) + " = 1", "f:1: is nested too deeply"},
	} {
		_, err := keyed.ParseTOML("f", c.text)
		if c.format == "json" {
			_, err = keyed.ParseJSON("f", []byte(c.text))
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.40q: got %v, want %s", c.format, c.text, err, c.want)
		}
	}
}

func TestTOMLChangesKeepEveryOtherByte(t *testing.T) {
	set := func(path string) func(*keyed.TOML) error {
		return func(doc *keyed.TOML) error { return doc.Set(strings.Split(path, "/"), "9") }
	}
	remove := func(path string) func(*keyed.TOML) error {
		return func(doc *keyed.TOML) error { return doc.Delete(strings.Split(path, "/")) }
	}
	rename := func(doc *keyed.TOML) error { return doc.Rename([]string{"p", "a"}, "b c") }
	for _, c := range []struct {
		name, text string
		change     func(*keyed.TOML) error
		want       string
	}{
		{"value", "k  =  [\n1,\n] # why\n", set("k"), "k  =  9 # why\n"},
		{"top key", "# file\n\n# about p\n[p]\n", set("k"), "# file\n\nk = 9\n# about p\n[p]\n"},
		{"sibling", "[p]\r\n  a = 1 # one\r\n\r\n[q]\r\n", set("p/k"), "[p]\r\n  a = 1 # one\r\n  k = 9\r\n\r\n[q]\r\n"},
		{"no last line end", "[p]", set("p/k"), "[p]\nk = 9\n"},
		{"inline", "e = { a = 1 }\n", set("e/k"), "e = { a = 1, k = 9 }\n"},
		{"empty inline", "e = {}\n", set("e/k"), "e = { k = 9 }\n"},
		{"dotted", "[p]\ne.a = 1\nz = 2\n", set("p/e/k"), "[p]\ne.a = 1\ne.k = 9\nz = 2\n"},
		{"new inline", "[p]\na = 1\n", set("p/e/k"), "[p]\na = 1\ne = { k = 9 }\n"},
		{"implied table", "[p.e]\na = 1\n", set("p/k"), "[p.e]\na = 1\n\n[p]\nk = 9\n"},
		{
			"delete sections", "v = 1\n\n[p.a]\nx = 1\n\n[p.a.e]\ny = 2\n\n# about b\n[p.b]\n", remove("p/a"),
			"v = 1\n\n# about b\n[p.b]\n",
		},
		{"delete first", "e = { a = 1, b = 2 }\n", remove("e/a"), "e = { b = 2 }\n"},
		{"delete last", "e = { a = 1, b = 2 }\n", remove("e/b"), "e = { a = 1 }\n"},
		{"rename", "[p.a] # one\nx = 1\n[p.'a'.e]\n[q.a]\n", rename, "[p.\"b c\"] # one\nx = 1\n[p.\"b c\".e]\n[q.a]\n"},
	} {
		doc, err := keyed.ParseTOML("f", c.text)
		rig.Must(t, err)
		if err := c.change(doc); err != nil || doc.Text() != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, doc.Text(), err, c.want)
		}
	}
}

// Whichever way a table is written, changing it must mean the same as changing a map.
func TestTOMLChangesMatchAMap(t *testing.T) {
	styles := []string{
		"[p.e]\na = '1'\n[q]\n", "[p]\ne = { a = '1' }\n", "[p]\ne.a = '1'\nz = 0", "p.e.a = '1'\r\n",
		"p = { e = { a = '1', }, z = 0 }\n", "p = { e.a = '1' }", "[p]\ne = {\n  a = '1' # one\n}\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		doc, _ := keyed.ParseTOML("f", rapid.SampledFrom(styles).Draw(t, "style"))
		model := map[string]string{"a": "1"}
		for range rapid.IntRange(1, 8).Draw(t, "steps") {
			key, value := rapid.OneOf(rapid.Just("a"), rapid.StringN(0, 2, 8)).Draw(t, "key"), rapid.String().Draw(t, "value")
			var err error
			if len(model) > 0 && rapid.Bool().Draw(t, "delete") {
				key = rapid.SampledFrom(slices.Sorted(maps.Keys(model))).Draw(t, "present")
				err = doc.Delete([]string{"p", "e", key})
				delete(model, key)
			} else {
				model[key], err = value, doc.Set([]string{"p", "e", key}, keyed.StringText(value))
			}
			var read struct{ P struct{ E map[string]string } }
			if err != nil || toml.Unmarshal([]byte(doc.Text()), &read) != nil || !maps.Equal(read.P.E, model) {
				t.Fatalf("%v: %q does not hold %q", err, doc.Text(), model)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, /* c */ "x\n", {"b": null,},], } // end`)
	f.Fuzz(func(t *testing.T, text string) {
		if root, err := keyed.ParseJSON("f", []byte(text)); err == nil && (root.Kind == "" || root.Line < 1) {
			t.Fatalf("accepted without a value: %+v", root)
		} else if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func FuzzTOML(f *testing.F) {
	f.Add("v = 1\n[p.a] # c\nx = ['1', {y = 2}]\ne = { k = 'v' }\n[[t]]\nd.e = 1979-05-27\n")
	f.Add("p = { a.e.k = 1, b = {} }")
	for _, first := range []string{"a = {}", "a = []", "a.b = 1", "[a]", "[a.b]", "[[a]]", "[[a.b]]", "[a.b.c]"} {
		for _, second := range []string{"a.c = 1", "a = 1", "[a]", "[a.b]", "[[a]]", "[a]\nb.d = 1", "[a]\nb = 1",
			"[a]\nb.d = 1\n[a.b]"} {
			f.Add(first + "\n" + second)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := keyed.ParseTOML("f", text)
		reference := toml.Unmarshal([]byte(text), new(map[string]any))
		if err != nil && reference == nil && !strings.Contains(err.Error(), "too deeply") {
			t.Fatalf("valid TOML was refused: %v", err)
		}
		// Our parser reads a date or a number that is out of range as text, and does not refuse it.
		if err == nil && reference != nil && regexp.MustCompile(`already|redefin`).MatchString(reference.Error()) {
			t.Fatalf("a redefinition was accepted: %v", reference)
		}
		if err != nil || reference != nil {
			return
		}
		if doc.Set([]string{"p", "a", "e", "k"}, `"new"`) == nil && !strings.Contains(doc.Text(), `"new"`) {
			t.Fatalf("the value is not in %q", doc.Text())
		}
		_ = doc.Rename([]string{"p", "a"}, "renamed")
		_ = doc.Delete([]string{"p", "renamed"})
		if err := toml.Unmarshal([]byte(doc.Text()), new(map[string]any)); err != nil {
			t.Fatalf("changes broke the file: %v", err)
		}
	})
}
