//go:build linux

package coreclr_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// The program is the oracle. A seed gives types, frames of every kind, and a list of expressions for each frame. The
// program is run twice: alone, when it evaluates the expressions itself and prints their values, and under the debugger,
// which evaluates them in its place. Every value must be the same, and so must the state that the program sees afterwards.

// expressionsPerStop is how many expressions are evaluated before the program reports its state again.
const expressionsPerStop = 25

func TestSeededExpressionsAgreeWithTheProgram(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		t.Parallel()
		seeds, rounds, stops := 1, 1, 1
		if rig.Long() && sdk.Major() != 9 {
			seeds, rounds, stops = 10, 4, 2 // 20,000 expressions, in 10 kinds of frame
		}
		dir := t.TempDir()
		for _, library := range []string{"Before", "Library"} {
			csc(t, sdk, dir, library, "-target:library", rig.Repo("dap", "coreclr", "testdata", "Oracle", library+".cs"))
		}
		// One adapter serves every seed, since warming its compiler up costs as much as thousands of expressions.
		s := &session{
			fixture: fixture{root: dir, program: filepath.Join(dir, "Oracle.dll")}, client: connect(t, sdk),
			files: map[string]bool{},
		}
		s.do("initialize", object{"adapterID": "coreclr"})
		for seed := range seeds {
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				defer func(outer testing.TB) { s.t = outer }(s.t)
				s.t = t
				p := generate(t, uint64(sdk.Major()*1000+seed), sdk.Major(), rounds, stops)
				p.build(t, sdk, dir)
				p.debug(t, s)
			})
		}
	})
}

// question is an expression, or an assignment through one of the requests that make one.
type question struct {
	id                   int
	text                 string
	request, place, from string
	sampleResult         string
}

type oracleFrame struct {
	Kind    string
	Generic bool
	Body    string
}

// oracleStop is what happens at one breakpoint.
type oracleStop struct {
	frame     string
	questions []question
	places    []string
}

type oracle struct {
	*grammar
	Frames []oracleFrame
	stops  []oracleStop
	source string
	// values and states are what the program printed by itself, by the number of the question and of the stop.
	values, states map[int][]string
}

func generate(t *testing.T, seed uint64, major, rounds, stops int) *oracle {
	p := &oracle{grammar: newGrammar(seed, rig.Read(t, "testdata/Oracle/grammar.txt"))}
	kinds := []oracleFrame{{Kind: "accessor"}, {Kind: "local function"}}
	for _, kind := range []string{"plain", "async", "iterator", "lambda"} {
		kinds = append(kinds, oracleFrame{Kind: kind}, oracleFrame{Kind: kind, Generic: true})
	}
	// Many short methods are much cheaper to debug than a few long ones.
	p.Frames = slices.Repeat(kinds, rounds)
	for i := range p.Frames {
		frame := &p.Frames[i]
		has := []string{frame.Kind, map[bool]string{true: "generic", false: "simple"}[frame.Generic]}
		if major >= 10 {
			has = append(has, "14")
		}
		for stop := range stops {
			frame.Body += p.addStop(has, stop == 0 && i < len(kinds))
		}
	}
	var source strings.Builder
	rig.Must(t, template.Must(template.ParseFiles("testdata/Oracle/Frames.cs.tmpl")).Execute(&source, p))
	p.source = source.String()
	return p
}

// addStop plans one stop, and returns the code around it.
func (p *oracle) addStop(has []string, withSamples bool) string {
	stop := oracleStop{frame: strings.Join(has[:2], ", ")}
	places := p.usable(has, func(r rule) bool { return r.isPlace })
	for _, sample := range p.usable(has, func(r rule) bool { return withSamples && r.kind == "sample" }) {
		stop.questions = append(stop.questions, question{id: p.unique(), text: sample.text, sampleResult: sample.sampleResult})
	}
	for range expressionsPerStop {
		stop.questions = append(stop.questions, p.question(has, places))
	}
	for _, place := range places {
		// A character is reported as its number, since it may be one that cannot be printed.
		if !regexp.MustCompile(`^S\d`).MatchString(place.kind) {
			stop.places = append(stop.places, map[bool]string{true: "(int)"}[place.kind == "char"]+place.text)
		}
	}
	var code strings.Builder
	code.WriteString("if (Report.ByItself)\n{\n")
	for _, q := range stop.questions {
		fmt.Fprintf(&code, "try { Report.Value(%d, %s); } catch (Exception e) { Report.Failure(%d, e); }\n", q.id, q.text, q.id)
	}
	// A lambda has only the variables that it uses, and a primary constructor keeps only those parameters.
	code.WriteString("_ = new object[] { item, plain, letter, number, left, right, port.ToString() };\n")
	fmt.Fprintf(&code, "}\nReport.State(%d, %s); // @stop\n", len(p.stops), strings.Join(stop.places, ", "))
	p.stops = append(p.stops, stop)
	return code.String()
}

