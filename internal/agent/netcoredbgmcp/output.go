package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// These keep a result within what a model can read.
const (
	outputPageBytes             = 30_000
	mostMatches, mostAround     = 50, 20
	mostTailLines, mostProblems = 10_000, 200
)

// programCategories is the output that a tool gives unless it is asked for one category.
var programCategories = []string{host.CategoryStdout, host.CategoryStderr, host.CategoryConsole}

func (s *Layer) addOutputTools() {
	categories := map[string][]string{"category": append(slices.Clip(programCategories), host.CategoryBuild)}
	host.Declare(s.Tools, host.Command[outputArguments]{
		Tool: "get_output", Access: host.Destroys, Harmless: func(in outputArguments) bool { return !in.Clear },
		Enums: categories, Run: inSession(s, s.getOutput),
		Description: "What the program has printed in this run, also after it has ended. Long output is cut to its " +
			"last 30 KB; start_line pages through the rest.",
	})
	host.Declare(s.Tools, host.Command[tailArguments]{
		Tool: "get_output_tail", Access: host.Reads, Enums: categories, Run: inSession(s, s.getOutputTail),
		Description: "The last lines that the program has printed.",
	})
	host.Declare(s.Tools, host.Command[searchArguments]{
		Tool: "search_output", Access: host.Reads, Enums: categories, Run: inSession(s, s.searchOutput),
		Description: "Finds the lines of output that match a regular expression, in any case, " +
			"with the lines around each. Gives the first 50.",
	})
	host.Declare(s.Tools, host.Command[buildDiagnosticsArguments]{
		Tool: "get_build_diagnostics", Access: host.Reads, Run: inSession(s, s.getBuildDiagnostics),
		Description: "The errors and warnings of the last build. A launch hides warnings, though they often explain a " +
			"failure at run time.",
	})
}

type categoryArguments struct {
	debug.Address
	Category string `json:"category,omitempty" jsonschema:"by default all but build; console is the debugger's own, and logpoints"`
}

type outputArguments struct {
	categoryArguments
	Clear     bool `json:"clear,omitempty" jsonschema:"empty the log afterwards, unless a category is given"`
	StartLine int  `json:"start_line,omitempty" jsonschema:"give the page that starts at this line, from 1"`
}

type tailArguments struct {
	categoryArguments
	Lines *int `json:"lines,omitempty" jsonschema:"50 by default"`
}

type searchArguments struct {
	categoryArguments
	Pattern      string `json:"pattern" jsonschema:"RE2 syntax: no look-around or back-references"`
	ContextLines *int   `json:"context_lines,omitempty" jsonschema:"2 by default"`
}

type buildDiagnosticsArguments struct {
	debug.Address
	IncludeWarnings *bool `json:"include_warnings,omitempty" jsonschema:"true by default"`
}

func (in categoryArguments) read(output *host.Output) []host.OutputLine {
	if in.Category == "" {
		return output.Lines(programCategories...)
	}
	return output.Lines(in.Category)
}

