package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// span is the place of a secret in a text.
type span struct {
	start, end int
	// bare marks a JSON number, whose mask needs quotes.
	bare bool
}

// byShape finds the secrets that need no name. Each is the last group of its pattern.
var byShape = []*regexp.Regexp{
	regexp.MustCompile(`(` + Masked + `)`),
	regexp.MustCompile(`://[^/\s:@"]*:([^/\s"]+)@`),
	regexp.MustCompile(`://(\w{16,})@`),
	regexp.MustCompile(`Bearer ([\w.~+/=-]*[\d._-][\w.~+/=-]*\w=*|\w{20,})`),
	regexp.MustCompile(`(eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*)`),
	regexp.MustCompile(`\b((?:[sr]k_(?:live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|AKIA)[\w-]{16,})`),
	regexp.MustCompile(`PRIVATE KEY-----((?s:.+?))(?:-----END|$)`),
}

// byName finds a name and its value, which are the pattern's two groups.
var byName = []*regexp.Regexp{
	regexp.MustCompile(`<([\w:.-]+)(?: [^<>]*)?>([^<]+)</`),                                           // XML
	regexp.MustCompile(`; name="([^"]+)"\r?\n(?:[^\r\n]+\r?\n)*\r?\n([^\r\n]+)`),                      // a multipart form
	regexp.MustCompile(`\\"([\w.:-]+)\\"\s*:\s*\\"((?:\\\\\\.|\\[^"]|[^"\\])+)`),                      // JSON within a JSON string
	regexp.MustCompile(`"(?i:name|key)"\s*:\s*"([^"]+)"\s*,\s*"(?i:value)"\s*:\s*"((?:\\.|[^"\\])+)`), // a list of pairs
	regexp.MustCompile(`(?:^|\s)--?([\w:.-]+) ([^\s-]\S*)`),                                           // a command line
	regexp.MustCompile(`(?i)%(?:3F|26)([\w.-]+)%3D((?:[^%&\s"]|%[^2]|%2[^6])+)`),                      // a URL within a query
	regexp.MustCompile(`(?m)^ *([\w.-]+): +([^\r\n]+)`),                                               // headers or YAML
}

// find gives the places of the secrets in any text, in order and without overlaps. The text may have been cut short.
func find(text string, known []string) []span {
	found := slices.Concat(inJSON(text), inAssignments(text))
	for _, pattern := range byShape {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{start: at[2], end: at[3]})
		}
	}
	for _, pattern := range byName {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if isSecret(text[at[2]:at[3]], text[at[4]:at[5]]) {
				found = append(found, span{start: at[4], end: at[5]})
			}
		}
	}
	for _, value := range known {
		for _, form := range []string{value, url.QueryEscape(value)} {
			found = append(found, occurrences(text, form)...)
		}
	}
	return merged(slices.DeleteFunc(found, func(s span) bool { return !worthHiding(text[s.start:s.end]) }))
}

func occurrences(text, value string) (found []span) {
	for from := 0; ; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			return found
		}
		from += at + len(value)
		found = append(found, span{start: from - len(value), end: from})
	}
}

// reference matches what only says where a secret is, such as ${env:TOKEN}.
var reference = regexp.MustCompile(`^(\$\{[^{}]+\}|\$\(\w+\)|%\w+%)$`)

func worthHiding(value string) bool {
	return strings.TrimSpace(value) != "" && !reference.MatchString(value) &&
		!slices.Contains([]string{"true", "false", "null"}, strings.ToLower(value))
}

