package coverage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Test is a test method, or one row of a theory.
type Test struct {
	ID, Name string
	// Type and Method are the metadata names of the class that runs the test, and of its method.
	Type, Method string
	Outcome      Outcome
	// Apart marks a row that may have run without the other rows of its method.
	Apart bool
}

// Outcome is how a test's last run has ended.
type Outcome int

// The outcomes.
const (
	NoOutcome Outcome = iota
	Passed
	Failed
	Skipped
)

func methodKey(class, name string) string { return class + "\t" + name }

func (t Test) key() string { return methodKey(t.Type, t.Method) }

func groupByMethod(tests []Test) map[string][]Test {
	byMethod := map[string][]Test{}
	for _, test := range tests {
		byMethod[test.key()] = append(byMethod[test.key()], test)
	}
	return byMethod
}

// argument matches one argument in a row's name, as in `Rows(count: 1, note: "a, b")`. The group is its value.
var argument = regexp.MustCompile(`^\s*(?:\w+: )?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,]*?)\s*(?:,|$)`)

// argumentsOf gives the values in a row's name, or nil if the name has none.
func argumentsOf(test Test) (values []string) {
	_, rest, _ := strings.Cut(test.Name, "."+test.Method)
	_, list, found := strings.Cut(rest, "(")
	for list = strings.TrimSuffix(list, ")"); found && list != ""; {
		match := argument.FindStringSubmatch(list)
		if match == nil {
			return nil
		}
		values, list = append(values, match[1]), list[len(match[0]):]
	}
	return values
}

// rowsOf picks the rows of a method that a call may have been for. If it cannot tell, it picks them all.
func rowsOf(c *call, rows []Test) []Test { return newRowIndex(rows).rowsOf(c) }

// A rowIndex finds a method's rows by their arguments. A theory may have thousands of rows.
type rowIndex struct {
	rows   []Test
	values [][]string
	// byKnown has an index for each pattern of arguments whose values the log knows.
	byKnown map[string]map[string][]Test
}

func newRowIndex(rows []Test) *rowIndex {
	index := &rowIndex{rows: rows, byKnown: map[string]map[string][]Test{}}
	for _, row := range rows {
		index.values = append(index.values, argumentsOf(row))
	}
	return index
}

func (x *rowIndex) rowsOf(c *call) []Test {
	pattern, logged := make([]byte, len(c.arguments)), slices.Clone(c.arguments)
	for i, value := range c.arguments {
		if after, known := strings.CutPrefix(value, "="); known {
			pattern[i], logged[i] = 1, after
		}
	}
	key := func(values []string) string {
		var parts []string
		for i, value := range values {
			if pattern[i] != 0 {
				parts = append(parts, plain(value))
			}
		}
		return strings.Join(parts, "\x00")
	}
	if x.byKnown[string(pattern)] == nil {
		index := map[string][]Test{}
		for i, values := range x.values {
			if len(values) == len(pattern) {
				index[key(values)] = append(index[key(values)], x.rows[i])
			}
		}
		x.byKnown[string(pattern)] = index
	}
	if found := x.byKnown[string(pattern)][key(logged)]; found != nil {
		return found
	}
	return x.rows
}

// plain takes from a value what frameworks write in different ways: quotes, the case of True, and a number's form.
func plain(value string) string {
	if unquoted, err := strconv.Unquote(value); err == nil {
		value = unquoted
	}
	if number, err := strconv.ParseFloat(strings.TrimRight(value, "dfmlLuU"), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strings.ToLower(value)
}
