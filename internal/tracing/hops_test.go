package tracing

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"flightdeck/internal/secret"
)

const traceID = "0af7651916cd43dd8448eb211c80319c"

func id(n int) string { return fmt.Sprintf("%016x", n) }

func listen(t testing.TB) (*Store, *Collector) {
	store := &Store{}
	collector, err := Listen(store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(collector.Close)
	return store, collector
}

func post(t testing.TB, c *Collector, path string, body io.Reader, headers ...string) (status int, answer string) {
	request, _ := http.NewRequest(http.MethodPost, "http://"+c.Address()+path, body)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header.Get("Content-Type") + " " + string(text)
}

func zipped(data []byte) *bytes.Buffer {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return &buffer
}

func outline(request Request) (lines []string) {
	for _, h := range request.Hops {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s>%s %s %s %d %s", h.Depth, h.From, h.To, h.Method,
			h.Path, h.Status, h.Error)))
	}
	return lines
}

func expect(t *testing.T, store *Store, hosts Hosts, want ...string) Request {
	t.Helper()
	request, _ := store.Request(traceID, hosts)
	if diff := cmp.Diff(want, outline(request)); diff != "" {
		t.Fatal(diff)
	}
	return request
}

// exported is a request's spans as an SDK writes them, by the protocol's own types.
func exported(trace string) []byte {
	span := func(n, parent int, kind otlp.Span_SpanKind, pairs ...any) *otlp.Span {
		s := &otlp.Span{Kind: kind, Name: "work", StartTimeUnixNano: uint64(n) * 1e6, EndTimeUnixNano: 9e6, Flags: 1}
		s.TraceId, _ = hex.DecodeString(trace)
		s.SpanId, _ = hex.DecodeString(id(n))
		s.ParentSpanId, _ = hex.DecodeString(id(parent))
		for i := 0; i < len(pairs); i += 2 {
			value := &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: fmt.Sprint(pairs[i+1])}}
			switch typed := pairs[i+1].(type) {
			case int:
				value.Value = &common.AnyValue_IntValue{IntValue: int64(typed)}
			case []string:
				item := &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: typed[0]}}
				value.Value = &common.AnyValue_ArrayValue{ArrayValue: &common.ArrayValue{Values: []*common.AnyValue{item}}}
			}
			s.Attributes = append(s.Attributes, &common.KeyValue{Key: pairs[i].(string), Value: value})
		}
		return s
	}
	failed := span(4, 2, otlp.Span_SPAN_KIND_CLIENT, "db.system", "redis", "db.operation", "GET")
	failed.Status = &otlp.Status{Code: otlp.Status_STATUS_CODE_ERROR, Message: "refused"}
	data, _ := proto.Marshal(&otlp.TracesData{ResourceSpans: []*otlp.ResourceSpans{{ScopeSpans: []*otlp.ScopeSpans{{Spans: []*otlp.Span{
		span(1, 0, otlp.Span_SPAN_KIND_SERVER, "http.request.method", "GET", "url.path", "/cart", "url.query", "a=1",
			"http.response.status_code", 200,
			"http.request.header.x-api-key", []string{"hunter2"}, "http.request.header.accept", []string{"*/*"}),
		span(2, 1, otlp.Span_SPAN_KIND_INTERNAL),
		span(3, 2, otlp.Span_SPAN_KIND_CLIENT, "http.method", "PUT", "http.url", "https://me:pw@pay.example:443/v1",
			"http.status_code", 402),
		failed,
	}}}}}})
	return data
}

