package dap

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
)

func TestHitConditions(t *testing.T) {
	for text, want := range map[string]string{
		"": "123456", "3": "3", "== 3": "3", "=3": "3", ">=5": "56", ">5": "6", "<3": "12", "<=3": "123", " %2 ": "246",
		">0": "123456",
		"0":  "error", "%0": "error", "three": "error", "-1": "error", "3 4": "error", "99999999999999999999": "error",
	} {
		due, err := ParseHitCondition(text)
		got := "error"
		if err == nil {
			got = ""
			for hit := 1; hit <= 6; hit++ {
				if due(hit) {
					got += string(rune('0' + hit))
				}
			}
		}
		if got != want {
			t.Errorf("%q stops at %s, want %s", text, got, want)
		}
	}
}

func TestLogMessages(t *testing.T) {
	for text, want := range map[string]string{
		"a {x} b {y}": "a <x> b <y>", `\{x\}`: "{x}", "{new[] { 1 }[0]}": "<new[] { 1 }[0]>",
		`{s == "}\""}`: `<s == "}\"">`, "open {x": "open {x", `ü\`: `ü\`,
	} {
		if got := interpolate(text, func(e string) string { return "<" + e + ">" }); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestUnquote(t *testing.T) {
	for value, want := range map[string]string{`"a\"b\\n\n\u00fc\0"`: "a\"b\\n\n\u00fc\x00", `"\q"`: `\q`, `"`: `"`,
		"42": "42"} {
		if got := Unquote(value); got != want {
			t.Errorf("%s gives %q, want %q", value, got, want)
		}
	}
}

func TestAnInnerExceptionNeedNotBeInAList(t *testing.T) {
	var details looseDetails
	if err := json.Unmarshal([]byte(`{"message":"a","innerException":{"message":"b","innerException":[{"message":"c"}]}}`), &details); err != nil {
		t.Fatal(err)
	}
	if got := details.strict(); got.InnerException[0].InnerException[0].Message != "c" {
		t.Errorf("got %+v", got)
	}
}

func FuzzLogMessage(f *testing.F) {
	f.Add(`a {x} {"}"} {`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := interpolate(text, func(e string) string { return "{" + e + "}" }); got != text &&
			!strings.Contains(text, `\`) {
			t.Errorf("putting each expression back turned %q into %q", text, got)
		}
	})
}

func FuzzReadMessage(f *testing.F) {
	f.Add("banner\nContent-Type: json\r\ncontent-length: 26\r\n\r\n" + `{"seq":"3","type":"event"}`)
	f.Add("Content-Length: -1\r\n\r\n")
	f.Fuzz(func(t *testing.T, stream string) {
		m, err := readMessage(bufio.NewReader(strings.NewReader(stream)))
		if err == nil && len(m.Body) > len(stream) || err != nil && strings.HasPrefix(stream,
			"banner\nContent-Type: json\r\ncontent-length: 26\r\n\r\n{\"seq\":\"3\",\"type\":\"event\"}") {
			t.Errorf("read %+v, %v", m, err)
		}
	})
}
