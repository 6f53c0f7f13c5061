package nuget

import (
	"cmp"
	"strings"

	"flightdeck/internal/text"
)

// keepForm returns the edited file with the old one's encoding and line ends, and with the old text of each tag in which
// only the spacing differs.
func keepForm(old, edited []byte) []byte {
	oldText, encoding, oldErr := text.Decode(old)
	newText, _, newErr := text.Decode(edited)
	if oldErr != nil || newErr != nil {
		return edited
	}
	end := cmp.Or(text.New(oldText).EOL(), "\n")
	oldLines, oldKeys := wholeTags(oldText)
	newLines, newKeys := wholeTags(newText)
	var kept []string
	next := 0
	for _, hunk := range text.DiffLines(oldKeys, newKeys) {
		kept = append(kept, oldLines[next:hunk.Old-1]...)
		for _, line := range text.SplitLines(strings.Join(newLines[hunk.New-1:][:hunk.NewCount], "")) {
			kept = append(kept, strings.TrimRight(line, "\r\n")+end)
		}
		next = hunk.Old - 1 + hunk.OldCount
	}
	data, err := encoding.Encode(text.New(strings.Join(append(kept, oldLines[next:]...), "")))
	if err != nil {
		return edited
	}
	return data
}

// wholeTags cuts a text into lines, and joins those over which a tag runs. A line's key is its text without spaces.
func wholeTags(content string) (lines, keys []string) {
	pending := ""
	all := text.SplitLines(content)
	for i, line := range all {
		pending += line
		if strings.LastIndex(pending, "<") <= strings.LastIndex(pending, ">") || i == len(all)-1 {
			lines, keys = append(lines, pending), append(keys, strings.Join(strings.Fields(pending), ""))
			pending = ""
		}
	}
	return lines, keys
}
