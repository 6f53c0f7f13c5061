package tracing

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Redirect sends a service's calls for a URL prefix to another service's host. The path stays as it is.
type Redirect struct {
	// From is the calling service. If it is empty, the redirect applies to every service except the one named by To.
	From  string `json:"from_service"`
	Match string `json:"match"`
	To    string `json:"to_service"`
}

// prefixes gives every spelling of a match that a tracer may see.
func prefixes(match string) ([]string, error) {
	match = strings.TrimSpace(match)
	wrong := fmt.Errorf("%q is not a URL prefix: write it as https://api.example.com or http://localhost:3001/stock", match)
	schemes := []string{""}
	if !strings.Contains(match, "://") {
		schemes = []string{"http://", "https://"}
	}
	var all []string
	for _, scheme := range schemes {
		u, err := url.Parse(scheme + match)
		if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || strings.ContainsAny(match, "\t\r\n*") {
			return nil, wrong
		}
		// The path is at least "/", so that a prefix with port 300 does not match port 3001.
		origin, path := u.Scheme+"://"+strings.ToLower(u.Host), u.RequestURI()
		if port := defaultPorts[u.Scheme]; u.Port() == "" || u.Port() == port {
			origin = strings.TrimSuffix(origin, ":"+port)
			all = append(all, origin+":"+port+path)
		}
		all = append(all, origin+path)
	}
	return all, nil
}

// Check says what is wrong with a redirect, if anything is.
func (r Redirect) Check() error {
	if r.From == r.To {
		return fmt.Errorf("%s cannot be redirected to itself", r.From)
	}
	_, err := prefixes(r.Match)
	return err
}

// Same reports whether two redirects catch the same calls.
func (r Redirect) Same(other Redirect) bool {
	a, _ := prefixes(r.Match)
	b, _ := prefixes(other.Match)
	return r.From == other.From && slices.Equal(a, b)
}

// Rules gives the text that a service's tracer reads before each call. Each line has a URL prefix, a tab, and the origin
// that replaces the URL's own. The tracer uses the first line that matches, so the longest prefixes come first.
func Rules(service string, redirects []Redirect, hostOf func(service string) string) string {
	type rule struct {
		Redirect
		prefix string
	}
	var rules []rule
	for _, r := range redirects {
		if (r.From == service || r.From == "") && r.To != service && hostOf(r.To) != "" {
			spellings, _ := prefixes(r.Match)
			for _, prefix := range spellings {
				rules = append(rules, rule{r, prefix})
			}
		}
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Or(len(b.prefix)-len(a.prefix), len(b.From)-len(a.From)) })
	var text strings.Builder
	for _, r := range rules {
		text.WriteString(r.prefix + "\t" + strings.TrimRight(hostOf(r.To), "/") + "\n")
	}
	return text.String()
}
