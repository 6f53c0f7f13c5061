package tracer_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
)

// The stacks are named as java-debug 0.51, Xdebug 3.2 and delve name them, innermost first. A frame
// that ends in ? has no line, and one that ends in ! is in a file of the tracer's.
func TestStacksLookAsTheyWouldUntraced(t *testing.T) {
	const (
		handle = "0x7f.invokeSpecial(Object)? 0x7e.invokeExact_MT(Object)? " +
			"MethodHandle.invokeWithArguments(Object[]) Invocation.proceed()? "
		wrapper = "Agent.around(String)? Hooks.around(String)? Filter$Chain.doFilter(HttpExchange)? "
	)
	for _, stack := range []struct{ kind, traced, want string }{
		{
			"java", "Relay.serve() 0x7d.handle()? Filter$Chain.doFilter$traced(HttpExchange) " + handle +
				"Invocation.within(Place)? Exchanges.serve()? " + wrapper + "Thread.run()",
			"Relay.serve() 0x7d.handle() Filter$Chain.doFilter(HttpExchange) Thread.run()",
		},
		{"java", handle + wrapper + "Thread.run()", "Thread.run()"},
		{
			"java", "Relay.lambda$forward$0() 0x7c.get()? Place.get(Supplier)? Agent.lambda$carry$2()? 0x7b.get()? " +
				"Thread.run()", "Relay.lambda$forward$0() 0x7c.get() Thread.run()",
		},
		{"java", "Report.print() Agent.main()", "Report.print() Agent.main()"},
		{"php", `Flightdeck\Source::of require {main}!`, "{main}"},
		{"php", `Flightdeck\Curl::curl_exec Shop\forward require require {main}!`, `curl_exec Shop\forward require {main}`},
		{"php", "require {main}", "require {main}"},
		{"go", "time.Now http.flightdeckBegin http.flightdeckRoundTrip http.send main.main", "http.send main.main"},
		{
			"go", "http.(*Transport).getConn http.(*Transport).roundTrip http.flightdeckRoundTrip http.send",
			"http.(*Transport).getConn http.(*Transport).roundTrip http.send",
		},
		{"debugpy", "wsgi traced! handle_request", "wsgi handle_request"},
	} {
		var frames []dap.Frame
		for _, name := range strings.Fields(stack.traced) {
			frame := dap.Frame{Name: strings.TrimRight(name, "?!"), File: filepath.Join(t.TempDir(), "own"), Line: 1}
			if strings.HasSuffix(name, "?") {
				frame.File, frame.Line = "", -1
			} else if strings.HasSuffix(name, "!") {
				frame.File = filepath.Join(store.Resolve(store.CacheDir()), "tracers", "file")
			}
			frames = append(frames, frame)
		}
		config := launchjson.Config{"type": stack.kind}
		if tracer.FrameFilter(config) != nil {
			t.Fatal("an untraced service has a frame filter")
		}
		config.SetEnv("FLIGHTDECK_HOPS_TOKEN", "token")
		same(t, stack.traced, stack.want,
			strings.Join(slices.DeleteFunc(tracer.FrameFilter(config)(frames), func(name string) bool { return name == "" }), " "))
	}
}
