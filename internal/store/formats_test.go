package store_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

const samples = "testdata/formats/*/"

// inspectProduct visits the product's Go source, with the name of the function that each node is in.
func inspectProduct(t *testing.T, visit func(function string, node ast.Node)) {
	rig.Must(t, filepath.WalkDir(rig.Repo(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"testdata", "node_modules", ".git", ".tools", "bench"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		function := ""
		ast.Inspect(file, func(node ast.Node) bool {
			if declaration, ok := node.(*ast.FuncDecl); ok {
				function = declaration.Name.Name
			}
			visit(function, node)
			return true
		})
		return err
	}))
}

var recordName = regexp.MustCompile(`"([^"]+\.json)"`)

// declaredRecords returns "NAME VERSION" for each store.Record that the product makes. If a record's name is a
// parameter of a function, the names are taken from the calls of that function.
func declaredRecords(t *testing.T) (records []string) {
	makers, calls := map[string]string{}, map[string][]*ast.CallExpr{}
	inspectProduct(t, func(function string, node ast.Node) {
		switch node := node.(type) {
		case *ast.CallExpr:
			callee, _, _ := strings.Cut(types.ExprString(node.Fun), "[")
			callee = callee[strings.LastIndex(callee, ".")+1:]
			calls[callee] = append(calls[callee], node)
		case *ast.CompositeLit:
			if node.Type == nil || !strings.HasPrefix(types.ExprString(node.Type), "store.Record[") {
				return
			}
			fields := map[string]string{}
			for _, element := range node.Elts {
				field := element.(*ast.KeyValueExpr)
				fields[types.ExprString(field.Key)] = types.ExprString(field.Value)
			}
			if name := recordName.FindStringSubmatch(fields["Path"]); name != nil {
				records = append(records, name[1]+" "+fields["Version"])
			} else {
				makers[function] = fields["Version"]
			}
		}
	})
	for maker, version := range makers {
		for _, call := range calls[maker] {
			name := recordName.FindStringSubmatch(types.ExprString(call))
			if name == nil {
				t.Fatalf("%s makes a record without naming its file", types.ExprString(call))
			}
			records = append(records, name[1]+" "+version)
		}
	}
	return records
}

func TestEveryRecordHasASampleAndIsDocumented(t *testing.T) {
	var sampled []string
	files, _ := filepath.Glob(samples + "*/*.json")
	for _, file := range files {
		var header struct{ Version int }
		rig.Must(t, json.Unmarshal([]byte(rig.Read(t, file)), &header))
		sampled = append(sampled, fmt.Sprint(filepath.Base(file), " ", header.Version))
	}
	declared, manual := declaredRecords(t), rig.Read(t, rig.Repo("docs", "architecture.md"))
	for _, record := range declared {
		name, version, _ := strings.Cut(record, " ")
		if !slices.Contains(sampled, record) {
			t.Errorf("%s has no sample of version %s: add one under %s, and open it in internal/cockpit/formats_test.go",
				name, version, samples)
		}
		if !regexp.MustCompile("`" + name + "`.*\\| " + version + " \\|").MatchString(manual) {
			t.Errorf("docs/architecture.md does not list version %s of %s", version, name)
		}
	}
	for _, file := range files {
		if !slices.ContainsFunc(declared, func(record string) bool {
			return strings.HasPrefix(record, filepath.Base(file)+" ")
		}) {
			t.Errorf("nothing reads %s any more, so users would lose what it holds", file)
		}
	}
}

func TestEverySettingHasASample(t *testing.T) {
	var sampled string
	files, _ := filepath.Glob(samples + "config/settings.toml")
	for _, file := range files {
		text, err := store.ReadText(file)
		rig.Must(t, err)
		sampled += string(text)
	}
	keys, tag := 0, regexp.MustCompile("^`toml:\"(\\w+)")
	inspectProduct(t, func(_ string, node ast.Node) {
		if field, ok := node.(*ast.Field); ok && field.Tag != nil {
			if key := tag.FindStringSubmatch(field.Tag.Value); key != nil {
				keys++
				if !regexp.MustCompile(`(?m)^` + key[1] + ` =|[\[.]` + key[1] + `[\].]`).MatchString(sampled) {
					t.Errorf("the setting %s has no sample: add it to %sconfig/settings.toml, and check its value",
						key[1], samples)
				}
			}
		}
	})
	if keys == 0 {
		t.Fatal("no setting was found in the source")
	}
}
