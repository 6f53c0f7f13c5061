package tracer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// goProber puts a probe on the line that opens each function of a file. No line moves.
type goProber struct {
	files      *token.FileSet
	path       string
	suffix     string // keeps this file's declarations from clashing with those of the package's other files
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

// probeGo gives the source with probes added. It gives nil for a file that has no functions, or that has syntax errors,
// which the compiler will report.
func probeGo(path string, source []byte) []byte {
	hash := sha256.Sum256([]byte(filepath.Base(path)))
	p := goProber{files: token.NewFileSet(), path: path, suffix: fmt.Sprintf("%x", hash[:4])}
	file, err := parser.ParseFile(p.files, path, source, parser.SkipObjectResolution)
	// A function with one of these directives may run where calling another function is not allowed.
	if err != nil || bytes.Contains(source, []byte("//go:nosplit")) || bytes.Contains(source, []byte("//go:norace")) {
		return nil
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); !ok {
			p.visit(declaration, file.Name.Name)
		} else if function.Body != nil {
			p.probe(function.Pos(), function.Body, file.Name.Name+"."+receiverOf(function)+function.Name.Name)
		}
	}
	if len(p.insertions) == 0 {
		return nil
	}
	p.insert(file.Name.End(), `; import (_ "net/http"; _ "unsafe")`)
	slices.SortStableFunc(p.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var probed []byte
	copied := 0
	for _, at := range p.insertions {
		probed, copied = append(append(probed, source[copied:at.offset]...), at.text...), at.offset
	}
	const declarations = "\n\n//go:linkname _enter%[1]s runtime.flightdeckEnter\nfunc _enter%[1]s(string)\n" +
		"\n//go:linkname _spawn%[1]s runtime.flightdeckSpawn\nfunc _spawn%[1]s(bool)\n"
	return fmt.Appendf(append(probed, source[copied:]...), declarations, p.suffix)
}

func receiverOf(function *ast.FuncDecl) string {
	if function.Recv == nil || len(function.Recv.List) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
	return strings.Trim(name, "(*)") + "."
}

func (p *goProber) insert(at token.Pos, text string) {
	p.insertions = append(p.insertions, insertion{p.files.Position(at).Offset, text})
}

func (p *goProber) probe(start token.Pos, body *ast.BlockStmt, name string) {
	site := fmt.Sprintf("%s\t%s\t%d", name, p.path, p.files.PositionFor(start, false).Line)
	p.insert(body.Lbrace+1, fmt.Sprintf("_enter%s(%q);", p.suffix, site))
	p.visit(body, name)
}

func (p *goProber) visit(node ast.Node, outer string) {
	literals := 0
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			literals++
			p.probe(node.Pos(), node.Body, fmt.Sprintf("%s.func%d", outer, literals))
			return false
		case *ast.BlockStmt:
			p.markSpawns(node.List)
		case *ast.CaseClause:
			p.markSpawns(node.Body)
		case *ast.CommClause:
			p.markSpawns(node.Body)
		}
		return true
	})
}

// markSpawns puts a call of the tracer before and after each go statement, and each call such as WaitGroup.Go.
func (p *goProber) markSpawns(statements []ast.Stmt) {
	for _, statement := range statements {
		_, spawns := statement.(*ast.GoStmt)
		if expression, ok := statement.(*ast.ExprStmt); ok {
			call, ok := expression.X.(*ast.CallExpr)
			spawns = ok && strings.HasSuffix(types.ExprString(call.Fun), ".Go")
		}
		if !spawns {
			continue
		}
		p.insert(statement.Pos(), "_spawn"+p.suffix+"(true);")
		// The second call counts as part of the first line, so that a debugger makes no stop for it.
		start, end := p.files.Position(statement.Pos()), p.files.Position(statement.End())
		p.insert(statement.End(), fmt.Sprintf(";/*line :%d:1*/_spawn%s(false)/*line :%d:%d*/", start.Line, p.suffix, end.Line, max(end.Column, 1)))
	}
}