const exportedJSON = `{"resourceSpans": [{"resource": {"attributes": []}, "future": [1, {}], "scopeSpans": [{"spans": [
	{"traceId": "0AF7651916CD43DD8448EB211C80319C", "spanId": "0000000000000001", "parentSpanId": "", "kind": 2, "startTimeUnixNano": "1000000", "endTimeUnixNano": 9000000,
	 "attributes": [{"key": "http.request.method", "value": {"stringValue": "GET"}}, {"key": "http.target", "value": {"stringValue": "/cart?a=1"}},
		{"key": "http.response.status_code", "value": {"intValue": "200"}}, {"key": "ratio", "value": {"doubleValue": 0.5}},
		{"key": "http.request.header.x-api-key", "value": {"arrayValue": {"values": [{"stringValue": "hunter2"}]}}},
		{"key": "http.request.header.accept", "value": {"arrayValue": {"values": [{"stringValue": "*/*"}]}}}]},
	{"traceId": "` + traceID +
	`", "spanId": "0000000000000002", "parentSpanId": "0000000000000001", "kind": 1, "status": null, "attributes": null},
	{"traceId": "` + traceID +
	`", "spanId": "0000000000000003", "parentSpanId": "0000000000000002", "kind": 3, "startTimeUnixNano": "3000000",
	 "attributes": [{"key": "http.method", "value": {"stringValue": "PUT"}}, {"key": "url.full", "value": {"stringValue": "https://pay.example/v1"}},
		{"key": "http.status_code", "value": {"intValue": 402}}]},
	{"traceId": "` + traceID +
	`", "spanId": "0000000000000004", "parentSpanId": "0000000000000002", "kind": 3, "name": "work", "startTimeUnixNano": "4000000",
	 "status": {"code": 2, "message": "refused"}, "attributes": [{"key": "db.system", "value": {"stringValue": "redis"}}, {"key": "db.operation", "value": {"stringValue": "GET"}}]}
]}]}]}`

func TestOTLPInEachEncoding(t *testing.T) {
	for media, data := range map[string][]byte{
		protobufType: exported(traceID), jsonType + "; charset=utf-8": []byte(exportedJSON),
	} {
		for encoding, body := range map[string]io.Reader{"": bytes.NewReader(data), "gzip": zipped(data)} {
			store, c := listen(t)
			status, answer := post(t, c, "/v1/traces", body, "Authorization", "Bearer "+c.Admit("cart"), "Content-Type",
				media, "Content-Encoding", encoding)
			if status != http.StatusOK || answer != protobufType+" " && answer != jsonType+" {}" ||
				!strings.HasPrefix(media, strings.Fields(answer)[0]) {
				t.Fatalf("%s %s: %d %q", media, encoding, status, answer)
			}
			first := expect(t, store, nil, "0 client>cart GET /cart?a=1 200", "1 cart>pay.example PUT /v1 402",
				"1 cart>redis GET /work 0 refused").Hops[0]
			if diff := cmp.Diff(map[string]string{"X-Api-Key": secret.Masked, "Accept": "*/*"},
				first.Request.Headers(secret.Veil{})); diff != "" || first.Duration != 8*time.Millisecond {
				t.Error(diff, first.Duration)
			}
		}
	}
}

