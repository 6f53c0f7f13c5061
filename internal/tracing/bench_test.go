package tracing

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"testing"
	"time"

	"flightdeck/internal/testkit/figure"
)

// BenchmarkCollector posts batches of hops, each a trace of its own, for some seconds.
func BenchmarkCollector(b *testing.B) {
	const batch, lasts, wanted = 250, 4 * time.Second, 10_000
	for _, format := range []struct {
		name, path, media string
		hops              int
		write             func(trace string) []byte
	}{
		{"tracers' reports", "/v1/hops", "", 1, func(trace string) []byte {
			return []byte(reported(Client, trace, 1, 0) + reported(Server, trace, 2, 1))
		}},
		{"OTLP protobuf", "/v1/traces", protobufType, 3, exported},
	} {
		store, c := listen(b)
		token, taken, most := c.Admit("it"), 0, uint64(0)
		var busy time.Duration
		for busy < lasts {
			var body []byte
			for range batch {
				taken += format.hops
				body = append(body, format.write(fmt.Sprintf("%032x", taken))...)
			}
			began := time.Now()
			if status, answer := post(b, c, format.path, bytes.NewReader(body), TokenHeader, token, "Content-Type",
				format.media); status != http.StatusOK {
				b.Fatal(status, answer)
			}
			busy += time.Since(began)
			if taken/format.hops%(200*batch) == 0 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				most = max(most, memory.HeapAlloc)
			}
		}
		figure.Print("collector, "+format.name, "hops/s", float64(taken)/busy.Seconds(), "required", wanted, figure.AtLeast(1))
		figure.Limit(fmt.Sprintf("collector's live heap over %d hops", taken), "MiB", float64(most)/(1<<20), 64)
		store.Clear()
	}
}
