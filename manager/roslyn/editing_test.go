package roslyn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/manager/roslyn"
)

const saving = "store.Save(order);"

func (w *workbench) completion(at roslyn.Position, label string) roslyn.Completion {
	w.t.Helper()
	items := must(w.Complete(w.t.Context(), at)).Items
	i := slices.IndexFunc(items, func(item roslyn.Completion) bool { return item.Label == label })
	if i < 0 {
		w.t.Fatalf("%s is not among %v", label, items)
	}
	return items[i]
}

// accept takes an item, and gives the file with the cursor marked.
func (w *workbench) accept(at roslyn.Position, item roslyn.Completion) string {
	accepted := must(w.Accept(w.t.Context(), at, item.ID))
	w.apply(accepted.Edits)
	cursor := accepted.Cursor
	w.apply([]roslyn.Edit{
		{
			Span: roslyn.Span{
				File: at.File, Line: cursor.Line, Column: cursor.Column, EndLine: cursor.Line, EndColumn: cursor.Column,
			}, Text: "|",
		},
	})
	return w.read(at.File)
}

func TestCompletion(t *testing.T) {
	t.Run("ranked and documented", func(t *testing.T) {
		w := solution(t)
		list := must(w.Complete(t.Context(), w.edit(stores, "pricing.Total(order, true)", "pricing.to‸")))
		same(t, each(list.Items[:2], func(c roslyn.Completion) string { return c.Kind + " " + c.Label }), "method Total",
			"method ToString")
		description := must(w.Describe(t.Context(), list.Items[0].ID))
		holds(t, description.Signature, "decimal Pricing.Total(Order order")
		holds(t, must(w.Describe(t.Context(), list.Items[1].ID)).Documentation, "Returns a string")
	})
	t.Run("a type with its using, after the word has grown", func(t *testing.T) {
		w := solution(t)
		w.set(pricing, strings.ReplaceAll(w.read(pricing), "\n", "\r\n"))
		item := w.completion(w.edit(pricing, saving, "new StringB‸"), "StringBuilder")
		holds(t, item.Detail, "System.Text")
		holds(t, w.accept(w.edit(pricing, "new StringB", "new StringBui‸"), item), "using System.Text;\r\n",
			" new StringBuilder|\r\n")
	})
	t.Run("after typing has gone on", func(t *testing.T) {
		for _, listed := range []string{"new StringB‸", "new StringB‸uilder", "new StringBuilder‸"} {
			w := solution(t)
			item := w.completion(w.edit(pricing, saving, listed), "StringBuilder")
			at := solution(t).edit(pricing, saving, "new StringBuilder‸();\n")
			holds(t, w.accept(at, item), "using System.Text;\nusing System.Text.RegularExpressions;\n\nnamespace",
				" new StringBuilder|();\n")
		}
	})
	t.Run("an extension method with its using", func(t *testing.T) {
		w := solution(t)
		at := w.edit(pricing, saving, "new int[0].ToImmutableL‸")
		holds(t, w.accept(at, w.completion(at, "ToImmutableList<>")), "using System.Collections.Immutable;", ".ToImmutableList|\n")
	})
	t.Run("an override", func(t *testing.T) {
		w := solution(t)
		at := w.edit(stores, "public override decimal Rate() => 1.2m;", "override ‸")
		holds(t, w.accept(at, w.completion(at, "Rate()")),
			"  public override decimal Rate()\n  {\n    throw new NotImplementedException();|")
	})
	t.Run("in the middle of a word", func(t *testing.T) {
		w := solution(t)
		at := w.edit(pricing, saving, "_ = ord‸member;")
		holds(t, w.accept(at, w.completion(at, "order")), "_ = order|member;")
	})
	t.Run("none in a comment", func(t *testing.T) {
		w := solution(t)
		if list := must(w.Complete(t.Context(), w.edit(pricing, saving, "// ord‸"))); len(list.Items) > 0 {
			t.Error(list.Items)
		}
	})
}

