package tracing

import (
	"strings"
	"time"

	"flightdeck/internal/secret"
)

// Query is SQL that one caller has run, once or many times with other values.
type Query struct {
	// Text and Parameters are those of the first time.
	Text       string
	Parameters map[string]string
	// Duration adds up all the times.
	Duration time.Duration
	// Error is that of the last time that failed.
	Error string
}

// queryMark is the first field of a query's line in an execution.
const queryMark = "sql"

var unescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t")

// parseQuery reads these fields: depth, count, microseconds, error, text, and then a name and a value for each parameter.
// In each, a backslash escapes a backslash, a line end or a tab.
func parseQuery(fields []string, callers []Call) Call {
	const fixed = 5
	fields = append(fields, make([]string, max(fixed-len(fields), 0))...)
	query := &Query{
		Duration: time.Duration(number(fields[2])) * time.Microsecond, Error: unescaper.Replace(fields[3]),
		Text: unescaper.Replace(fields[4]), Parameters: map[string]string{},
	}
	for rest := fields[fixed:]; len(rest) >= 2; rest = rest[2:] {
		query.Parameters[unescaper.Replace(rest[0])] = unescaper.Replace(rest[1])
	}
	call := Call{Function: oneLine(query.Text), Depth: min(number(fields[0]), len(callers)), Count: max(number(fields[1]), 1), Query: query}
	if call.Depth > 0 {
		call.File, call.Line = callers[call.Depth-1].File, callers[call.Depth-1].Line
	}
	return call
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Mask hides a query's secrets. Every parameter's value counts as one, since a name such as @p1 does not tell which column
// it is for, and a database's error may quote the values.
func (c *Call) Mask(veil secret.Veil) {
	if c.Query == nil || veil.Lifted {
		return
	}
	c.Query.Text = veil.SQL(c.Query.Text)
	for name, value := range c.Query.Parameters {
		veil = veil.Knowing([]secret.Value{{Text: value}})
		c.Query.Parameters[name] = secret.Masked
	}
	c.Query.Error = veil.Text(c.Query.Error)
	c.Function = oneLine(c.Query.Text)
}
