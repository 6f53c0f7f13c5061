package tracing

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// GRPC is the outcome of a gRPC call, which HTTP's status does not tell.
type GRPC struct {
	// Method is the service's full name, a slash, and the method's name. It is "" for a hop that is no gRPC call.
	Method string
	// Known says that the call's Status has been seen. It comes last, and a stream may last long.
	Known   bool
	Status  int
	Message string
}

var grpcStatuses = []string{
	"OK", "Cancelled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists", "PermissionDenied",
	"ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange", "Unimplemented", "Internal", "Unavailable", "DataLoss",
	"Unauthenticated",
}

// StatusName is the status as .NET's StatusCode names it.
func (g GRPC) StatusName() string {
	if g.Status < len(grpcStatuses) {
		return grpcStatuses[g.Status]
	}
	return strconv.Itoa(g.Status)
}

const grpcType = "application/grpc"

// readGRPC finds a call's status in the heads of its response, as each side has seen it, or at the end of a gRPC-Web body.
func (h *Hop) readGRPC(responses ...Message) {
	isGRPC := strings.Contains(h.Request.Head, grpcType) && strings.HasPrefix(h.Request.unmasked()["Content-Type"], grpcType)
	for _, response := range append(responses, webTrailers(h.Response)) {
		if h.GRPC.Known || !strings.Contains(strings.ToLower(response.Head), "grpc-status") {
			continue
		}
		headers := response.unmasked()
		written, _, _ := strings.Cut(headers["Grpc-Status"], ",")
		if status, err := strconv.Atoi(written); err == nil && status >= 0 {
			message, _ := url.PathUnescape(headers["Grpc-Message"])
			h.GRPC = GRPC{Known: true, Status: status, Message: cmp.Or(message, headers["Grpc-Message"])}
		}
	}
	if isGRPC || h.GRPC.Known {
		h.GRPC.Method = strings.TrimPrefix(bare(h.Path), "/")
	}
	if h.GRPC.Status != 0 {
		h.Error = strings.TrimSuffix(fmt.Sprintf("gRPC status %d (%s): %s", h.GRPC.Status, h.GRPC.StatusName(), h.GRPC.Message), ": ")
	}
}

// webTrailers gives the frame with which a gRPC-Web response ends. A frame starts with a byte of flags and its length.
func webTrailers(response Message) Message {
	const headerSize, trailersFlag = 5, 0x80
	if !strings.Contains(response.Head, grpcType+"-web") {
		return Message{}
	}
	for body := response.Body; len(body) >= headerSize; {
		end := min(headerSize+int64(binary.BigEndian.Uint32([]byte(body[1:headerSize]))), int64(len(body)))
		if body[0] == trailersFlag {
			return Message{Head: body[headerSize:end]}
		}
		body = body[end:]
	}
	return Message{}
}

// grpcHeaders gives an OpenTelemetry span's gRPC status as the headers that carried it. Newer conventions name the status.
func (o *otlpSpan) grpcHeaders(response map[string]string) {
	status := o.first("rpc.grpc.status_code", "grpc.status_code", "rpc.response.status_code")
	if i := slices.IndexFunc(grpcStatuses, func(name string) bool {
		return strings.EqualFold(name, strings.ReplaceAll(status, "_", ""))
	}); i >= 0 {
		status = strconv.Itoa(i)
	}
	if status != "" && cmp.Or(o.first("rpc.system", "rpc.system.name"), "grpc") == "grpc" {
		response["grpc-status"], response["grpc-message"] = status, url.PathEscape(capped(o.failure))
	}
}
