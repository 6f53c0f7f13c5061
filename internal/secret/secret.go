// Package secret finds passwords, keys and tokens in headers, URLs, bodies, connection strings, arguments and environment
// variables. It knows a secret by its name, by its shape, or because it has seen the value elsewhere.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Masked stands in for a secret.
const Masked = "••••••"

// shortestKnown keeps a secret such as "1234" from masking every other number.
const shortestKnown = 6

// Veil masks secrets. The zero Veil is ready to use.
type Veil struct {
	// Lifted makes the veil mask nothing.
	Lifted bool

	known []string
}

// Knowing returns a veil that also masks these secrets wherever they appear, as in an answer that repeats them.
func (v Veil) Knowing(secrets []Value) Veil {
	v.known = slices.Clip(v.known)
	for _, s := range secrets {
		parts := []string{s.Text}
		if credentials := credentialsIn.FindStringSubmatch(s.Text); credentials != nil {
			parts = append(parts, credentials[1])
		}
		if plain, err := url.QueryUnescape(s.Text); err == nil && plain != s.Text {
			parts = append(parts, plain)
		}
		for _, part := range parts {
			if len(part) >= shortestKnown && part != Masked {
				v.known = append(v.known, part)
			}
		}
	}
	return v
}

// credentialsIn matches the value of an Authorization header, or of a cookie.
var credentialsIn = regexp.MustCompile(`^[\w.-]+[ =]([^\s;]+)`)

// Text masks the secrets within any text.
func (v Veil) Text(text string) string { return v.Named("", text) }

// Named masks the value of a header or an environment variable: the whole value if the name calls for that, and otherwise
// the secrets within it.
func (v Veil) Named(name, value string) string {
	if v.Lifted {
		return value
	}
	masked, _ := split(name, value, v.known)
	return masked
}

// Table masks headers or environment variables.
func (v Veil) Table(table map[string]string) map[string]string {
	if table == nil {
		return nil
	}
	masked := make(map[string]string, len(table))
	for name, value := range table {
		masked[name] = v.Named(name, value)
	}
	return masked
}

// Args masks the arguments of a program, in which an option's value may be the next argument.
func (v Veil) Args(args []string) []string {
	masked := slices.Clone(args)
	for i, arg := range args {
		name := ""
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "-") {
			name = args[i-1]
		}
		if option, value, assigns := strings.Cut(arg, "="); assigns && isSecretName(option) && !strings.ContainsAny(option, " /?;") {
			masked[i] = option + "=" + v.Named(option, value)
		} else {
			masked[i] = v.Named(name, arg)
		}
	}
	return masked
}

// Value is a secret that has been taken out of a text.
type Value struct {
	Text string `json:"text"`
	// Bare marks a JSON number, whose mask stands in quotes.
	Bare bool `json:"bare,omitempty"`
}

// Split masks a value as Named does, and also returns the secret of each mask in order. The name may be empty.
func Split(name, text string) (masked string, secrets []Value) { return split(name, text, nil) }

func split(name, text string, known []string) (masked string, secrets []Value) {
	// The variable PWD is the current folder.
	if name != "PWD" && isSecret(name, text) && worthHiding(text) {
		return Masked, []Value{{Text: text}}
	}
	var out strings.Builder
	done := 0
	for _, s := range find(text, known) {
		out.WriteString(text[done:s.start] + maskOf(s.bare))
		secrets, done = append(secrets, Value{text[s.start:s.end], s.bare}), s.end
	}
	return out.String() + text[done:], secrets
}

func maskOf(bare bool) string {
	if bare {
		return `"` + Masked + `"`
	}
	return Masked
}

// Join undoes Split. The masked text may have been edited, but it is returned as it is unless it still has one mask for
// each secret.
func Join(masked string, secrets []Value) string {
	if strings.Count(masked, Masked) != len(secrets) {
		return masked
	}
	var out strings.Builder
	for _, s := range secrets {
		before, after, _ := strings.Cut(masked, Masked)
		if s.Bare {
			before, after = strings.TrimSuffix(before, `"`), strings.TrimPrefix(after, `"`)
		}
		out.WriteString(before + s.Text)
		masked = after
	}
	return out.String() + masked
}