func (p *oracle) question(has []string, places []rule) question {
	q := question{id: p.unique()}
	depth := p.random.IntN(4)
	// One part that needs the compiler sends the whole expression there, which would leave the interpreter untested.
	if p.random.IntN(3) > 0 {
		has = append(slices.Clip(has), onlySimple)
	}
	if p.random.IntN(8) > 0 {
		q.text = p.expression(has,
			pick(p.grammar, "int", "int", "int", "bool", "bool", "string", "string", "result", "result", "int?", "Lights"), depth)
		return q
	}
	place := pick(p.grammar, places...)
	q.place, q.from = place.text, p.expression(has, bounded(place.kind), depth-1)
	q.text = q.place + " = " + q.from
	q.request = pick(p.grammar, "evaluate", "setExpression", "setVariable")
	if place.kind == "int" && q.request == "evaluate" {
		q.text = pick(p.grammar, q.text, q.place+" += "+q.from, q.place+"++")
	}
	return q
}

// csc compiles an assembly into a folder. It takes a fraction of the time of a build.
func csc(t *testing.T, sdk dotnet.SDK, dir, name string, arguments ...string) {
	t.Helper()
	references, err := filepath.Glob(filepath.Join(sdk.Root, "packs", "Microsoft.NETCore.App.Ref", "*", "ref", "*", "*.dll"))
	rig.Must(t, err)
	compiler := filepath.Join(sdk.Root, "sdk", sdk.Version, "Roslyn", "bincore", "csc.dll")
	arguments = append([]string{
		compiler, "-nologo", "-warn:0", "-unsafe", "-debug:portable", "-parallel-", "-out:" + name + ".dll",
	}, arguments...)
	for _, reference := range references {
		arguments = append(arguments, "-reference:"+reference)
	}
	runDotnet(t, sdk, dir, arguments...)
}

func runDotnet(t *testing.T, sdk dotnet.SDK, dir string, arguments ...string) string {
	t.Helper()
	var output bytes.Buffer
	cmd := sdk.Command(arguments...)
	// These runs are too short for recompiling the compiler's own hot methods to pay.
	cmd.Env = append(cmd.Env, "DOTNET_TieredPGO=0", "DOTNET_TC_CallCountThreshold=5000", "DOTNET_gcServer=0")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	if err := proc.Run(t.Context(), cmd); err != nil {
		t.Fatalf("dotnet %s: %v\n%.6000s", filepath.Base(arguments[0]), err, &output)
	}
	return output.String()
}

// build compiles the program, and runs it by itself for the right answers.
func (p *oracle) build(t *testing.T, sdk dotnet.SDK, dir string) {
	const usings = "global using System; global using System.Collections.Generic; global using System.Linq; " +
		"global using System.Threading.Tasks;"
	rig.Write(t, filepath.Join(dir, "Usings.cs"), usings)
	rig.Write(t, filepath.Join(dir, "Frames.cs"), p.source)
	if keep := os.Getenv("FLIGHTDECK_ORACLE_SOURCES"); keep != "" {
		rig.Write(t, filepath.Join(keep, t.Name()+".cs"), p.source)
	}
	rig.Write(t, filepath.Join(dir, "Oracle.runtimeconfig.json"), fmt.Sprintf(`{"runtimeOptions": {
		"framework": {"name": "Microsoft.NETCore.App", "version": "%d.0.0"},
		"configProperties": {"System.Globalization.Invariant": true}}}`, sdk.Major()))
	csc(t, sdk, dir, "Oracle", fmt.Sprint("-define:CSHARP_", min(sdk.Major()+4, 14)), "-reference:Library.dll",
		"-reference:Before=Before.dll",
		"Usings.cs", "Frames.cs", rig.Repo("dap", "coreclr", "testdata", "Oracle", "Support.cs"))
	output := runDotnet(t, sdk, dir, "Oracle.dll", "by itself")
	p.values, p.states = printed(output, "value"), printed(output, "state")
}

// printed reads the program's lines of one kind: the fields of each, by its number.
func printed(output, kind string) map[int][]string {
	lines := map[int][]string{}
	for line := range strings.Lines(output) {
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); fields[0] == kind && len(fields) > 2 {
			id, _ := strconv.Atoi(fields[1])
			lines[id] = fields[2:]
		}
	}
	return lines
}

