package dap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
)

// Exception describes the exception that a thread has stopped at.
func (s *Session) Exception(ctx context.Context, thread int) (Exception, error) {
	stop, err := s.stopped()
	if err != nil {
		return Exception{}, err
	}
	if !s.Capabilities().SupportsExceptionInfoRequest {
		if stop.Reason != ReasonException || stop.Thread != thread {
			return Exception{}, unsupported("describe a thread's exception")
		}
		return Exception{ExceptionId: cmp.Or(stop.Text, "Exception"), Description: stop.Description, BreakMode: "always"}, nil
	}
	var body struct {
		Exception
		Details *looseDetails `json:"details"`
	}
	err = s.callForValues(ctx, "exceptionInfo", map[string]any{"threadId": thread}, &body)
	if body.Details != nil {
		body.Exception.Details = new(body.Details.strict())
	}
	return body.Exception, err
}

// looseDetails accepts a single inner exception as well as the list that the protocol specifies.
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
