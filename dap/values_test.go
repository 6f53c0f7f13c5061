package dap_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/testkit/rig"
)

func TestCollectionsHaveTheirTrueSize(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	f := underOwnAdapter(t, "loop")
	f.start(f.at("outer"))
	f.expectStop("breakpoint", "outer")
	const numbers = "Enumerable.Range(0, 5000)"
	for _, expression := range []string{
		"new LinkedList<int>(" + numbers + ")",
		"new System.Collections.Concurrent.ConcurrentQueue<int>(" + numbers + ")",
		"new System.Collections.ObjectModel.ObservableCollection<int>(" + numbers + ")",
		numbers + ".ToArray().AsMemory()", // its size is known only once it is opened
		numbers + ".Where(n => n >= 0)",
	} {
		collection := f.value(expression)
		c, err := inspect.Analyse(f.ctx, f.Session, collection.Reference, 2)
		rig.Must(t, err)
		if c.Count != 5000 || c.Analysed != 5000 || c.GoesOn || c.Sum != 4999*2500 || c.Last[1].Value != "4999" {
			t.Errorf("%s: got %+v", expression, c)
		}
	}
	page, err := f.Variables(f.ctx, f.value(numbers+".ToArray().AsMemory()").Reference, dap.Page{Start: 1500, Count: 2})
	if err != nil || len(page) != 2 || page[1].Value != "1501" {
		t.Errorf("the page at 1500 is %+v, %v", page, err)
	}
	// These two objects differ only in a member that their one-line summary leaves out.
	c, err := inspect.Analyse(f.ctx, f.Session, f.value("new[] { new Random(1), new Random(2) }").Reference, 2)
	if err != nil || c.Duplicates != 0 {
		t.Errorf("two objects that look alike: %+v, %v", c, err)
	}

	list := f.value(`new object[] { new { Id = 1, Name = "a" }, null, new { Id = 3, Size = 2.5 } }`)
	var table inspect.Table
	for range 2 {
		table, err = inspect.Tabulate(f.ctx, f.Session, list.Reference, table, 2)
		rig.Must(t, err)
	}
	want := inspect.Table{Total: 3, Columns: []string{"Id", "Name", "Value", "Size"}, Rows: []inspect.TableRow{
		{Name: "[0]", Cells: map[string]string{"Id": "1", "Name": `"a"`}},
		{Name: "[1]", Cells: map[string]string{"Value": "null"}},
		{Name: "[2]", Cells: map[string]string{"Id": "3", "Size": "2.5"}},
	}}
	if difference := cmp.Diff(want, table); difference != "" {
		t.Error(difference)
	}
}

func TestLookingWithoutRunningCode(t *testing.T) {
	underBothAdapters(t, "loop", func(f *flight) {
		f.start(f.at("outer"))
		frame := f.expectStop("breakpoint", "outer")
		quiet := dap.WithoutCode(f.ctx)
		_, err := f.Locals(quiet, frame.ID)
		rig.Must(f.t, err)
		members, err := f.Variables(quiet, f.value(`new System.IO.FileInfo("missing")`).Reference, dap.Page{})
		if !f.own {
			expectCode(f.t, err, "read_only")
			return
		}
		exists := slices.IndexFunc(members, func(member dap.Variable) bool { return member.Name == "Exists" })
		if err != nil || exists < 0 || !strings.Contains(members[exists].Value, "Not evaluated") {
			f.t.Errorf("a getter that has to run: %+v, %v", members, err)
		}
	})
}
