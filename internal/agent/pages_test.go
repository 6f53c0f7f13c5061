package agent

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flightdeck/internal/cockpit/host"
)

// joined puts the rest of a value after its head, as a reader of pages does.
func joined(head, rest any) any {
	switch rest := rest.(type) {
	case string:
		start, _ := head.(string)
		return start + rest
	case []any:
		start, _ := head.([]any)
		return append(start[:len(start):len(start)], rest...)
	case host.Object:
		whole, _ := head.(host.Object)
		if whole == nil {
			return rest
		}
		for name, member := range rest {
			whole[name] = joined(whole[name], member)
		}
		return whole
	}
	return rest
}

func TestSeededPagesFitAndAddUpToTheResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func(most int) string {
			piece := rapid.SampledFrom([]string{"a", "é\n", "\x01", `"\`, "😀 "}).Draw(t, "piece")
			return strings.Repeat(piece, rapid.IntRange(0, most).Draw(t, "length"))
		}
		rows, table, cell := []any{}, host.Object{}, text(100)
		for i := range rapid.IntRange(0, 300).Draw(t, "rows") {
			rows = append(rows, host.Object{"id": strconv.Itoa(i), "text": cell})
			table[strconv.Itoa(i)] = []any{cell, true}
		}
		want := host.Object{"state": "idle", "data": host.Object{"rows": rows, "table": table, "body": text(30_000), "ok": true}}
		var whole any = host.Object{}
		for rest := want; len(rest) > 0; {
			var page host.Object
			page, rest = splitObject(rest, pageBytes)
			encoded, _ := encode(page)
			if len(encoded) > pageBytes+smallestPiece || len(page) == 0 {
				t.Fatalf("a page has %d bytes", len(encoded))
			}
			whole = joined(whole, page)
		}
		if !reflect.DeepEqual(whole, any(want)) {
			t.Fatal("the pages do not add up to the result")
		}
	})
}
