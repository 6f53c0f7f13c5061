package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"flightdeck/internal/agent"
	"flightdeck/internal/agent/agenttest"
	"flightdeck/internal/rig"
)

var promise = flag.Bool("promise", false, "add what is new to testdata/promises; nothing is ever taken out")

// keepsPromises checks that each recorded line still holds, and that all that holds is recorded.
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

// schemaLines gives each type that an argument accepts, and for an object what it may leave out.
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

func TestPromisedGoNames(t *testing.T) {
	var lines []string
	root := os.DirFS(rig.Repo())
	rig.Must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"internal", "testdata", "node_modules", ".git"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), rig.Repo(name), nil, parser.SkipObjectResolution)
		if err == nil && file.Name.Name != "main" && ast.FileExports(file) {
			for _, line := range exported(file) {
				lines = append(lines, path.Dir(name)+" "+line)
			}
		}
		return err
	}))
	keepsPromises(t, "go", lines)
}

// exported describes the declarations of a file that has been trimmed to its exports.
func exported(file *ast.File) (lines []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			receiver := strings.TrimPrefix(strings.Join(typesOf(node.Recv), ""), "*")
			if receiver == "" || ast.IsExported(receiver) {
				name := strings.TrimPrefix(receiver+"."+node.Name.Name, ".")
				lines = append(lines, fmt.Sprintf("func %s %s %s", name, typesOf(node.Type.Params), typesOf(node.Type.Results)))
			}
			return false
		case *ast.ValueSpec:
			for _, name := range node.Names {
				lines = append(lines, "value "+name.Name)
			}
			return false
		case *ast.TypeSpec:
			lines = append(lines, typeLines(node)...)
			return false
		}
		return true
	})
	return lines
}

// typeLines lets a struct gain fields.
func typeLines(spec *ast.TypeSpec) []string {
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + types.ExprString(spec.Type)}
	}
	lines := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range fields.Fields.List {
		if len(field.Names) == 0 {
			lines = append(lines, fmt.Sprintf("type %s embeds %s", spec.Name, types.ExprString(field.Type)))
		}
		for _, name := range field.Names {
			lines = append(lines, fmt.Sprintf("field %s.%s %s", spec.Name, name, types.ExprString(field.Type)))
		}
	}
	return lines
}

func typesOf(fields *ast.FieldList) (names []string) {
	if fields != nil {
		for _, field := range fields.List {
			names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
		}
	}
	return names
}
