package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"flightdeck/internal/cockpit/host"
)

const (
	pageTool = "get_page"
	// longestResult is the most characters that the common clients pass on to a model.
	longestResult = 40_000
	// pageBytes leaves room on a page for the cursor, and for the words that explain it.
	pageBytes = 32_000
	// keptPages is how many cursors stay valid. An older result has to be asked for again.
	keptPages = 32
	// longValue is the size above which a value may be cut between two pages.
	longValue = pageBytes / 4
	// smallestPiece is the least room in which a part of a value is worth giving.
	smallestPiece = 200
)

// pages holds the rest of each result that was too long, so that reading on never repeats a tool's effects.
type pages struct {
	mu   sync.Mutex
	kept []restOfResult
}

type restOfResult struct {
	cursor string
	fields host.Object
}

type pageArguments struct {
	Cursor string `json:"cursor" jsonschema:"the next_cursor of a result"`
}

func (s *Server) addPageTool() {
	registry := host.NewCommands()
	host.Declare(registry, host.Command[pageArguments]{
		Tool: pageTool, Access: host.Reads, Run: s.pages.get,
		Description: "The next page of a result that was too long: the rest of the lists and texts that were cut.",
	})
	s.serve(registry, host.FamilyCode)
}

func (p *pages) get(_ context.Context, _ host.Call, in pageArguments) (host.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, rest := range p.kept {
		if rest.cursor == in.Cursor {
			return host.Result{Message: "This continues the page before.", Fields: rest.fields}, nil
		}
	}
	return host.Result{}, host.Fail("stale_cursor", "that page is no longer kept: repeat the call that gave the cursor")
}

// first gives the first page of an encoded result, and keeps the rest under the page's next_cursor.
func (p *pages) first(encoded []byte) host.Object {
	var fields host.Object
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // it was encoded a moment ago
	page, rest := splitObject(fields, pageBytes)
	cursor := rand.Text()[:10]
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = append(p.kept[max(len(p.kept)-keptPages+1, 0):], restOfResult{cursor, rest})
	page["next_cursor"], page["next_actions"] = cursor, []string{pageTool}
	if _, cut := rest["message"]; !cut && page["message"] != nil {
		page["message"] = strings.TrimSpace(page["message"].(string) +
			" The result is too long, so this is one page of it: give next_cursor to get_page for the rest.")
	}
	return page
}

// split cuts a decoded JSON value into a head of about room bytes, and a rest of the same shape, which is nil if the
// whole value fits. Lists and texts are cut, and an object's small members stay in the head.
func split(value any, room int) (head, rest any) {
	if sizeWithin(value, room) <= room {
		return value, nil
	}
	switch value := value.(type) {
	case string:
		return splitText(value, room)
	case []any:
		return splitList(value, room)
	case host.Object:
		head, rest := splitObject(value, room)
		if len(rest) == 0 {
			return head, nil
		}
		return head, rest
	}
	return value, nil
}

func splitText(text string, room int) (head, rest any) {
	end := sort.Search(min(len(text), room), func(n int) bool { return sizeWithin(text[:n+1], room) > room })
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	if line := strings.LastIndexByte(text[:end], '\n'); line > end/2 {
		end = line + 1
	}
	return text[:end], text[end:]
}

// splitList keeps items whole, unless the first item alone is long.
func splitList(items []any, room int) (head, rest any) {
	count := 0
	for left := room - len("[]"); count < len(items); count++ {
		left -= sizeWithin(items[count], left) + len(",")
		if left < 0 {
			break
		}
	}
	if count > 0 || sizeWithin(items[0], longValue) <= longValue {
		return items[:count], items[count:]
	}
	start, remainder := split(items[0], room-len("[]"))
	if remainder == nil {
		return []any{start}, items[1:]
	}
	return []any{start}, append([]any{remainder}, items[1:]...)
}

// splitObject takes the members in order of size. A short one goes on this page or a later one as a whole, and the
// long ones share the room that is left.
func splitObject(members host.Object, room int) (head, rest host.Object) {
	sizes := map[string]int{}
	for name, value := range members {
		sizes[name] = sizeWithin(value, pageBytes)
	}
	names := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b))
	})
	head, rest = host.Object{}, host.Object{}
	room -= len("{}")
	for i, name := range names {
		label := sizeWithin(name, pageBytes) + len(":,")
		start, share := members[name], room/(len(names)-i)-label
		switch {
		case sizes[name] > longValue && share >= smallestPiece:
			var remainder any
			start, remainder = split(start, share)
			if remainder != nil {
				rest[name] = remainder
			}
		case label+sizes[name] > room:
			rest[name] = start
			continue
		}
		head[name] = start
		room -= label + sizeWithin(start, room)
	}
	return head, rest
}

// sizeWithin gives the size of a value as JSON. It stops counting once the size is above limit.
func sizeWithin(value any, limit int) (size int) {
	switch value := value.(type) {
	case []any:
		size = len("[]")
		for _, item := range value {
			if size > limit {
				break
			}
			size += sizeWithin(item, limit-size) + len(",")
		}
		return size
	case host.Object:
		size = len("{}")
		for name, member := range value {
			if size > limit {
				break
			}
			size += sizeWithin(name, limit) + sizeWithin(member, limit-size) + len(":,")
		}
		return size
	case string:
		if len(value) > limit {
			return len(value) + len(`""`)
		}
	}
	encoded, _ := encode(value)
	return len(encoded)
}