func (p *oracle) debug(t *testing.T, s *session) {
	earlier := len(s.output("stdout"))
	if !s.configured {
		s.launch(object{"evaluationTimeout": patience.Milliseconds()})
	}
	var breakpoints []object
	for i, line := range strings.Split(p.source, "\n") {
		if strings.HasSuffix(line, "// @stop") {
			breakpoints = append(breakpoints, object{"line": i + 1})
		}
	}
	s.setIn(filepath.Join(s.root, "Frames.cs"), breakpoints...)
	asked := 0
	for i, stop := range p.stops {
		move := "continue"
		if i == 0 {
			move = "restart" // the first time of all, resume ends the configuration in its place
		}
		s.stops(s.resume(move, nil), "breakpoint", "")
		frame := s.top()
		for _, q := range stop.questions {
			if problem := p.check(s, frame, q); problem != "" {
				t.Errorf("%s: %s %s\n\t%s", stop.frame, cmp.Or(q.request, "evaluate"), q.text, problem)
			}
			asked++
		}
	}
	same(t, "exit code", s.finish(), 0)
	states := printed(s.output("stdout")[earlier:], "state")
	for i, stop := range p.stops {
		same(t, "the number of places reported", len(states[i]), len(stop.places))
		for place, got := range states[i] {
			if want := p.states[i][place]; got != want {
				t.Fatalf("%s: after stop %d the program sees %s = %s, want %s", stop.frame, i, stop.places[place], got, want)
			}
		}
	}
	t.Logf("%d expressions", asked)
}

var keywords = map[string]string{
	"SByte": "sbyte", "Int16": "short", "UInt16": "ushort", "Int32": "int", "UInt32": "uint", "Int64": "long", "UInt64": "ulong",
	"Single": "float", "Boolean": "bool", "Byte": "byte", "Char": "char", "Double": "double", "Decimal": "decimal",
	"String": "string",
}

// check asks the debugger one question, and says how the answer differs from the program's.
func (p *oracle) check(s *session, frame dap.StackFrame, q question) string {
	kind, want := p.values[q.id][0], p.values[q.id][1]
	if q.sampleResult != "" && want != q.sampleResult {
		return fmt.Sprintf("the program itself gives %s, not %s", want, q.sampleResult)
	}
	response := s.ask(frame, q)
	switch {
	case kind == "throws" && (response.Success || !strings.Contains(response.Message, want)):
		return fmt.Sprintf("got %s%s, want %s", response.Message, response.Body, want)
	case kind == "throws":
		return ""
	case !response.Success:
		return fmt.Sprintf("got %q, want %s", response.Message, want)
	case regexp.MustCompile(`^S\d`).MatchString(kind):
		// A struct was assigned. Its fields are among the places that the program reports.
		return ""
	}
	answer := decode[struct{ Result, Value, Type string }](s.t, response.Body)
	got, gotKind := answer.Result+answer.Value, strings.TrimRight(answer.Type, "?}")
	gotKind = gotKind[strings.LastIndexAny(gotKind, "{.")+1:]
	if gotKind == "char" {
		got, _, _ = strings.Cut(got, " ")
	}
	kind = cmp.Or(keywords[kind], kind)
	if got != want || gotKind != kind {
		return fmt.Sprintf("got %s of type %s, want %s of type %s", got, answer.Type, want, kind)
	}
	return ""
}

var pathStep = regexp.MustCompile(`\w+|\[.*?\]`)

// ask uses setVariable only for a place that the variables view has a row for.
func (s *session) ask(frame dap.StackFrame, q question) message {
	if q.request == "" || q.request == "evaluate" {
		return s.try("evaluate", object{"expression": q.text, "frameId": frame.Id, "context": "watch"})
	}
	var parent, row dap.Variable
	steps := pathStep.FindAllString(q.place, -1)
	if q.request == "setVariable" {
		row = s.scope(frame)
	}
	for i := 0; i < len(steps) && row.VariablesReference != 0; i++ {
		children := s.children(row)
		parent, row = row, dap.Variable{}
		if found := slices.IndexFunc(children, func(v dap.Variable) bool { return v.Name == steps[i] }); found >= 0 {
			row = children[found]
		}
	}
	if row.Name != steps[len(steps)-1] {
		return s.try("setExpression", object{"expression": q.place, "value": q.from, "frameId": frame.Id})
	}
	return s.try("setVariable", object{"variablesReference": parent.VariablesReference, "name": row.Name, "value": q.from})
}
