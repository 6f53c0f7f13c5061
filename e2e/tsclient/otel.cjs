// Starts the official OpenTelemetry SDK in a service, for --require. The OTEL_ variables say where and how it exports.
"use strict";
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { UndiciInstrumentation } = require("@opentelemetry/instrumentation-undici");
const { BatchSpanProcessor, NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");
const { OTLPTraceExporter } =
  process.env.OTEL_EXPORTER_OTLP_PROTOCOL === "http/json" ? require("@opentelemetry/exporter-trace-otlp-http") : require("@opentelemetry/exporter-trace-otlp-proto");

new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter(), { scheduledDelayMillis: 20 })] }).register();
new HttpInstrumentation();
new UndiciInstrumentation();

// It changes a module only as that is required, and the service imports this one.
require("node:http");
require("node:module").syncBuiltinESMExports();
