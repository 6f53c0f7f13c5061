package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/store"
)

// maxText bounds what is kept of one test's output, message or stack.
const maxText = 100_000

var states = map[testrun.Outcome]State{testrun.Passed: Passed, testrun.Failed: Failed, testrun.Skipped: Skipped}

// severity orders the results of one case. The last counts.
var severity = []State{NotRun, Skipped, Passed, Failed}

// Found takes in a discovered case.
func (a *attempt) Found(told testrun.Case) {
	a.heard.Signal()
	a.change(func() { a.suite.sight(told, a.sighting, true) })
}

// Started notes that a case runs.
func (a *attempt) Started(told testrun.Case) {
	a.heard.Signal()
	a.change(func() {
		known := a.suite.sight(told, a.sighting, false)
		a.open[known], known.active, a.suite.view = true, true, nil
	})
}

// Ended records a result.
func (a *attempt) Ended(told testrun.Result) {
	a.heard.Signal()
	result := Result{
		State: states[told.Outcome], Duration: told.Duration, Message: clip(dedent(told.Message)),
		Stack: clip(a.localStack(told.Stack)), Output: clip(told.Output), Comparison: told.Comparison,
	}
	progress := ""
	a.change(func() {
		known := a.suite.sight(told.Case, a.sighting, false)
		delete(a.open, known)
		known.active = false
		test := a.suite.describeCase(known)
		if result.State == Failed {
			a.failures++
			result.Comparison = cmp.Or(result.Comparison, testrun.Compare(told.Message))
			if row := strings.TrimPrefix(told.DisplayName, test.Type+"."); test.ID == test.MethodID && strings.HasPrefix(row, test.Method) &&
				strings.HasSuffix(row, ")") {
				result.Message = row + ": " + result.Message // one of several rows that share the case
			}
		}
		a.record(test, result)
		if time.Since(a.reported) > progressPause {
			a.reported, progress = time.Now(), "Running tests: "+a.tally.String()
		}
	})
	if progress != "" {
		a.progress(progress)
	}
}

// Logged keeps what the runner says.
func (a *attempt) Logged(text string, isError bool) {
	_, _ = a.output.Write([]byte(text + "\n"))
	if isError {
		a.change(func() { a.complaints = append(a.complaints, strings.TrimSpace(text)) })
	}
}

// record gives a test a result. If it has one from this run already, the worse of the two counts.
func (p *part) record(test *Test, result Result) {
	result.Run = p.number
	result.InputsChanged = result.State != NotRun && p.basis.changed.Load()
	result.Outdated = result.InputsChanged
	next := &outcome{Result: result, basis: p.basis}
	if result.State == Failed {
		next.locate(test, p.host.Root)
	}
	switch last := p.suite.results[test.ID]; {
	case last == nil || last.Run < p.number || last.State == NotRun:
		if result.State != NotRun {
			p.tally.Add(&Test{Result: Result{State: result.State}})
		}
	case last.Run > p.number: // a later run, which went beside this one, has been quicker
		return
	default:
		duration, output := last.Duration+next.Duration, clip(last.Output+next.Output)
		if slices.Index(severity, last.State) >= slices.Index(severity, next.State) {
			next = last
		}
		next.Duration, next.Output = duration, output
	}
	p.suite.results[test.ID], p.suite.view = next, nil
}

// locate finds the line of a failure: the innermost frame in the test itself, or else in the person's code, or else the
// test's own line.
func (o *outcome) locate(test *Test, root string) {
	frames := testrun.Frames(o.Stack)
	inTest := slices.IndexFunc(frames, func(frame testrun.Frame) bool {
		return frame.File != "" && frame.File == test.File && test.FirstLine <= frame.Line && frame.Line <= test.EndLine
	})
	inCode := slices.IndexFunc(frames, func(frame testrun.Frame) bool {
		return frame.File != "" && (frame.File == test.File || store.Within(root, frame.File))
	})
	switch {
	case inTest >= 0:
		o.inMethod, o.FailureLine = true, frames[inTest].Line-test.Line
	case inCode >= 0:
		o.FailureFile, o.FailureLine = frames[inCode].File, frames[inCode].Line
	default:
		o.inMethod = true
	}
}

// localStack gives real paths to a stack from a deterministic build, which writes the repository's folder as "/_/".
func (t *Tests) localStack(stack string) string {
	const mapped = "/_/"
	if !strings.Contains(stack, mapped) {
		return stack
	}
	for _, frame := range testrun.Frames(stack) {
		rest, isMapped := strings.CutPrefix(frame.File, mapped)
		if !isMapped {
			continue
		}
		for _, dir := range msbuild.Ancestors(t.host.Root) {
			file := filepath.Join(dir, rest)
			if _, err := os.Stat(file); err == nil {
				stack = strings.ReplaceAll(stack, " "+frame.File+":", " "+file+":")
				break
			}
		}
	}
	return stack
}

// dedent removes the indentation that NUnit gives a message, in a way that keeps its pointers under their characters.
func dedent(message string) string {
	message = strings.ReplaceAll(message, "\r\n", "\n")
	if strings.HasPrefix(message, "  ") {
		message = strings.ReplaceAll(message, "\n  ", "\n")
	}
	return strings.TrimSpace(message)
}

func clip(text string) string { return shorten(text, maxText) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
