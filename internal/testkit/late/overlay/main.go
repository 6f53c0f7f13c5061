// Overlay writes copies of Go files that call late.Maybe wherever timing may matter. It takes a folder for the copies,
// reads the files' paths from its input, and prints the JSON for the go command's -overlay flag.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// tellers are the functions through which a change reaches other goroutines, or a test that watches the disk.
var tellers = []string{"host.Emit", "dap.update", "roslyn.offer", "store.replace"}

func main() {
	replace := map[string]string{}
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		path := paths.Text()
		source, err := delayed(path)
		if err == nil && source != nil {
			replace[path] = filepath.Join(os.Args[1], fmt.Sprint(len(replace), ".go"))
			err = os.WriteFile(replace[path], source, 0o600)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"Replace": replace}); err != nil {
		log.Fatal(err)
	}
}

// delayed returns a file's source with the calls, or nil if it needs none. Each line keeps its number.
func delayed(path string) ([]byte, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	delays := insertions(file)
	if len(delays) == 0 {
		return nil, nil
	}
	imported := insertion{file.Name.End(), `; import _late "flightdeck/internal/testkit/late"`}
	for _, one := range slices.Backward(append([]insertion{imported}, delays...)) {
		source = slices.Insert(source, files.Position(one.at).Offset, []byte(one.statement)...)
	}
	return source, nil
}

// insertion is a statement, and the place that it goes to.
type insertion struct {
	at        token.Pos
	statement string
}

// insertions are the delays of a file, in order. A goroutine is delayed when it starts, when a select wakes it, and when it
// has told others of a change, which is the moment at which they can see half of a larger change.
func insertions(file *ast.File) (found []insertion) {
	const call = "_late.Maybe();"
	begins := func(expressions ...ast.Expr) {
		for _, expression := range expressions {
			if function, ok := expression.(*ast.FuncLit); ok {
				found = append(found, insertion{function.Body.Lbrace + 1, call})
			}
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.GoStmt:
			begins(node.Call.Fun)
		case *ast.CallExpr:
			if callee, ok := node.Fun.(*ast.SelectorExpr); ok && (callee.Sel.Name == "Go" || callee.Sel.Name == "AfterFunc") {
				begins(node.Args...)
			}
		case *ast.CommClause:
			if node.Comm != nil {
				found = append(found, insertion{node.Colon + 1, call})
			}
		case *ast.FuncDecl:
			if slices.Contains(tellers, file.Name.Name+"."+node.Name.Name) {
				found = append(found, insertion{node.Body.Lbrace + 1, "defer " + call})
			}
		}
	}
	slices.SortFunc(found, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	return found
}
