package tracing

import (
	"encoding/json"
	"net/http"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	whyRejected    = "a span lacks valid ids, or its export or its trace has too many"
	badRequestType = "type.googleapis.com/google.rpc.BadRequest"
)

// refusal is an export's failure, with its HTTP status.
type refusal struct {
	status int
	text   string
}

// answer writes an ExportTraceServiceResponse, or for a refusal a google.rpc.Status, in the export's own encoding.
func answer(w http.ResponseWriter, media string, rejected int, refused *refusal) {
	encode := jsonAnswer
	if media != jsonType {
		media, encode = protobufType, protobufAnswer
	}
	w.Header().Set("Content-Type", media)
	if refused != nil {
		w.Header().Set("Connection", "close") // so that the rest of the body is never read
		switch refused.status {
		case http.StatusServiceUnavailable:
			w.Header().Set("Retry-After", "1")
		case http.StatusMethodNotAllowed:
			w.Header().Set("Allow", http.MethodPost)
		case http.StatusUnauthorized:
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(refused.status)
	}
	_, _ = w.Write(encode(rejected, refused))
}

func jsonAnswer(rejected int, refused *refusal) []byte {
	type object = map[string]any
	message := object{}
	if refused != nil {
		message["message"] = refused.text
		if refused.status == http.StatusBadRequest {
			message["details"] = []object{{"@type": badRequestType, "fieldViolations": []object{{"description": refused.text}}}}
		}
	} else if rejected > 0 {
		message["partialSuccess"] = object{"rejectedSpans": strconv.Itoa(rejected), "errorMessage": whyRejected}
	}
	text, _ := json.Marshal(message)
	return text
}

func protobufAnswer(rejected int, refused *refusal) (message []byte) {
	if refused != nil {
		const text, details, anyType, anyValue, violations, description = 2, 3, 1, 2, 1, 2
		message = fieldOf(text, refused.text)
		if refused.status == http.StatusBadRequest {
			detail := append(fieldOf(anyType, badRequestType),
				fieldOf(anyValue, fieldOf(violations, fieldOf(description, refused.text)))...)
			message = append(message, fieldOf(details, detail)...)
		}
	} else if rejected > 0 {
		const partialSuccess, rejectedSpans, errorMessage = 1, 1, 2
		count := protowire.AppendVarint(protowire.AppendTag(nil, rejectedSpans, protowire.VarintType), uint64(rejected))
		message = fieldOf(partialSuccess, append(count, fieldOf(errorMessage, whyRejected)...))
	}
	return message
}

// fieldOf encodes a field that is a text or a message.
func fieldOf[T string | []byte](tag protowire.Number, content T) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, tag, protowire.BytesType), []byte(content))
}
