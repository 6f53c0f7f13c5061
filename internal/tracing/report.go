package tracing

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Our own tracers report in a format that costs a service next to nothing to
// write. Each span is one line of words, and then nine texts with nothing between:
//
//	kind trace id parent status start duration request-size response-size length…
//
// A missing parent is "-", times are in microseconds, and the lengths, in bytes, are those of
// method, URL, asked URL, error, request head, response head, request body, response body and calls.
//
// The kind 'o' is a span of the program's own OpenTelemetry. Its status is OTLP's number for its kind, its URL is its
// name, and its request head has a line "key: value" for each attribute.
const (
	reportIDs     = 4
	reportNumbers = 5
	reportTexts   = 9
	maxReportLine = 512

	ownSpan Kind = 'o'
)

// textLimits bound each of the nine texts.
var textLimits = [reportTexts]int{64, 8 << 10, 8 << 10, 2 << 10, 32 << 10, 32 << 10, MaxBody, MaxBody, 1 << 20}

func decodeReport(data []byte, add func(*Span)) error {
	for n := 1; len(data) > 0; n++ {
		span, rest, err := decodeReported(data)
		if err != nil {
			return fmt.Errorf("span %d: %w", n, err)
		}
		add(span)
		data = rest
	}
	return nil
}

func decodeReported(data []byte) (*Span, []byte, error) {
	end := bytes.IndexByte(data[:min(len(data), maxReportLine)], '\n')
	if end < 0 {
		return nil, nil, errors.New("its first line does not end")
	}
	words := strings.Split(string(data[:end]), " ")
	data = data[end+1:]
	if len(words) != reportIDs+reportNumbers+reportTexts || len(words[0]) != 1 {
		return nil, nil, errors.New("its first line is not a span's")
	}
	span := &Span{Kind: Kind(words[0][0]), Trace: words[1], ID: words[2]}
	if !slices.Contains([]Kind{Server, Client, Ending, ownSpan}, span.Kind) || !isID(span.Trace, 16) || !isID(span.ID, 8) {
		return nil, nil, errors.New("its kind or its ids are wrong")
	}
	if isID(words[3], 8) {
		span.Parent = words[3]
	}
	var numbers [reportNumbers + reportTexts]int64
	for i, word := range words[reportIDs:] {
		var err error
		numbers[i], err = strconv.ParseInt(word, 10, 64)
		if err != nil || numbers[i] < 0 {
			return nil, nil, fmt.Errorf("%q is not a count", word)
		}
	}
	span.Status, span.Start, span.Duration = int(numbers[0]), time.UnixMicro(numbers[1]), time.Duration(numbers[2])*time.Microsecond
	span.Request.Size, span.Response.Size = numbers[3], numbers[4]
	for i, text := range [reportTexts]*string{
		&span.Method, &span.URL, &span.Asked, &span.Error, &span.Request.Head, &span.Response.Head, &span.Request.Body,
		&span.Response.Body, &span.Calls,
	} {
		length := numbers[reportNumbers+i]
		if length > int64(len(data)) {
			return nil, nil, errors.New("it ends early")
		}
		*text, data = string(data[:min(int(length), textLimits[i])]), data[length:]
	}
	if span.Kind == ownSpan {
		return asOpenTelemetry(span), data, nil
	}
	span.Request, span.Response = span.Request.unframed(), span.Response.unframed()
	return span, data, nil
}

// asOpenTelemetry gives the span that an export of the same data would have given.
func asOpenTelemetry(reported *Span) *Span {
	own := otlpSpan{
		trace: reported.Trace, id: reported.ID, parent: reported.Parent, name: reported.URL, kind: reported.Status,
		start: uint64(reported.Start.UnixNano()), end: uint64(reported.end().UnixNano()),
		failed: reported.Error != "", failure: reported.Error,
	}
	for line := range strings.Lines(reported.Request.Head) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		own.set(key, value)
	}
	return own.span()
}
