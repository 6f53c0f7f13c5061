package dap

import (
	"bytes"
	"context"
	"encoding/json"

	protocol "github.com/google/go-dap"
)

// Exception describes the exception that a thread has stopped at.
func (s *Session) Exception(ctx context.Context, thread int) (Exception, error) {
	if _, err := s.stopped(); err != nil {
		return Exception{}, err
	}
	var body struct {
		Exception
		Details *looseDetails `json:"details"`
	}
	err := s.Call(ctx, "exceptionInfo", protocol.ExceptionInfoArguments{ThreadId: thread}, &body)
	if body.Details != nil {
		body.Exception.Details = new(body.Details.strict())
	}
	return body.Exception, err
}

// looseDetails takes one inner exception as well as the protocol's list of them.
type looseDetails struct {
	ExceptionDetails
	Inner json.RawMessage `json:"innerException"`
}

func (d looseDetails) strict() ExceptionDetails {
	list := d.Inner
	if bytes.HasPrefix(list, []byte("{")) {
		list = []byte("[" + string(list) + "]")
	}
	var inner []looseDetails
	_ = json.Unmarshal(list, &inner)
	for _, exception := range inner {
		d.InnerException = append(d.InnerException, exception.strict())
	}
	return d.ExceptionDetails
}
