package tracer_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

// BenchmarkTracers times a request that makes one call. It runs three copies of each service in turn: one untraced, one
// that records hops, and one that also records execution.
func BenchmarkTracers(b *testing.B) {
	const rounds, each, warmUp, allowedMs, allowedPart = 15, 100, 25, 0.3, 0.1
	_, configurations := testSystem(b)
	for _, name := range []string{"dotnet", "node", "python", "go", "java", "php"} {
		b.Run(name, func(b *testing.B) {
			var store tracing.Store
			collector, err := tracing.Listen(&store)
			rig.Must(b, err)
			defer collector.Close()
			hosts := []string{
				start(b, configurations[name], nil),
				start(b, configurations[name], &tracer.Run{Address: collector.Address(), Token: collector.Admit("hops")}),
				start(b, configurations[name],
					&tracer.Run{Address: collector.Address(), Token: collector.Admit("execution"), Execution: true}),
			}
			route, times := []byte(firstClients[name]+" "+outsideHost(b)+"\n"), make([][]float64, len(hosts))
			for round := range warmUp + rounds {
				for i, host := range hosts {
					for range each {
						began := time.Now()
						if _, answer := send(b, "POST", host+"/relay?id=1", route); !strings.HasSuffix(string(answer), " outside") {
							b.Fatalf("the answer is %q", answer)
						}
						if round >= warmUp {
							times[i] = append(times[i], time.Since(began).Seconds()*1000)
						}
					}
				}
			}
			if len(store.Dropped()) > 0 || !slices.ContainsFunc(store.Latest(each, nil), func(r tracing.Request) bool {
				return len(r.Hops) == 2
			}) {
				b.Fatalf("the hops did not all arrive: %v were dropped", store.Dropped())
			}
			plain := figure.Median(times[0])
			figure.Print("request with hops, "+name, "ms", figure.Median(times[1]), "untraced", plain,
				figure.AtMost(1+max(allowedPart, allowedMs/plain)))
			if name != "php" {
				figure.Print("request with execution, "+name, "ms", figure.Median(times[2]), "untraced", plain, figure.Target{})
			}
		})
	}
}