func TestTheCollectorRefusesWhatItShouldInLittleMemory(t *testing.T) {
	store, c := listen(t)
	stale, token := c.Admit("it"), c.Admit("it")
	bomb, empties := bytes.NewReader(bytes.Repeat(zipped(make([]byte, 1<<16)).Bytes(),
		1<<12)), `{"resourceSpans":[{"scopeSpans":[{"spans":[`+strings.Repeat("{},", 5000)+`{}]}]}]}`
	var before, after runtime.MemStats
	for name, test := range map[string]struct {
		path, media, encoding, token string
		body                         io.Reader
		status                       int
		says                         string
	}{
		"the last run's token": {"/v1/traces", jsonType, "", stale, nil, 401, "token"},
		"no token":             {"/v1/hops", "", "", "", nil, 401, "token"},
		"another path":         {"/", jsonType, "", token, nil, 404, "/v1/traces"},
		"another type":         {"/v1/traces", "text/plain", "", token, nil, 415, "Content-Type"},
		"another encoding":     {"/v1/traces", jsonType, "br", token, nil, 415, "Content-Encoding"},
		"garbage protobuf": {
			"/v1/traces", protobufType, "", token, strings.NewReader("\x0a\xff\xff\xff\xff\x0fx"), 400, "decoded",
		},
		"garbage JSON":      {"/v1/traces", jsonType, "", token, strings.NewReader(`{"resourceSpans": 7}`), 400, "byte 19"},
		"half of a message": {"/v1/traces", jsonType, "", token, strings.NewReader(exportedJSON[:900]), 400, "decoded"},
		"deep JSON": {
			"/v1/traces", jsonType, "", token, strings.NewReader(`{"a":` + strings.Repeat("[", 20_000)), 400, "depth",
		},
		"garbage gzip":         {"/v1/traces", jsonType, "gzip", token, strings.NewReader("{}"), 400, "read"},
		"garbage report":       {"/v1/hops", "", "", token, strings.NewReader("s 1 2\n"), 400, "span 1"},
		"a gzip bomb":          {"/v1/traces", protobufType, "gzip", token, bomb, 413, "20 MiB"},
		"spans without ids":    {"/v1/traces", jsonType, "", token, strings.NewReader(empties), 200, `"rejectedSpans":"5001"`},
		"an empty export":      {"/v1/traces", protobufType, "", token, nil, 200, ""},
		"metrics":              {"/v1/metrics", protobufType, "", token, strings.NewReader("\x0a\x00"), 200, ""},
		"logs":                 {"/v1/logs", jsonType, "", token, strings.NewReader(`{"resourceLogs": [{}]}`), 200, "json {}"},
		"profiles":             {"/v1development/profiles", protobufType, "", token, nil, 200, ""},
		"garbage metrics":      {"/v1/metrics", protobufType, "", token, strings.NewReader("\x0a\x05"), 400, badRequestType},
		"garbage logs":         {"/v1/logs", jsonType, "", token, strings.NewReader("{"), 400, `"fieldViolations"`},
		"an empty JSON export": {"/v1/traces", jsonType, "", token, nil, 200, "json {}"},
		"an unknown group":     {"/v1/traces", protobufType, "", token, strings.NewReader("\x7b\x08\x01\x7c"), 200, ""},
	} {
		runtime.ReadMemStats(&before)
		status, answer := post(t, c, test.path, test.body, TokenHeader, test.token, "Content-Type", test.media,
			"Content-Encoding", test.encoding)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; status != test.status ||
			!strings.Contains(answer, test.says) || allocated > 10*maxMessage {
			t.Errorf("%s: %d %q, with %d bytes allocated", name, status, answer, allocated)
		}
	}
	if requests := store.Latest(10, nil); len(requests) > 0 || store.Dropped()["it"] != 5001 {
		t.Errorf("it kept %v, and counted %v", requests, store.Dropped())
	}

	// Exports of unknown length take only the room that they fill, so a few that stall keep no others out.
	for range 2 * maxInFlight / maxMessage {
		if status := announce(t, c, token, "Transfer-Encoding: chunked"); status != "100" {
			t.Fatalf("an export in chunks got %s", status)
		}
	}
	// A length is refused before any of its body is sent, and so is one more export than fits.
	lengths := append(slices.Repeat([]int{maxMessage}, maxInFlight/maxMessage+1), 1<<40)
	var statuses []string
	for _, length := range lengths {
		statuses = append(statuses, announce(t, c, token, fmt.Sprint("Content-Length: ", length)))
	}
	if got := strings.Join(statuses, " "); got != strings.Repeat("100 ", maxInFlight/maxMessage)+"503 413" {
		t.Errorf("the answers were %s", got)
	}
}

// announce begins an export that never sends its body, and gives the status that the collector has for it.
func announce(t *testing.T, c *Collector, token, framing string) string {
	conn, err := net.Dial("tcp", c.Address())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_, _ = fmt.Fprintf(conn, "POST /v1/hops HTTP/1.1\r\nHost: x\r\n%s: %s\r\nExpect: 100-continue\r\n%s\r\n\r\n",
		TokenHeader, token, framing)
	line := make([]byte, len("HTTP/1.1 100"))
	_, _ = io.ReadFull(conn, line)
	return string(line[9:])
}

