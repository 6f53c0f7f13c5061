package coverage

import (
	"fmt"
	"testing"
)

func TestACallFindsItsRowUnderEveryFrameworksNames(t *testing.T) {
	logged := []string{"=2", "=True", "=c, (d)", "=1.5", "=Gold", "?", "=null"}
	for framework, form := range map[string]string{
		"xUnit":  `(count: %d, isMember: True, note: "c, (d)", price: 1.5, level: Gold, basket: Basket, other: null)`,
		"NUnit":  `(%d,True,"c, (d)",1.5m,Gold,Shop.Basket,null)`,
		"MSTest": ` (%d,True,"c, (d)",1.5,Gold,Shop.Basket,null)`,
	} {
		var rows []Test
		for count := range 3 {
			rows = append(rows, Test{ID: fmt.Sprint(count), Name: "Shop.Tests.Rows" + fmt.Sprintf(form, count), Method: "Rows"})
		}
		if found := rowsOf(&call{arguments: logged}, rows); len(found) != 1 || found[0].ID != "2" {
			t.Errorf("%s: found %v", framework, found)
		}
		if found := rowsOf(&call{arguments: []string{"=7", "?"}}, rows); len(found) != len(rows) {
			t.Errorf("%s: a call that fits no row has %v", framework, found)
		}
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`T.Rows(a: 1, b: "x\", y", c: ',')`, "=1")
	f.Fuzz(func(t *testing.T, name, value string) {
		if len(rowsOf(&call{arguments: []string{value}}, []Test{{Name: name, Method: "Rows"}})) != 1 {
			t.Error("the only row is lost")
		}
	})
}
