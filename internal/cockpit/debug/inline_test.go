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