func merged(found []span) (apart []span) {
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range found {
		if last := len(apart) - 1; last >= 0 && s.start < apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

var jsonToken = regexp.MustCompile(`"((?:\\.|[^"\\])*)(?:"(\s*:)?|\\?$)|[{}\[\],]|-?\d[\d.eE+-]*`)

// holderOfSecrets matches the name of a JSON object whose members are all secret, whatever they are called.
var holderOfSecrets = regexp.MustCompile(`(?i)(secrets|credentials|passwords|tokens|cookies|keys)$`)

// inJSON finds the values of secret members. It reads tokens and no grammar, so it also suits JSON that is cut short, or
// that lies inside other text.
func inJSON(text string) (found []span) {
	if !strings.Contains(text, `":`) && !strings.Contains(text, `" :`) {
		return nil
	}
	type container struct{ list, secret bool }
	open, name, verdicts := []container{{}}, "", map[string]bool{}
	isSecretName := func(name string) bool { // a list of records has the same few names many times
		verdict, seen := verdicts[name]
		if !seen {
			verdict = isSecretName(name)
			verdicts[name] = verdict
		}
		return verdict
	}
	for _, at := range jsonToken.FindAllStringSubmatchIndex(text, -1) {
		inner := open[len(open)-1]
		switch first := text[at[0]]; {
		case at[4] >= 0:
			name = text[at[2]:at[3]]
			continue
		case first == '[':
			open = append(open, container{true, inner.secret || isSecretName(name)})
		case first == '{':
			open = append(open, container{false, isSecretName(name) && holderOfSecrets.MatchString(name)})
		case first == ']' || first == '}':
			open = open[:max(1, len(open)-1)]
		case first == ',':
		case first == '"':
			if inner.secret && !aboutASecret.MatchString(" "+wordsOf(name)) || isSecretName(name) || looksRandom(name, text[at[2]:at[3]]) {
				found = append(found, span{start: at[2], end: at[3]})
			}
		case isSecretName(name):
			found = append(found, span{at[0], at[1], true})
		}
		name = ""
	}
	return found
}

var (
	assignment = regexp.MustCompile(`(\\u0026|[?&;,])?( *)([\w.%:\[\]-]+) ?= ?`)
	quoted     = regexp.MustCompile(`^(?:"((?:[^"\r\n,}\]]|"")(?:[^"\r\n]|"")*)"|'((?:[^'\r\n]|'')+)'|\\"([^"]+)\\"|\{([^}]+)\})`)
	// The ends of a value depend on the list that it is in.
	inQuery            = regexp.MustCompile(`^(?:\\[^u"nr]|\\u00(?:[^2]|2[^6])|[^&\s"<\\])*`)
	inConnectionString = regexp.MustCompile(`^(?:\\[^"]|[^;\r\n"\\])*`)
	inCommaList        = regexp.MustCompile(`^[^,\s"]*`)
)

// inAssignments finds name=value in queries, forms, connection strings and command lines.
func inAssignments(text string) (found []span) {
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		name, rest, separator := text[at[6]:at[7]], text[at[1]:], ""
		if at[2] >= 0 {
			separator = text[at[2]:at[3]]
		}
		if !isSecretName(name) && !strings.EqualFold(name, "key") && !strings.EqualFold(name, "code") {
			continue
		}
		value := valueOf(rest, separator)
		if strings.EqualFold(name, "key") || isSecret(name, rest[value.start:value.end]) {
			found = append(found, span{start: at[1] + value.start, end: at[1] + value.end})
		}
	}
	return found
}

// valueOf finds the value at the start of a text. separator is what came before the value's name.
func valueOf(text, separator string) span {
	inURL := separator == "?" || separator == "&" || separator == `\u0026`
	if at := quoted.FindStringSubmatchIndex(text); at != nil && !inURL && !reference.MatchString(text[:at[1]]) {
		group := 2 + slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 })
		return span{start: at[group], end: at[group+1]}
	}
	pattern, whole := inQuery, inConnectionString.FindString(text)
	switch {
	case inURL:
	case separator == ",":
		pattern = inCommaList
	case separator == ";" || strings.HasPrefix(text[len(whole):], ";"):
		pattern = inConnectionString
	}
	return span{end: len(pattern.FindString(text))}
}
