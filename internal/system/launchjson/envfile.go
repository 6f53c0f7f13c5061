package launchjson

import (
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"flightdeck/internal/store"
)

// maxValueLines is more than a chain of certificates takes.
const maxValueLines = 500

var (
	// assignment allows the names that .NET's configuration uses, such as Logging:Level, which godotenv would cut.
	assignment = regexp.MustCompile(`^\s*(?:export\s+)?([^\s=#'"\x00]+)\s*=\s*([^\x00]*)$`)
	lineEnd    = regexp.MustCompile(`\r\n?|\n`)
	reference  = regexp.MustCompile(`\$\{(\w+)\}`)
	outerQuote = regexp.MustCompile(`^['"]|['"]$`)
)

// ParseEnv reads the env file of a configuration of some kind. A line with a fault is named and left out.
func ParseEnv(kind, file string, content []byte) (env map[string]string, problems []store.Problem) {
	env = map[string]string{}
	leaveOut := func(index int, message string) {
		problems = append(problems, store.Problem{File: file, Line: index + 1, Message: message})
	}
	lines := lineEnd.Split(string(content), -1)
	for i := 0; i < len(lines); i++ {
		match := assignment.FindStringSubmatch(lines[i])
		trimmed := strings.TrimSpace(lines[i])
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case match == nil:
			leaveOut(i, "the line is left out: write it as NAME=value")
		case kind == DotNet:
			env[match[1]] = csharpValue(match[2])
		default:
			value, more, ok := dotenvValue(match[2], lines[i+1:], env)
			if ok {
				env[match[1]], i = value, i+more
			} else {
				leaveOut(i, match[1]+" is left out: its quotes do not match")
			}
		}
	}
	return env, problems
}

// csharpValue reads a value as VS Code's C# extension does: it is the rest of the line, with no comments and no
// variables. The debug adapter's EnvFile.cs does the same for other editors, and both are tested on one sample.
func csharpValue(written string) string {
	if strings.HasPrefix(written, `"`) && strings.HasSuffix(written, `"`) {
		written = strings.ReplaceAll(written, `\n`, "\n")
	}
	return outerQuote.ReplaceAllString(written, "")
}

// dotenvValue lets godotenv read one value. The result more is how many of the following lines a quoted value has used.
//
// The library gets one value at a time, because its errors name no line and quote the rest of the file, which holds
// secrets. The library never sees a dollar sign, because it would cut a password such as pa$SW0RD short.
func dotenvValue(written string, following []string, earlier map[string]string) (value string, more int, ok bool) {
	for text := written; more <= min(len(following), maxValueLines); more++ {
		if more > 0 {
			text += "\n" + following[more-1]
		}
		parsed, err := godotenv.Unmarshal("V=" + strings.ReplaceAll(text, "$", "\x00"))
		if err != nil || len(parsed) != 1 {
			continue
		}
		value = strings.ReplaceAll(parsed["V"], "\x00", "$")
		if !strings.HasPrefix(written, "'") {
			value = expandReferences(value, earlier)
		}
		return value, more, true
	}
	return "", 0, false
}

// expandReferences replaces each ${NAME} that the file has set by now, or that this process has a value for.
func expandReferences(value string, earlier map[string]string) string {
	return reference.ReplaceAllStringFunc(value, func(written string) string {
		name := written[len("${") : len(written)-len("}")]
		if own, set := earlier[name]; set {
			return own
		}
		if inherited, set := os.LookupEnv(name); set {
			return inherited
		}
		return written
	})
}
