package system

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"flightdeck/internal/proc"
)

const (
	// knockEvery is how often a port is tried. It keeps the delay in noticing an open port well under a tenth of a second.
	knockEvery = 20 * time.Millisecond
	// knockTimeout is for a host on another machine, which may not answer at all.
	knockTimeout = time.Second
	// backtrackTimeout keeps a pattern that backtracks without end on some line from holding up the output.
	backtrackTimeout = 50 * time.Millisecond
)

// Pattern looks for readiness in a line. It also gives the match's first group, which
// in a serverReadyAction is the service's URL or port.
type Pattern func(line string) (captured string, matched bool)

// CompilePattern reads a regular expression, in Go's syntax or JavaScript's. An empty expression gives nil.
func CompilePattern(written string, anyCase bool) (Pattern, error) {
	if written == "" {
		return nil, nil
	}
	flags, options := "", regexp2.RegexOptions(regexp2.ECMAScript)
	if anyCase {
		flags, options = "(?i)", options|regexp2.IgnoreCase
	}
	linear, err := regexp.Compile(flags + written)
	if err == nil {
		return func(line string) (string, bool) {
			groups := linear.FindStringSubmatch(line)
			return append(groups, "", "")[1], groups != nil
		}, nil
	}
	backtracking, failure := regexp2.Compile(written, options)
	if failure != nil {
		return nil, problemf(CodeInvalid, "the ready pattern %s is no regular expression: %s", written,
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	backtracking.MatchTimeout = backtrackTimeout
	return func(line string) (string, bool) {
		match, _ := backtracking.FindStringMatch(line)
		if match == nil || match.GroupCount() < 2 {
			return "", match != nil
		}
		return match.GroupByNumber(1).String(), true
	}, nil
}

// Announced turns the text that a pattern has captured into a host, if that text names one on this machine.
func Announced(captured string) string {
	host := reachable(captured)
	if address, err := url.Parse(host); err != nil || Port(host) == 0 || !isLoopback(address.Hostname()) {
		return ""
	}
	return origin(host)
}

func origin(host string) string {
	address, _ := url.Parse(host)
	return address.Scheme + "://" + address.Host
}

func accepts(ctx context.Context, host string) bool {
	address, _ := url.Parse(host)
	targets := []string{address.Host}
	if address.Hostname() == "localhost" { // a server may listen on IPv4 or IPv6, whatever the hosts file says
		targets = []string{net.JoinHostPort("127.0.0.1", address.Port()), net.JoinHostPort("::1", address.Port())}
	}
	for _, target := range targets {
		if conn, err := (&net.Dialer{Timeout: knockTimeout}).DialContext(ctx, "tcp", target); err == nil {
			_ = conn.Close()
			return true
		}
	}
	return false
}

// AwaitPort reports whether the host's port accepted a connection before ctx ended.
func AwaitPort(ctx context.Context, host string) bool {
	tick := time.NewTicker(knockEvery)
	defer tick.Stop()
	for !accepts(ctx, host) {
		select {
		case <-ctx.Done():
			return false
		case <-tick.C:
		}
	}
	return true
}

// CheckPort fails if something on this machine listens on the host's port already.
func CheckPort(ctx context.Context, host string) error {
	port := Port(host)
	if address, _ := url.Parse(host); port == 0 || !isLoopback(address.Hostname()) || !accepts(ctx, host) {
		return nil
	}
	holder := "another program"
	if pid, name := proc.Listener(port); pid != 0 {
		holder = fmt.Sprintf("%s (process %d)", name, pid)
	}
	return PortInUse(port, holder)
}

// PortInUse gives the problem that another program is listening on the port.
func PortInUse(port int, holder string) error {
	return problemf(CodePortInUse, "port %d is in use by %s: stop that, or give the service another host", port, holder)
}
