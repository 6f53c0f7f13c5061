package testrun

import "strings"

// SplitName splits a name such as `Shop.Tests.Lanes(1).Adds(2,"a.b")` into its class and its method, each with its
// arguments.
func SplitName(name string) (class, method string) {
	depth, quote, dot := 0, byte(0), -1
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth > 0 && (c == '"' || c == '\''):
			quote = c
		case c == '(' || c == '<':
			depth++
		case (c == ')' || c == '>') && depth > 0:
			depth--
		case c == '.' && depth == 0:
			dot = i
		}
	}
	return name[:max(dot, 0)], name[dot+1:]
}

// SetNames takes the class and the method as a runner writes them, perhaps with arguments or parameter types.
func (c *Case) SetNames(class, method string) {
	c.Type, c.Fixture = cutArguments(class)
	if quoted, isQuoted := strings.CutPrefix(method, "'"); isQuoted && strings.Contains(quoted, "'") {
		c.Method = strings.ReplaceAll(quoted[:strings.LastIndex(quoted, "'")], `\'`, "'") // an F# name with spaces
		return
	}
	method, _ = cutArguments(method)
	method, _, _ = strings.Cut(method, "`")
	c.Method = strings.TrimSpace(method)
}

func cutArguments(name string) (plain, arguments string) {
	if i := strings.IndexAny(name, "(<["); i > 0 {
		return name[:i], name[i:]
	}
	return name, ""
}
