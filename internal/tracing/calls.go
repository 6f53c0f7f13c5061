package tracing

import (
	"strconv"
	"strings"
)

// Call is one of a service's own functions in the tree of those that ran for a
// hop. Calls of one function from the same caller are counted as one.
type Call struct {
	Function string
	File     string
	Line     int
	Depth    int
	Count    int
	// Statements lists every statement of the function. Only the .NET tracer reports statements.
	Statements []Statement
	// Query is set where the call is SQL. Function is then the SQL on one line, and the place is that of its caller.
	Query *Query
}

// Statement is a statement's place in its function's file, and how often it ran.
type Statement struct{ Line, Column, EndLine, EndColumn, Times int }

// cutMark is the last line of an execution that was cut short because it exceeded its tracer's limit.
const cutMark = "cut"

// parseCalls reads one line for each call, with callers before their callees. A line has these fields, separated by tabs:
// depth, count, function, file, line and, optionally, the statements. Each statement is five numbers with commas between.
// A query has a line of the form that parseQuery reads.
func parseCalls(text string) (calls []Call, cut bool) {
	calls = []Call{}
	var callers []Call // by depth
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 5 {
			cut = cut || fields[0] == cutMark
			continue
		}
		if fields[0] == queryMark {
			calls = append(calls, parseQuery(fields[1:], callers))
			continue
		}
		call := Call{
			Depth: min(number(fields[0]), len(callers)), Count: max(number(fields[1]), 1), Function: fields[2],
			File: fields[3], Line: number(fields[4]),
		}
		if len(fields) > 5 {
			for statement := range strings.FieldsSeq(fields[5]) {
				if n := strings.Split(statement, ","); len(n) == 5 {
					call.Statements = append(call.Statements,
						Statement{number(n[0]), number(n[1]), number(n[2]), number(n[3]), number(n[4])})
				}
			}
		}
		calls, callers = append(calls, call), append(callers[:call.Depth], call)
	}
	return calls, cut
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}
