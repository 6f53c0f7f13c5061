package tracing

import (
	"encoding/hex"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// field is one field of a protobuf message: a number, or bytes.
type field struct {
	tag    protowire.Number
	number uint64
	bytes  []byte
}

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		tag, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			return protowire.ParseError(n)
		}
		f := field{tag: tag}
		message = message[n:]
		switch kind {
		case protowire.VarintType:
			f.number, n = protowire.ConsumeVarint(message)
		case protowire.Fixed64Type:
			f.number, n = protowire.ConsumeFixed64(message)
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(message)
		default:
			n = protowire.ConsumeFieldValue(tag, kind, message)
		}
		if n < 0 {
			return protowire.ParseError(n)
		}
		if err := visit(f); err != nil {
			return err
		}
		message = message[n:]
	}
	return nil
}

// eachAt visits the messages that a path of field numbers leads to.
func eachAt(message []byte, path []protowire.Number, visit func([]byte) error) error {
	if len(path) == 0 {
		return visit(message)
	}
	return eachField(message, func(f field) error {
		if f.tag != path[0] {
			return nil
		}
		return eachAt(f.bytes, path[1:], visit)
	})
}

// decodeProtobuf reads an ExportTraceServiceRequest.
func decodeProtobuf(data []byte, add func(*Span)) error {
	const resourceSpans, scopeSpans, spans = 1, 2, 2
	return eachAt(data, []protowire.Number{resourceSpans, scopeSpans, spans}, func(message []byte) error {
		var o otlpSpan
		err := eachField(message, o.readField)
		if err == nil {
			add(o.span())
		}
		return err
	})
}

func (o *otlpSpan) readField(f field) error {
	const traceID, spanID, parentID, name, kind, start, end, attribute, status = 1, 2, 4, 5, 6, 7, 8, 9, 15
	id := func() string { return hex.EncodeToString(f.bytes[:min(len(f.bytes), 17)]) }
	switch f.tag {
	case traceID:
		o.trace = id()
	case spanID:
		o.id = id()
	case parentID:
		o.parent = id()
	case name:
		o.name = string(f.bytes)
	case kind:
		o.kind = int(f.number)
	case start:
		o.start = f.number
	case end:
		o.end = f.number
	case attribute:
		return o.readAttribute(f.bytes)
	case status:
		return eachField(f.bytes, o.readStatus)
	}
	return nil
}

func (o *otlpSpan) readStatus(f field) error {
	const message, code = 2, 3
	switch f.tag {
	case message:
		o.failure = string(f.bytes)
	case code:
		o.failed = f.number == otlpError
	}
	return nil
}

func (o *otlpSpan) readAttribute(pair []byte) error {
	const key, value = 1, 2
	const text, integer, array, element = 1, 3, 5, 1
	var name string
	var values []string
	scalar := func(f field) error {
		if f.tag == text && len(values) < maxAttributes {
			values = append(values, string(f.bytes))
		} else if f.tag == integer && len(values) < maxAttributes {
			values = append(values, strconv.FormatInt(int64(f.number), 10))
		}
		return nil
	}
	anyValue := func(f field) error {
		if f.tag == array {
			return eachAt(f.bytes, []protowire.Number{element}, func(item []byte) error { return eachField(item, scalar) })
		}
		return scalar(f)
	}
	err := eachField(pair, func(f field) error {
		switch f.tag {
		case key:
			name = string(f.bytes)
		case value:
			return eachField(f.bytes, anyValue)
		}
		return nil
	})
	o.set(name, strings.Join(values, ", "))
	return err
}

// checkProtobuf finds out whether a message that holds no spans is well formed.
func checkProtobuf(data []byte, _ func(*Span)) error {
	return eachField(data, func(field) error { return nil })
}
