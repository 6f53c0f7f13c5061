package profiles

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/proc"
)

// listenPoll is short enough that the page seems to open as the server starts.
const listenPoll = 100 * time.Millisecond

var hasScheme = regexp.MustCompile(`^[^/?#:]+:`)

// browserURL is the page to open on a server that listens at base.
func (p *Plan) browserURL(base string) (string, error) {
	if hasScheme.MatchString(p.launchURL) {
		page, err := url.Parse(p.launchURL)
		if err != nil || page.Host == "" || (page.Scheme != "http" && page.Scheme != "https") {
			return "", fmt.Errorf("launch_url %q is not opened: only http and https URLs are", p.launchURL)
		}
		return page.String(), nil
	}
	at := parseEndpoint(base)
	if ip, err := netip.ParseAddr(at.host); at.host == "*" || at.host == "+" || (err == nil && ip.IsUnspecified()) {
		at.host = "localhost"
	}
	page := at.scheme + "://" + net.JoinHostPort(at.host, strconv.Itoa(at.port))
	if p.launchURL != "" {
		page += "/" + strings.TrimLeft(p.launchURL, "/")
	}
	return page, nil
}

var announcement = regexp.MustCompile(`Now listening on: (https?://\S+)`)

// AwaitPage waits until the started program listens, and returns the page to open. It returns "" if the profile wants no
// page, or if ctx ends first. output, which may be nil, gives what the program has printed, which reveals a port that the
// program chose itself.
func (p *Plan) AwaitPage(ctx context.Context, output func() string) string {
	if _, err := p.browserURL(defaultURL); err != nil || !p.launchBrowser {
		return ""
	}
	if p.AppHost {
		return awaitLogin(ctx, output)
	}
	expected := p.URLs
	if len(expected) == 0 {
		expected = []string{defaultURL}
		if parseEndpoint(p.launchURL).host == "localhost" {
			expected = []string{p.launchURL}
		}
	}
	tick := time.NewTicker(listenPoll)
	defer tick.Stop()
	for ; ctx.Err() == nil; <-tick.C {
		var announced []string
		if output != nil {
			announced = announcement.FindStringSubmatch(output())
		}
		base := expected[0]
		switch {
		case parseEndpoint(base).answers(ctx):
		case announced != nil:
			base = announced[1]
		default:
			continue
		}
		page, _ := p.browserURL(base)
		return page
	}
	return ""
}

// login matches the line in which an app host gives its dashboard's page. A dashboard that asks for no login is only
// named as listening.
var (
	login            = regexp.MustCompile(`Login to the dashboard at (https?://\S+)\s`)
	startedDashboard = regexp.MustCompile(`(?:Now listening on:|- Dashboard:) +(https?://\S+)\s`)
)

// loginDelay is how long after the dashboard's address its login line may still come.
const loginDelay = 2 * time.Second

// awaitLogin waits for the page of an app host's dashboard. The bare address would only ask for the token.
func awaitLogin(ctx context.Context, output func() string) string {
	tick := time.NewTicker(listenPoll)
	defer tick.Stop()
	for polls := 0; ctx.Err() == nil && output != nil; <-tick.C {
		printed := output()
		if found := login.FindStringSubmatch(printed); found != nil {
			return found[1]
		}
		if found := startedDashboard.FindStringSubmatch(printed); found != nil {
			polls++
			if polls > int(loginDelay/listenPoll) {
				return found[1]
			}
		}
	}
	return ""
}

// OpensPage reports whether the profile asks for a page to be opened.
func (p *Plan) OpensPage() bool { return p.launchBrowser }

// OpenPage shows an http or https page in the browser that $BROWSER names, or else in the system's browser.
func OpenPage(page string) error {
	if !strings.HasPrefix(page, "http://") && !strings.HasPrefix(page, "https://") {
		return fmt.Errorf("%q is not opened: only http and https URLs are", page)
	}
	opener := []string{"xdg-open"}
	switch browser, err := exec.LookPath(os.Getenv("BROWSER")); {
	case err == nil:
		opener = []string{browser}
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows": // `start` would pass the URL through cmd's parsing
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	if err := proc.Detach(exec.Command(opener[0], append(opener[1:], page)...)); err != nil {
		return fmt.Errorf("open %s yourself, or name a browser in BROWSER: %w", page, err)
	}
	return nil
}
