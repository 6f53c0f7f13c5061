package system

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"flightdeck/internal/secret"
)

// Secrets are what has been taken out of a request, by the name of the part that held them.
type Secrets map[string][]secret.Value

// The names of a request's parts. A header's is headerPart followed by its own name.
const (
	pathPart   = "path"
	bodyPart   = "body"
	headerPart = "header "
)

// rewrite replaces the text of each part of a request, in a fixed order.
func (r Request) rewrite(change func(part, text string) string) Request {
	r.Path, r.Headers = change(pathPart, r.Path), maps.Clone(r.Headers)
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		r.Headers[name] = change(headerPart+name, r.Headers[name])
	}
	r.Body = change(bodyPart, r.Body)
	return r
}

// Split gives the request with its secrets masked, and those secrets.
func (r Request) Split() (Request, Secrets) {
	secrets := Secrets{}
	return r.rewrite(func(part, text string) string {
		name, isHeader := strings.CutPrefix(part, headerPart)
		if !isHeader {
			name = ""
		}
		masked, found := secret.Split(name, text)
		if len(found) > 0 {
			secrets[part] = found
		}
		return masked
	}), secrets
}

// Join puts secrets back in place of the masks. A part keeps its masks if their number has changed.
func (r Request) Join(secrets Secrets) Request {
	return r.rewrite(func(part, text string) string { return secret.Join(text, secrets[part]) })
}

// Complete asks for the secret of each mask that is left. before is the text that leads up to the mask.
func (r Request) Complete(ask func(part, before string) (string, error)) (_ Request, err error) {
	return r.rewrite(func(part, text string) string {
		pieces := strings.Split(text, secret.Masked)
		var answers []secret.Value
		for i := 0; i < len(pieces)-1 && err == nil; i++ {
			var answer string
			answer, err = ask(part, pieces[i])
			answers = append(answers, secret.Value{Text: escapeFor(part, text, answer)})
		}
		return secret.Join(text, answers)
	}), err
}

// escapeFor writes a typed secret as the text around it needs it.
func escapeFor(part, text, answer string) string {
	switch {
	case part == bodyPart && json.Valid([]byte(text)):
		quoted, _ := json.Marshal(answer)
		return string(quoted[1 : len(quoted)-1])
	case part == pathPart, part == bodyPart && strings.Contains(text, "="+secret.Masked) && !strings.ContainsAny(text, " ;\n"):
		return url.QueryEscape(answer)
	}
	return answer
}

// Veil gives a veil that also knows the request's secrets, which its answer may repeat.
func (r Request) Veil(veil secret.Veil) secret.Veil {
	_, secrets := r.Split()
	return veil.Knowing(slices.Concat(slices.Collect(maps.Values(secrets))...))
}

// Shown gives the exchange with the secrets of its URL and its answer masked.
func (x Exchange) Shown(veil secret.Veil) Exchange {
	if x.Masked || veil.Lifted {
		return x
	}
	veil = x.Sent.Veil(veil)
	x.URL, x.Headers, x.Body, x.Err = veil.Text(x.URL), veil.Table(x.Headers), veil.Text(x.Body), veil.Text(x.Err)
	x.Masked = true
	return x
}
