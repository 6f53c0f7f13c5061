package agent

import (
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit/host"
)

// schemaOf gives the schema that a tool's arguments are checked against.
func schemaOf(t host.Declared) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t.Arguments, nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", t.Tool, err))
	}
	if schema.Properties == nil { // some clients refuse an object without them
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for name, values := range t.Enums {
		for _, value := range values {
			schema.Properties[name].Enum = append(schema.Properties[name].Enum, value)
		}
	}
	return schema
}

// simplify takes out of a listed schema what some model APIs refuse: a list as a type, and the ban on other properties.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if i := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); i >= 0 {
		schema.Type, schema.Types = schema.Types[i], nil
	}
	if others := schema.AdditionalProperties; others != nil && others.Not != nil {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		simplify(property)
	}
	simplify(schema.Items)
	simplify(schema.AdditionalProperties)
}

// annotationsOf tells a client whether to ask the person before it calls a tool.
func annotationsOf(t host.Declared) *mcp.ToolAnnotations {
	if t.Access == host.Reads {
		return &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	}
	return &mcp.ToolAnnotations{
		DestructiveHint: new(t.Access != host.Adjusts), IdempotentHint: t.Idempotent,
		OpenWorldHint: new(t.Access == host.Changes),
	}
}
