package tracing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// maxJSONAttribute bounds what one attribute may grow to once decoded.
const maxJSONAttribute = 64 << 10

type jsonReader struct{ *json.Decoder }

// decodeJSON reads an ExportTraceServiceRequest in OTLP's JSON encoding.
func decodeJSON(data []byte, add func(*Span)) error {
	if len(data) == 0 { // an empty request is a success, as it is in protobuf
		return nil
	}
	r := jsonReader{json.NewDecoder(bytes.NewReader(data))}
	err := r.eachAt([]string{"resourceSpans", "scopeSpans", "spans"}, func() error {
		var o otlpSpan
		err := r.object(func(key string) error { return r.readMember(&o, key) })
		if err == nil {
			add(o.span())
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("byte %d: %w", r.InputOffset(), err)
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("byte %d: something follows the message", r.InputOffset())
	}
	return nil
}

func (r jsonReader) eachAt(path []string, visit func() error) error {
	if len(path) == 0 {
		return visit()
	}
	return r.object(func(key string) error {
		if key != path[0] {
			return r.Decode(new(ignored))
		}
		return r.within('[', func() error { return r.eachAt(path[1:], visit) })
	})
}

// within calls next until the current object or array ends. A null counts as an empty object or array.
func (r jsonReader) within(opening json.Delim, next func() error) error {
	token, err := r.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return fmt.Errorf("%v was expected", opening)
	}
	for r.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = r.Token()
	return err
}

func (r jsonReader) object(member func(key string) error) error {
	return r.within('{', func() error {
		token, err := r.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return member(key)
	})
}

func (r jsonReader) readMember(o *otlpSpan, key string) error {
	id := func(to *string) error {
		err := r.Decode(to)
		*to = strings.ToLower(*to)
		return err
	}
	switch key {
	case "traceId":
		return id(&o.trace)
	case "spanId":
		return id(&o.id)
	case "parentSpanId":
		return id(&o.parent)
	case "name":
		return r.Decode(&o.name)
	case "kind":
		return r.Decode(&o.kind)
	case "startTimeUnixNano":
		return r.Decode((*jsonTime)(&o.start))
	case "endTimeUnixNano":
		return r.Decode((*jsonTime)(&o.end))
	case "attributes":
		return r.within('[', func() error { return r.Decode(&jsonAttribute{o}) })
	case "status":
		var status struct {
			Code    int
			Message string
		}
		err := r.Decode(&status)
		o.failed, o.failure = status.Code == otlpError, status.Message
		return err
	}
	return r.Decode(new(ignored))
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// jsonTime is a timestamp, which JSON may hold as a number or as a string.
type jsonTime uint64

func (t *jsonTime) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	whole, err := strconv.ParseUint(text, 10, 64)
	if rounded, other := strconv.ParseFloat(text, 64); err != nil && other == nil && rounded >= 0 {
		whole = uint64(rounded)
	} else if err != nil && text != "null" {
		return errors.New("a time is not a number")
	}
	*t = jsonTime(whole)
	return nil
}

type jsonAttribute struct{ span *otlpSpan }

func (a *jsonAttribute) UnmarshalJSON(data []byte) error {
	type scalar struct {
		StringValue string
		IntValue    json.Number
	}
	var pair struct {
		Key   string
		Value struct {
			scalar
			ArrayValue struct{ Values []scalar }
		}
	}
	if len(data) > maxJSONAttribute {
		return nil
	}
	if err := json.Unmarshal(data, &pair); err != nil {
		return err
	}
	value := pair.Value.StringValue + string(pair.Value.IntValue)
	for _, item := range pair.Value.ArrayValue.Values {
		if value != "" {
			value += ", "
		}
		value += item.StringValue + string(item.IntValue)
		if len(value) > maxAttribute {
			break
		}
	}
	a.span.set(pair.Key, value)
	return nil
}
