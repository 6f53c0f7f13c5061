package tracer

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// frameHiders blank the names of those frames of a tracer that cannot be recognised by their file.
var frameHiders = map[string]func(stack []dap.Frame, names []string){
	launchjson.Go: hideGoFrames, launchjson.Java: hideJavaFrames, launchjson.PHP: hidePHPFrames,
}

// FrameFilter gives the filter for a dap.Config that shows a traced service's stacks as they would be without the
// tracer. It gives nil for a configuration that Inject has not traced.
func FrameFilter(c launchjson.Config) func([]dap.Frame) []string {
	if c.Env()[tokenVariable] == "" {
		return nil
	}
	folder, own := cacheDir(), frameHiders[c.Kind()]
	return func(stack []dap.Frame) []string {
		names := make([]string, len(stack))
		for i, frame := range stack {
			if frame.File == "" || !store.Within(folder, frame.File) {
				names[i] = frame.Name
			}
		}
		if own != nil {
			own(stack, names)
		}
		return names
	}
}

var (
	goTracer = regexp.MustCompile(`^http\.(\(\*)?flightdeck`)
	// goWrapped matches the functions that the tracer calls on the service's behalf.
	goWrapped = regexp.MustCompile(`\.(ServeHTTP|roundTrip|Read|Close)$`)
)

// hideGoFrames hides the Go tracer's frames, and the library code that the tracer calls for its own purposes.
func hideGoFrames(stack []dap.Frame, names []string) {
	inside := false
	for i, frame := range slices.Backward(stack) {
		inside = goTracer.MatchString(frame.Name) || inside && !goWrapped.MatchString(frame.Name)
		if inside {
			names[i] = ""
		}
	}
}

// hideJavaFrames makes each wrapped method look like one frame again. The method's code has moved to name$traced, which
// the Java agent calls through a method handle. The debugger gives no package names, so the agent's classes are
// recognised by their simple names and by their lack of line numbers.
func hideJavaFrames(stack []dap.Frame, names []string) {
	inHandle := false
	for i, frame := range slices.Backward(stack) {
		class, method, _ := strings.Cut(frame.Name, ".")
		class, _, _ = strings.Cut(class, "$")
		_, err := fs.Stat(sources, "java/flightdeck/"+class+".java")
		switch {
		case strings.Contains(method, "$traced("):
			names[i], inHandle = strings.Replace(frame.Name, "$traced(", "(", 1), false
		case inHandle:
			names[i] = ""
		case frame.Line < 1 && err == nil:
			names[i], inHandle = "", strings.HasPrefix(frame.Name, "Invocation.proceed(")
			if i+1 < len(stack) && (strings.HasPrefix(frame.Name, "Hooks.around(") || strings.HasPrefix(method, "lambda$")) {
				names[i+1] = "" // the caller is the stub that replaced the method, or the lambda's own class
			}
		}
	}
}

// hidePHPFrames hides the frames in which Xdebug stops to show a return value of the tracer, which it places in the
// caller's file. It also gives curl's functions and the requested script their original names.
func hidePHPFrames(stack []dap.Frame, names []string) {
	last := len(stack) - 1
	if last > 0 && names[last] == "" && names[last-1] == "require" {
		names[last-1] = stack[last].Name
	}
	for i, name := range names {
		if function, ok := strings.CutPrefix(name, `Flightdeck\Curl::curl_`); ok {
			names[i] = "curl_" + function
		} else if strings.HasPrefix(name, `Flightdeck\`) {
			names[i] = ""
		}
	}
}
