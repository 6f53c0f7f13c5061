package hopsview

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/tracing"
	"flightdeck/ui"
)

func statusOf(hop tracing.Hop) (string, ui.Tone) {
	text := cmp.Or(strings.TrimPrefix(fmt.Sprint(hop.Status), "0"), "ok")
	switch {
	case hop.GRPC.Status != 0:
		return hop.GRPC.StatusName(), ui.Red
	case hop.GRPC.Known && !hop.Failed():
		return hop.GRPC.StatusName(), ui.Muted
	case hop.Status == 0 && hop.Error != "":
		return "failed", ui.Red
	case hop.Failed():
		return text, ui.Red
	case hop.Status >= http.StatusBadRequest:
		return text, ui.Amber
	}
	return text, ui.Muted
}

func formatDuration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func describeHop(hop tracing.Hop) string {
	text := fmt.Sprintf("%s to %s at %s: %s %s", hop.From, hop.To, hop.Start.Format(time.TimeOnly), hop.Method, hop.Path)
	if hop.Asked != "" {
		text += ", redirected from " + hop.Asked
	}
	return text
}

func describeRequest(request tracing.Request) string {
	text := describeHop(request.Hops[0])
	if i := slices.IndexFunc(request.Hops, tracing.Hop.Failed); i > 0 {
		text += fmt.Sprintf(". On the way, %s's call to %s failed", request.Hops[i].From, request.Hops[i].To)
	}
	return text
}

// describeRoutine says what the list leaves out.
func describeRoutine(routine tracing.Routine) string {
	var parts []string
	if routine.HealthChecks > 0 {
		parts = append(parts, fmt.Sprint(routine.HealthChecks, " health"))
	}
	if routine.Exports > 0 {
		parts = append(parts, fmt.Sprint(routine.Exports, " telemetry"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Not listed: " + strings.Join(parts, ", ")
}

// callOf says what a hop asks for. A gRPC method is named without its package.
func callOf(hop tracing.Hop) string {
	if method := hop.GRPC.Method; method != "" {
		return "gRPC " + method[strings.LastIndexByte(method, '.')+1:]
	}
	return hop.Method + " " + hop.Path
}
