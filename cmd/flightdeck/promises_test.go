package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"flightdeck/internal/agent"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

var promise = flag.Bool("promise", false, "add what is new to testdata/promises; nothing is ever taken out")

// keepsPromises checks that each recorded promise still holds, and that everything the program offers now is recorded.
func keepsPromises(t *testing.T, name string, now []string) {
	file := "testdata/promises/" + name + ".txt"
	content, _ := os.ReadFile(file)
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("this would break programs that rely on: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, now))))
	if *promise {
		rig.Write(t, file, strings.Join(all, "\n")+"\n")
	} else if len(all) > len(promised) {
		added := slices.DeleteFunc(now, func(line string) bool { return slices.Contains(promised, line) })
		t.Errorf("these are new; if they can be kept for good, run with -promise:\n%s", strings.Join(added, "\n"))
	}
}

func TestPromisedCommandsAndFlags(t *testing.T) {
	var lines []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			lines = append(lines, fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
	keepsPromises(t, "commands", lines)
}

// schemaLines lists each type that an argument accepts. For an object, it also lists the fields that may be left out.
func schemaLines(name string, schema agenttest.Result) (lines []string) {
	for _, kind := range append(schema.List("type"), schema.At("type")) {
		if text, ok := kind.Value.(string); ok {
			lines = append(lines, name+" takes "+text)
		}
	}
	if required := schema.List("required"); schema.At("properties").Value != nil || schema.Text("type") == "object" {
		lines = append(lines, fmt.Sprintf("%s requires only %s", name, required))
	}
	properties, _ := schema.At("properties").Value.(map[string]any)
	for property, value := range properties {
		lines = append(lines, schemaLines(name+"."+property, agenttest.Result{Value: value})...)
	}
	if items := schema.At("items"); items.Value != nil {
		lines = append(lines, schemaLines(name+"[]", items)...)
	}
	return lines
}

func TestPromisedMCPSchemas(t *testing.T) {
	cockpitAgent, c := agenttest.Open(t, rig.Dir(t, nil))
	roslynAgent := agenttest.Join(t, agent.NewRoslynServer(c, version, slog.New(slog.DiscardHandler)))
	var lines []string
	for server, client := range map[string]*agenttest.Client{"mcp": cockpitAgent, "roslyn-mcp": roslynAgent} {
		for tool, err := range client.Tools(t.Context(), nil) {
			rig.Must(t, err)
			lines = append(lines, schemaLines(server+" "+tool.Name, agenttest.Result{Value: tool.InputSchema})...)
		}
	}
	for resource, err := range cockpitAgent.Resources(t.Context(), nil) {
		rig.Must(t, err)
		lines = append(lines, "mcp resource "+resource.URI)
	}
	for prompt, err := range cockpitAgent.Prompts(t.Context(), nil) {
		rig.Must(t, err)
		lines = append(lines, "mcp prompt "+prompt.Name)
	}
	keepsPromises(t, "mcp", lines)
}