// lastLines gives the end of the program's output without copying all of it.
func lastLines(output *host.Output, count int) (lines []host.OutputLine) {
	for i, _ := output.Len(); i > 0 && len(lines) < count; i-- {
		if line := output.Line(i - 1); slices.Contains(programCategories, line.Category) {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines
}

// page gives the lines that fit a result, and at least one: those from a line on, or else the last.
func page(lines []host.OutputLine, startLine int) (first, end int) {
	size := 0
	fits := func(i int) bool {
		size += len(lines[i].Text) + 1
		return size <= outputPageBytes || first == end
	}
	if startLine > 0 {
		first = min(startLine-1, len(lines))
		for end = first; end < len(lines) && fits(end); {
			end++
		}
		return first, end
	}
	for first, end = len(lines), len(lines); first > 0 && fits(first-1); {
		first--
	}
	return first, end
}

func joinLines(lines []host.OutputLine) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		if !line.Open {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func (s *Layer) getOutput(_ context.Context, call debugCall, in outputArguments) (host.Result, error) {
	lines := in.read(call.Output)
	_, dropped := call.Output.Len()
	if in.Clear && in.Category == "" {
		call.Output.Clear()
	}
	first, end := page(lines, in.StartLine)
	answer := host.Result{Data: object{
		"output": joinLines(lines[first:end]), "total_lines": len(lines), "truncated": end-first < len(lines) ||
			dropped > 0, "dropped_lines": dropped,
	}}
	if end-first < len(lines) {
		answer.Message = fmt.Sprintf("The output is cut to lines %d to %d of %d: start_line gives others, "+
			"and search_output finds them. ", first+1, end, len(lines))
	}
	if dropped > 0 {
		answer.Message += fmt.Sprintf("The log is full, so its first %d lines were dropped.", dropped)
	}
	answer.Message = strings.TrimSpace(answer.Message)
	return answer, nil
}

func (s *Layer) getOutputTail(_ context.Context, call debugCall, in tailArguments) (host.Result, error) {
	count, err := host.Bounded("lines", in.Lines, 50, 0, mostTailLines)
	lines := in.read(call.Output)
	tail := lines[max(0, len(lines)-count):]
	first, _ := page(tail, 0)
	answer := host.Result{
		Data: object{
			"output": strings.TrimSuffix(joinLines(tail[first:]), "\n"), "total_lines": len(lines),
			"returned_lines": len(tail) - first,
		},
	}
	if first > 0 {
		answer.Message = fmt.Sprintf("Cut to the last %d lines, which fill a result: get_output pages through the rest.",
			len(tail)-first)
	}
	return answer, err
}

func (s *Layer) searchOutput(_ context.Context, call debugCall, in searchArguments) (host.Result, error) {
	around, err := host.Bounded("context_lines", in.ContextLines, 2, 0, mostAround)
	if err != nil {
		return host.Result{}, err
	}
	pattern, err := regexp.Compile("(?i)" + in.Pattern)
	if err != nil {
		return host.Result{}, host.Fail(host.CodeInvalidArgument, "pattern is no regular expression: %w", err)
	}
	lines, matches, count := in.read(call.Output), []object{}, 0
	for i, line := range lines {
		if !pattern.MatchString(line.Text) {
			continue
		}
		count++
		if count <= mostMatches {
			var nearby []string
			for _, near := range lines[max(0, i-around):min(len(lines), i+around+1)] {
				nearby = append(nearby, debug.Shorten(near.Text, listedLength))
			}
			matches = append(matches,
				object{"line_number": i + 1, "match": debug.Shorten(line.Text, listedLength), "context": nearby})
		}
	}
	message := fmt.Sprintf("%d lines match.", count)
	if count > mostMatches {
		message += fmt.Sprintf(" The list is cut at the first %d: narrow the pattern for others.", mostMatches)
	}
	return host.Result{Message: message, Data: object{"pattern": in.Pattern, "match_count": count, "matches": matches}}, nil
}

func (s *Layer) getBuildDiagnostics(_ context.Context, _ debugCall, in buildDiagnosticsArguments) (host.Result, error) {
	const unbuilt = "Nothing has been built yet: debug_launch builds, and get_diagnostics needs no build."
	last := s.builder.Last.Get()
	if !last.Done {
		return host.Result{Message: unbuilt, Data: object{"message": unbuilt, "diagnostics": []object{}}}, nil
	}
	counts, listed := map[string]int{}, []host.Diagnostic{}
	for _, d := range s.host.Problems.From(build.ProblemSource) {
		counts[d.Severity]++
		if d.Severity == host.SeverityError || in.IncludeWarnings == nil || *in.IncludeWarnings {
			listed = append(listed, d)
		}
	}
	slices.SortStableFunc(listed, func(a, b host.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
	state := map[bool]string{true: "ready", false: "failed"}[last.Succeeded]
	message := fmt.Sprintf("The last build had %d errors and %d warnings.", counts[host.SeverityError],
		counts[host.SeverityWarning])
	if len(listed) > mostProblems {
		listed, message = listed[:mostProblems], message+fmt.Sprintf(" The list is cut at %d.", mostProblems)
	}
	return host.Result{Message: message, Data: object{
		"success": last.Succeeded, "state": state, "command": "build", "projectPath": s.host.Rel(last.Project),
		"configuration": last.Configuration,
		"errorCount":    counts[host.SeverityError], "warningCount": counts[host.SeverityWarning],
		"durationMs": last.Duration.Milliseconds(),
		"diagnostics": mapped(listed, func(d host.Diagnostic) object {
			return object{
				"severity": d.Severity, "code": d.ID, "message": d.Message, "file": s.host.Rel(d.File), "line": d.Line,
				"column": d.Column,
			}
		}),
	}}, nil
}
