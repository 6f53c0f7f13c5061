package launchjson

import (
	"os"
	"regexp"
	"strings"

	"flightdeck/internal/store"
)

var (
	assignment  = regexp.MustCompile(`^\s*(?:export\s+)?([^\s=#'"]+)\s*=[ \t]*`)
	comment     = regexp.MustCompile(`\s#.*`)
	reference   = regexp.MustCompile(`\$\{(\w+)\}`)
	quotedValue = regexp.MustCompile("^(?s)(\"(?:[^\"\\\\]|\\\\.)*\"|'[^']*'|`[^`]*`)[ \t]*(#[^\n]*)?(\n|$)")
	escapes     = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\\`, `\`)
)

// ParseEnv reads the text of an env file. A line with a fault is named and left out.
func ParseEnv(file string, content []byte) (env map[string]string, problems []store.Problem) {
	env = map[string]string{}
	rest := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	expand := func(value string) string {
		return reference.ReplaceAllStringFunc(value, func(written string) string {
			name := written[2 : len(written)-1]
			if value, set := env[name]; set {
				return value
			} else if value, set = os.LookupEnv(name); set {
				return value
			}
			return written
		})
	}
	for number := 1; rest != ""; number++ {
		line, next, _ := strings.Cut(rest, "\n")
		start := assignment.FindStringSubmatch(line)
		if start == nil || strings.ContainsRune(line, 0) {
			if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
				problems = append(problems, store.Problem{File: file, Line: number, Message: "the line is left out: write it as NAME=value"})
			}
			rest = next
			continue
		}
		name, value := start[1], line[len(start[0]):]
		switch quoted := quotedValue.FindStringSubmatch(rest[len(start[0]):]); {
		case quoted != nil:
			inner := quoted[1][1 : len(quoted[1])-1]
			if value[0] == '"' {
				inner = expand(escapes.Replace(inner))
			}
			env[name] = inner
			number, next = number+strings.Count(quoted[1], "\n"), rest[len(start[0])+len(quoted[0]):]
		case value != "" && strings.ContainsAny(value[:1], `"'`) && strings.Count(value, value[:1]) == 1:
			problems = append(problems, store.Problem{File: file, Line: number, Message: name + " is left out: its quote is never closed"})
		default:
			// The space before the value counts, so that COLOR=#fff is no comment.
			spaced := "=" + line[strings.IndexByte(line, '=')+1:]
			env[name] = expand(strings.TrimSpace(comment.ReplaceAllString(spaced, "")[1:]))
		}
		rest = next
	}
	return env, problems
}