func TestSpansThatATraceHasNoRoomForAreAPartialSuccess(t *testing.T) {
	store, c := listen(t)
	for n := range maxSpans - 1 {
		store.Add(side(Link, "it", n+10, 0, ""))
	}
	status, answer := post(t, c, "/v1/traces", bytes.NewReader(exported(traceID)), TokenHeader, c.Admit("it"),
		"Content-Type", protobufType)
	if want := fmt.Sprintf("%s \x0a%c\x08\x03\x12%c%s", protobufType, len(whyRejected)+4, len(whyRejected),
		whyRejected); status != http.StatusOK || answer != want || store.Dropped()["it"] != 3 {
		t.Errorf("%d %q, with %v dropped", status, answer, store.Dropped())
	}
}

func side(kind Kind, service string, n, parent int, url string) *Span {
	span := &Span{Kind: kind, Service: service, Trace: traceID, ID: id(n), URL: url}
	span.Exchange = Exchange{Method: "GET", Status: 200, Start: time.UnixMilli(int64(n)), Duration: time.Second}
	if parent > 0 {
		span.Parent = id(parent)
	}
	return span
}

func TestSpansJoinAlikeInAnyOrder(t *testing.T) {
	foreign := func(span *Span) *Span { span.Foreign = true; return span }
	hosts := Hosts{}
	hosts.Add("proxy", "http://localhost:3")
	spans := []*Span{
		side(Client, Runner, 1, 0, "http://localhost:1/a"), side(Server, "a", 2, 1, "http://localhost:1/a"),
		// Service a also has OpenTelemetry, which reports the same calls under other ids, and writes the header.
		foreign(side(Server, "a", 3, 1, "/a")), foreign(side(Link, "a", 4, 3, "")),
		side(Client, "a", 5, 2, "http://localhost:2/b?key=1"),
		foreign(side(Client, "a", 6, 4, "http://localhost:2/b?key=REDACTED")),
		side(Server, "b", 7, 6, "http://localhost:2/b?key=1"),
		// An untraced proxy passes the header on, twice.
		side(Client, "b", 8, 7, "http://127.0.0.1:3/p"), side(Server, "c", 9, 8, "http://localhost:4/c"), side(Server,
			"c", 10, 8, "http://localhost:4/d"),
		side(Client, "b", 11, 7, "http://localhost:5"), side(Client, "b", 11, 7, "http://localhost:5"),
	}
	rapid.Check(t, func(r *rapid.T) {
		var store Store
		store.Add(rapid.Permutation(spans).Draw(r, "spans")...)
		request := expect(t, &store, hosts, "0 runner>a GET /a 200", "1 a>b GET /b?key=1 200", "2 b>proxy GET /p 200",
			"3 proxy>c GET /c 200", "3 proxy>c GET /d 200", "2 b>localhost:5 GET / 200")
		if hop, _ := request.Find(id(7)); hop.ID != id(5) || !request.Hops[5].Outside || len(Edges(nil, []Request{request})) != 4 {
			t.Fatalf("%+v", request)
		}
	})
}

func TestEveryCallShowsOnceWhateverItsParents(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var store Store
		clients := 0
		for n := 1; n <= 8; n++ {
			kind := rapid.SampledFrom([]Kind{Client, Server, Link}).Draw(r, "kind")
			span := side(kind, "s", n, rapid.IntRange(0, 9).Draw(r, "parent"), "http://localhost:1/")
			span.Foreign = kind == Link
			if kind == Client {
				clients++
			}
			store.Add(span)
		}
		request, _ := store.Request(traceID, nil)
		seen := map[string]bool{"": true}
		for _, hop := range request.Hops {
			if seen[hop.ID] || !seen[hop.Parent] {
				r.Fatalf("%s is repeated, or before its parent", hop.ID)
			}
			seen[hop.ID] = true
		}
		if len(request.Hops) < clients {
			r.Fatalf("%d hops for %d calls", len(request.Hops), clients)
		}
	})
}

func TestAFloodIsBoundedAndSparesWhatWasSentByHand(t *testing.T) {
	var store Store
	store.Add(side(Client, Runner, 1, 0, "http://localhost:1/mine"))
	body := strings.Repeat("x", MaxBody)
	for n := range 3 * maxStored / MaxBody {
		store.Add(&Span{
			Kind: Server, Trace: fmt.Sprintf("%032x", n+1), ID: id(1), Exchange: Exchange{Request: Message{Body: body}},
		})
	}
	for n := range maxSpans + 5 {
		store.Add(&Span{Kind: Client, Service: "loop", Trace: strings.Repeat("f", 32), ID: id(n + 1)})
	}
	expect(t, &store, nil, "0 runner>localhost:1 GET /mine 200")
	if store.size > maxStored || len(store.order) != len(store.traces) || store.Dropped()["loop"] != 5 {
		t.Errorf("%d bytes in %d requests, and %v dropped", store.size, len(store.traces), store.Dropped())
	}
}

