package tracing

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sync/semaphore"
)

var errNoRoom = errors.New("too many exports are being read")

// share is the part of the collector's memory budget that one export has reserved.
type share struct {
	of     *semaphore.Weighted
	held   int64
	buffer bytes.Buffer
}

func (s *share) reserve(size int64) error {
	if size > s.held {
		if !s.of.TryAcquire(size - s.held) {
			return errNoRoom
		}
		s.held = size
	}
	return nil
}

// Write reserves more memory as the export arrives. Most SDKs compress an export or send it in chunks, so its size is not
// known in advance.
func (s *share) Write(data []byte) (int, error) {
	if err := s.reserve(int64(s.buffer.Len() + len(data))); err != nil {
		return 0, err
	}
	return s.buffer.Write(data)
}

func (s *share) release() { s.of.Release(s.held) }

// read gives the body of an export, decompressed.
func read(r *http.Request, room *share) ([]byte, *refusal) {
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	if encoding != "" && encoding != "identity" && encoding != "gzip" {
		return nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip, or none"}
	}
	err := room.fill(r, encoding == "gzip")
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return room.buffer.Bytes(), nil
	case tooLarge:
		return nil, &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("an export may have %d MiB at most", maxMessage>>20)}
	case errors.Is(err, errNoRoom), errors.Is(err, os.ErrDeadlineExceeded): // this status makes the sender try again
		return nil, &refusal{http.StatusServiceUnavailable, err.Error()}
	}
	return nil, &refusal{http.StatusBadRequest, "the export cannot be read: " + err.Error()}
}

func (s *share) fill(r *http.Request, zipped bool) error {
	if r.ContentLength > maxMessage {
		return &http.MaxBytesError{Limit: maxMessage}
	}
	err := s.reserve(r.ContentLength)
	body := http.MaxBytesReader(nil, r.Body, maxMessage)
	if err == nil && zipped {
		body, err = gzip.NewReader(body)
	}
	if err == nil {
		s.buffer.Grow(int(s.held))
		_, err = io.Copy(s, http.MaxBytesReader(nil, body, maxMessage))
	}
	return err
}
