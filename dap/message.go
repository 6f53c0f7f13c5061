package dap

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	protocol "github.com/google/go-dap"
)

// maxMessageBytes is far above the size of any real message. The reader of go-dap stops at 4 MB, and an adapter that
// does not page exceeds that with one large array.
const maxMessageBytes = 256 << 20

// message is the envelope of any message. Only the code that needs a body decodes it, so an event or a field that
// go-dap does not know never ends a session.
type message struct {
	Seq        sequence        `json:"seq"`
	Type       string          `json:"type"`
	Command    string          `json:"command,omitempty"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
	Event      string          `json:"event,omitempty"`
	RequestSeq sequence        `json:"request_seq,omitempty"`
	Success    *bool           `json:"success,omitempty"`
	Message    string          `json:"message,omitempty"`
	Body       json.RawMessage `json:"body,omitempty"`
}

// sequence is a message's number, which netcoredbg sends as a string.
type sequence int

func (s *sequence) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(bytes.Trim(data, `"`), (*int)(s))
}

func readMessage(r *bufio.Reader) (message, error) {
	length, err := readLength(r)
	if err != nil {
		return message{}, err
	}
	// The buffer grows with the bytes that arrive, and not with the length that the header claims.
	content := bytes.NewBuffer(make([]byte, 0, min(length, readBuffer)+bytes.MinRead))
	if _, err := io.CopyN(content, r, int64(length)); err != nil {
		return message{}, err
	}
	var m message
	if err := json.Unmarshal(content.Bytes(), &m); err != nil {
		return message{}, fmt.Errorf("it sent a message that is not DAP: %w", err)
	}
	return m, nil
}

// readLength reads a header and returns its Content-Length. It skips other fields, and any banner before the header.
func readLength(r *bufio.Reader) (int, error) {
	length := -1
	for {
		raw, err := r.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		line := strings.TrimSpace(string(raw))
		if line == "" && length >= 0 {
			return length, nil
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Content-Length") {
			length, err = strconv.Atoi(strings.TrimSpace(value))
			if err != nil || length < 0 || length > maxMessageBytes {
				return 0, fmt.Errorf("it sent the header %q", line)
			}
		}
	}
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// failure returns the error of a response, or nil if the request succeeded.
func (m message) failure() error {
	if m.Success != nil && *m.Success {
		return nil
	}
	text := m.Message
	var body protocol.ErrorResponseBody
	if err := json.Unmarshal(m.Body, &body); err == nil && body.Error != nil && body.Error.Format != "" {
		text = placeholder.ReplaceAllStringFunc(body.Error.Format, func(name string) string {
			if value, ok := body.Error.Variables[strings.Trim(name, "{}")]; ok {
				return value
			}
			return name
		})
	}
	if text == "" {
		text = "the debug adapter refused " + m.Command
	}
	return &Error{CodeRefused, text}
}