func TestMessagesAreMaskedAndReadable(t *testing.T) {
	got := Message{Head: "GET http://a:1/ HTTP/1.1\r\ncookie: a=b\r\nAuthor: Ann\r\n"}.Headers(secret.Veil{})
	if len(got) != 2 || got["Cookie"] != secret.Masked || got["Author"] != "Ann" {
		t.Errorf("the headers show as %v", got)
	}
	for want, message := range map[string]Message{
		"in chunks": {Head: "transfer-encoding: chunked", Body: "9\r\nin chunks\r\n0\r\n\r\n", Size: 19},
		"as it was": {Head: "transfer-encoding: chunked", Body: "as it was"},
		"zipped":    {Body: zipped([]byte("zipped")).String()},
		"caf":       {Body: "caf\xc3", Size: 5},
		"":          {Body: "\x89PNG\x00"},
	} {
		if got, isText := message.unframed().Text(); got != want || isText != (want != "") ||
			message.unframed().Cut() != (want == "caf") {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	if _, err := (Hop{Exchange: Exchange{Request: Message{Body: "part", Size: 9}}}).Replay(); err == nil {
		t.Error("part of a body would be sent again")
	}
}

func TestRedirectsBecomeRules(t *testing.T) {
	redirects := []Redirect{
		{"", "HTTPS://Pay.example", "mock"}, {"a", "localhost:300", "b"}, {
			"a", "https://pay.example:443/v1", "b",
		}, {"b", "http://other", "a"}, {"a", "http://x", "hostless"},
	}
	got := Rules("a", redirects, func(service string) string {
		return map[string]string{"mock": "http://m:1/", "b": "http://b:2"}[service]
	})
	want := "https://pay.example:443/v1\thttp://b:2\nhttps://pay.example:443/\thttp://m:1\nhttps://localhost:300/\thttp://b:2\nhttps://pay.example/v1\thttp://b:2\n" +
		"http://localhost:300/\thttp://b:2\nhttps://pay.example/\thttp://m:1\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, match := range []string{"", "/api", "ftp://x", "http://", "http://*.example", "http://a\tb", "http://a:port"} {
		if (Redirect{From: "a", Match: match, To: "b"}).Check() == nil {
			t.Errorf("%q was taken for a prefix", match)
		}
	}
}

func reported(kind Kind, trace string, n, parent int) string {
	texts := []string{
		"GET", "http://localhost:1/orders/7", "", "", "Host: localhost:1\nAccept: */*\n",
		"Content-Type: application/json\n", "", strings.Repeat("x", 200), "0\t1\tf\tf.go\t1\n",
	}
	line := fmt.Sprintf("%c %s %s %s 200 1 1 0 200", kind, trace, id(n), id(parent))
	for _, text := range texts {
		line += fmt.Sprint(" ", len(text))
	}
	return line + "\n" + strings.Join(texts, "")
}

func FuzzExports(f *testing.F) {
	for _, seed := range [][]byte{exported(traceID), []byte(exportedJSON), []byte(reported(Server, traceID, 1, 2))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var store Store
		for _, decode := range []func([]byte, func(*Span)) error{decodeProtobuf, decodeJSON, decodeReport} {
			_ = decode(data, func(span *Span) {
				if span != nil {
					store.Add(span)
				}
			})
		}
		for _, request := range store.Latest(10, nil) {
			for _, hop := range request.Hops {
				calls, _ := hop.Execution()
				hop.Request.Text()
				if len(hop.Request.Body) > MaxBody || len(calls) > 0 && calls[0].Depth != 0 {
					t.Fatalf("%+v", hop)
				}
			}
		}
	})
}
