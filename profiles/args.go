package profiles

import "strings"

// SplitArgs splits a command line as dotnet run does on every platform: at
// spaces and tabs, with double quotes to group, and backslashes that escape only
// where they come before a quote. No shell is involved.
func SplitArgs(line string) []string {
	args := []string{}
	for {
		line = strings.TrimLeft(line, " \t")
		if line == "" {
			return args
		}
		var arg string
		arg, line = nextArg(line)
		args = append(args, arg)
	}
}

func nextArg(line string) (arg, rest string) {
	var text strings.Builder
	for quoted := false; line != "" && (quoted || (line[0] != ' ' && line[0] != '\t')); {
		after := strings.TrimLeft(line, `\`)
		switch slashes := len(line) - len(after); {
		case slashes > 0 && strings.HasPrefix(after, `"`):
			text.WriteString(line[:slashes/2] + after[:slashes%2])
			line = after[slashes%2:]
		case slashes > 0:
			text.WriteString(line[:slashes])
			line = after
		case quoted && strings.HasPrefix(line, `""`):
			text.WriteByte('"')
			line = line[2:]
		case line[0] == '"':
			quoted, line = !quoted, line[1:]
		default:
			text.WriteByte(line[0])
			line = line[1:]
		}
	}
	return text.String(), line
}

// JoinArgs writes the command line that SplitArgs splits into args.
func JoinArgs(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quoteArg(arg)
	}
	return strings.Join(words, " ")
}

func quoteArg(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\r\n\"") {
		return arg
	}
	parts := strings.Split(arg, `"`)
	for i, part := range parts { // each part is followed by a quote, so its trailing backslashes are doubled
		parts[i] += part[len(strings.TrimRight(part, `\`)):]
	}
	return `"` + strings.Join(parts, `\"`) + `"`
}
