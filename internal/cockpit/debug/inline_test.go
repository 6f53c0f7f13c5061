package debug

import (
	"fmt"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/text"
)

func TestAValueMovesUpFromALineThatIsFull(t *testing.T) {
	source := text.New("var total = 0;\nvar price = 5;\n            var discount = BulkDiscount(price, total);\n")
	locals := make([]VariableRow, 3)
	for i, name := range []string{"total", "price", "discount"} {
		locals[i].Name, locals[i].Value = name, "50"
	}
	got := fmt.Sprint(inlineValues(source, dap.Frame{Name: "Shop.Total()", Line: 3}, locals))
	if want := "[{3 discount 50 false} {2 price 50 false} {1 total 50 false}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAValueStaysInsideItsOwnFunction(t *testing.T) {
	const other, long = "int Run(long n) => n;\n", "/* This leaves no room for a value beside it, in a narrow editor. */"
	locals := make([]VariableRow, 1)
	locals[0].Name, locals[0].Value = "n", "1"
	for line, own := range map[int]string{2: "int Run(int n) => n; " + long, 3: "int Run(int n) " + long + "\n{", 4: "int Run(int n) " + long + "\n{\n}"} {
		if got := inlineValues(text.New(other+own), dap.Frame{Name: "Shop.Run(int n)", Line: line}, locals); len(got) != 1 || got[0].Line != 2 {
			t.Errorf("at line %d, the value is shown as %v", line, got)
		}
	}
}
