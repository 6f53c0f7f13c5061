package librarysource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"
)

const (
	// answerTimeout gives up on a server that accepts a connection and then says nothing.
	answerTimeout = 20 * time.Second
	// downloadTimeout allows for the runtime's largest PDB on a slow line.
	downloadTimeout = 5 * time.Minute
	maxRedirects    = 10
)

// errNotFound means that a server has answered that it does not have a file.
var errNotFound = errors.New("does not have it")

// client has no cookie jar, and removes the user name and password from every address that it is redirected to.
var client = &http.Client{
	Timeout: downloadTimeout,
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: answerTimeout, TLSHandshakeTimeout: answerTimeout,
	},
	CheckRedirect: func(request *http.Request, earlier []*http.Request) error {
		request.URL.User = nil
		if len(earlier) >= maxRedirects {
			return errors.New("it redirects too often")
		}
		return nil
	},
}

// download gets a web address once the person allows it, and sends no credentials.
func (f Fetcher) download(ctx context.Context, address string, header http.Header, maxBytes int64) ([]byte, error) {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return nil, fmt.Errorf("%q is not a web address", address)
	}
	target.User = nil
	if err := f.Allow(ctx, target.Host); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be reached: %w", target.Host, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound, http.StatusGone:
		return nil, fmt.Errorf("%s %w", target.Host, errNotFound)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s answers %d, and Flightdeck sends no credentials", target.Host, response.StatusCode)
	default:
		return nil, fmt.Errorf("%s answers %d", target.Host, response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the download from %s broke off: %w", target.Host, err)
	}
	if int64(len(content)) > maxBytes {
		return nil, fmt.Errorf("%s sends more than %d MB", target.Host, maxBytes>>20)
	}
	return content, nil
}
