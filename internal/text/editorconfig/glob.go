package editorconfig

import (
	"regexp"
	"strconv"
	"strings"
)

// maxRange limits how many numbers a range such as {1..9} in a section's name may stand for.
const maxRange = 1000

var numberRange = regexp.MustCompile(`^\{(-?\d{1,9})\.\.(-?\d{1,9})\}`)

// matches reports whether a section applies to name. The name is a path with forward slashes, relative to the folder of
// the .editorconfig file. A malformed section applies to nothing.
func matches(section, name string) bool {
	prefix := "^"
	if !strings.Contains(section, "/") || strings.HasPrefix(section, "**/") {
		prefix, section = "^(?:.*/)?", strings.TrimPrefix(section, "**/")
	}
	pattern, err := regexp.Compile(prefix + translate(strings.TrimPrefix(section, "/")) + "$")
	return err == nil && pattern.MatchString(name)
}

func translate(glob string) string {
	var out strings.Builder
	for depth := 0; glob != ""; {
		piece, size := regexp.QuoteMeta(glob[:1]), 1
		switch end := strings.IndexByte(glob, ']'); {
		case glob[0] == '\\' && len(glob) > 1:
			piece, size = regexp.QuoteMeta(glob[1:2]), 2
		case strings.HasPrefix(glob, "/**/"):
			piece, size = "/(?:.*/)?", len("/**/")
		case strings.HasPrefix(glob, "**"):
			piece, size = ".*", 2
		case glob[0] == '*':
			piece = "[^/]*"
		case glob[0] == '?':
			piece = "[^/]"
		case glob[0] == '[' && end > 1:
			piece, size = strings.Replace(glob[:end+1], "[!", "[^", 1), end+1
		case numberRange.MatchString(glob):
			piece, size = numbers(numberRange.FindStringSubmatch(glob))
		case glob[0] == '{' && strings.Contains(glob, "}"):
			piece, depth = "(?:", depth+1
		case glob[0] == ',' && depth > 0:
			piece, size = "|", len(glob)-len(strings.TrimLeft(glob[1:], " "))
		case glob[0] == '}' && depth > 0:
			piece, depth = ")", depth-1
		}
		out.WriteString(piece)
		glob = glob[size:]
	}
	return out.String()
}

func numbers(match []string) (pattern string, size int) {
	low, _ := strconv.Atoi(match[1])
	high, _ := strconv.Atoi(match[2])
	var all []string
	for n := low; n <= min(high, low+maxRange); n++ {
		all = append(all, strconv.Itoa(n))
	}
	return "(?:" + strings.Join(all, "|") + ")", len(match[0])
}