func TestSignatureHelp(t *testing.T) {
	for typed, want := range map[string]string{
		"Total(‸":                        "decimal Total(Order order) at 0",
		"Total(order, ‸":                 "decimal Total(Order order, bool member) at 1",
		"Total(order, ‸);":               "decimal Total(Order order, bool member) at 1",
		"Total(member: t‸rue);":          "decimal Total(Order order, bool member) at 1",
		"Total(new Order(1, ‸2), true);": "Order(int Id, decimal Price) at 1",
		"Total(order);‸":                 "",
	} {
		w := solution(t)
		help, got := must(w.SignatureHelp(t.Context(), w.edit(pricing, "return price;", "Order order = null!;\n"+typed))), ""
		if len(help.Signatures) > 0 {
			got = fmt.Sprintf("%s at %d", help.Signatures[help.Active].Label, help.Signatures[help.Active].ActiveParameter)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
	w := solution(t)
	help := must(w.SignatureHelp(t.Context(), w.at(stores, "Total(order, ‸true")))
	active := help.Signatures[help.Active]
	same(t, []string{active.Documentation, active.Parameters[1].Documentation}, "Works out what an Order costs.",
		"Whether the buyer is a member.")
}

func TestHover(t *testing.T) {
	w := solution(t)
	hover := must(w.Hover(t.Context(), w.at(stores, "pricing.T‸otal")))
	holds(t, hover.Signature, "decimal Pricing.Total(Order order, bool member)")
	same(t, []string{hover.Documentation}, "Works out what an Order costs.")
	holds(t, must(w.Hover(t.Context(), w.at(stores, "‸File.Write"))).Documentation, "static methods")
}

func TestClassify(t *testing.T) {
	w := solution(t)
	at := w.edit(pricing, saving, "‸var tax2 = (IStore)store; Discount(order.Price);\n#if NEVER\n  old();\n#endif")
	lines := strings.Split(w.read(pricing), "\n")
	same(t, each(must(w.Classify(t.Context(), pricing, at.Line, at.Line+2)), func(token roslyn.Token) string {
		return token.Kind + " " + lines[token.Line-1][token.Column-1:token.EndColumn-1]
	}), "keyword var", "local tax2", "interface IStore", "parameter store", "method Discount", "parameter order",
		"property Price", "inactive   old();")
}

func TestRename(t *testing.T) {
	w := solution(t)
	w.apply(must(w.Rename(t.Context(), w.at(pricing, "store.Save‸("), "Keep")).Edits)
	w.apply(must(w.Rename(t.Context(), w.at(stores, "‸Order order"), "Purchase")).Edits)
	holds(t, w.read(stores), "void IStore.Keep(Purchase order)", "base.Keep(order)")
	holds(t, w.read(pricing), `<see cref="Purchase"/>`)
	holds(t, w.read(program), "(Purchase order,")
	same(t, w.errors(""))

	for _, c := range [][3]string{
		{"class ‸FlatTax", "Report", "would break Data/Stores.cs:"},
		{"class ‸FlatTax", "two words", "not a valid C# name"},
		{"class ‸FlatTax", "class", "not a valid C# name"},
		{"File.‸WriteAllText", "Put", "not declared in this solution"},
		{"\n‸\n", "Name", "nothing to rename"},
	} {
		_, err := w.Rename(t.Context(), w.at(stores, c[0]), c[1])
		holds(t, fmt.Sprint(err), c[2])
	}
}

func (w *workbench) fixes(at roslyn.Position) []roslyn.Fix {
	return must(w.Fixes(w.t.Context(),
		roslyn.Span{File: at.File, Line: at.Line, Column: at.Column, EndLine: at.Line, EndColumn: at.Column}))
}

func TestQuickFixes(t *testing.T) {
	for _, c := range []struct{ title, file, old, typed, changed, want string }{
		{"using System.Text;", pricing, saving, "store.Save(order); _ = new ‸StringBuilder();", pricing, "using System.Text;"},
		{
			"Generate method 'Shelve'", stores, "stock.Count(order)", "stock.‸Shelve(order)", pricing,
			"public int Shelve(Order order)",
		},
		{
			"Implement interface", stores, "public class FlatTax : Tax", "public class FlatTax : Tax, ‸IStore", stores,
			"public void Save(Order order)",
		},
		{"Change 'Cuont' to 'Count'", stores, "stock.Count", "stock.‸Cuont", stores, "stock.Count(order)"},
		{"Invert if", pricing, "if (price", "‸if (price", pricing, "if (price <= 100)"},
	} {
		t.Run(c.title, func(t *testing.T) {
			w := solution(t)
			offered := w.fixes(w.edit(c.file, c.old, c.typed))
			i := slices.IndexFunc(offered, func(fix roslyn.Fix) bool { return strings.Contains(fix.Title, c.title) })
			if i < 0 {
				t.Fatalf("on offer: %v", offered)
			}
			w.apply(must(w.FixEdits(t.Context(), offered[i].ID)).Edits)
			holds(t, w.read(c.changed), c.want)
			same(t, w.errors(""))
		})
	}
	t.Run("a fix for text that has changed since", func(t *testing.T) {
		w := solution(t)
		offered := w.fixes(w.edit(pricing, saving, "store.Save(order); _ = new ‸StringBuilder();"))
		w.edit(pricing, "namespace", "\nnamespace")
		_, err := w.FixEdits(t.Context(), offered[0].ID)
		holds(t, fmt.Sprint(err), "has changed")
	})
}

func TestFormat(t *testing.T) {
	w := solution(t)
	tidy := strings.ReplaceAll(w.read(stores), "\n", "\r\n")
	w.set(stores, tidy)
	w.edit(stores, "  public override decimal Rate() => 1.2m;", "public   override decimal Rate( )=>1.2m;")
	line := w.edit(stores, "  public int Left", "‸      public int Left").Line
	w.apply(must(w.Format(t.Context(), roslyn.Span{File: stores, Line: line, Column: 1, EndLine: line, EndColumn: 200})))
	holds(t, w.read(stores), "\n  public int Left", "Rate( )=>1.2m")
	w.apply(must(w.Format(t.Context(), roslyn.Span{File: stores})))
	same(t, []string{w.read(stores)}, tidy)
}
