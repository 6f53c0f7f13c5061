package tracer

import (
	"cmp"
	"strconv"

	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing"
)

// CollectVariable is the environment variable by which a service asks that its own OpenTelemetry export to Flightdeck.
const CollectVariable = "FLIGHTDECK_COLLECT_OTEL"

// offerCollector sets OpenTelemetry's variables, but only for a service that asks for it. A program may choose its
// endpoint in a settings file or in code, where Flightdeck cannot see the choice, and the variables would override it.
func offerCollector(c launchjson.Config, run Run) {
	const otlp = "OTEL_EXPORTER_OTLP_"
	setting := func(name string) string { return cmp.Or(variable(c, otlp+"TRACES_"+name), variable(c, otlp+name)) }
	asked, _ := strconv.ParseBool(variable(c, CollectVariable))
	if !asked || setting("ENDPOINT") != "" || setting("PROTOCOL") == "grpc" {
		return
	}
	for name, value := range map[string]string{
		otlp + "ENDPOINT":         tracing.Endpoint(run.Address, run.Token),
		otlp + "PROTOCOL":         "http/protobuf",
		"OTEL_BSP_SCHEDULE_DELAY": "200",
	} {
		c.DefaultEnv(name, cmp.Or(variable(c, name), value))
	}
}
