package profiles

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/proc"
)

// endpoint is an address in Kestrel's notation, whose host may be a wildcard.
type endpoint struct {
	scheme, host string
	port         int // 0 if the system is to choose, or it is not a TCP address
}

var endpointPattern = regexp.MustCompile(`(?i)^(https?)://(\[[^\]]*\]|[^:/]+)(?::(\d+))?(?:/|$)`)

func parseEndpoint(written string) endpoint {
	match := endpointPattern.FindStringSubmatch(written)
	if match == nil {
		return endpoint{}
	}
	at := endpoint{scheme: strings.ToLower(match[1]), host: strings.Trim(match[2], "[]")}
	at.port, _ = strconv.Atoi(cmp.Or(match[3], map[string]string{"http": "80", "https": "443"}[at.scheme]))
	return at
}

// addresses are the loopback addresses that a server at this endpoint occupies. A server that is bound to another
// interface has none.
func (e endpoint) addresses() []string {
	port := strconv.Itoa(e.port)
	switch ip, err := netip.ParseAddr(e.host); {
	case e.port == 0:
		return nil
	case err != nil, ip.IsUnspecified():
		return []string{net.JoinHostPort("127.0.0.1", port), net.JoinHostPort("::1", port)}
	case ip.IsLoopback():
		return []string{net.JoinHostPort(e.host, port)}
	}
	return nil
}

func (e endpoint) answers(ctx context.Context) bool {
	if e.port != 0 && e.addresses() == nil {
		holder, _ := proc.Listener(e.port)
		return holder != 0
	}
	dialer := net.Dialer{Timeout: listenPoll}
	return slices.ContainsFunc(e.addresses(), func(address string) bool {
		connection, err := dialer.DialContext(ctx, "tcp", address)
		if err == nil {
			_ = connection.Close()
		}
		return err == nil
	})
}
