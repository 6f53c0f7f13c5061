package hypotheses

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"flightdeck/internal/store"
)

const (
	version = 1
	// maxNesting is far beyond any real file, and keeps a wrong one from exhausting the stack.
	maxNesting = 200
)

// document is the file's syntax tree, which keeps whatever we do not know,
// beside the hypotheses read from it. The two lists run in step.
type document struct {
	path  string
	text  []byte
	root  hujson.Value
	nodes *hujson.Array
	list  []Hypothesis
}

var syntaxError = regexp.MustCompile(`^hujson: line (\d+), column \d+: (.*)`)

func parse(path string, data []byte) (*document, error) {
	d := &document{path: path, text: store.DecodeText(data), list: []Hypothesis{}}
	if len(bytes.TrimSpace(d.text)) == 0 {
		d.text = fmt.Appendf(nil, `{"version": %d, "hypotheses": []}`, version)
	}
	if at := tooDeep(d.text); at >= 0 {
		return nil, d.fault(at, "it nests deeper than %d levels", maxNesting)
	}
	var err error
	if d.root, err = hujson.Parse(append(bytes.Clone(d.text), '\n')); err != nil {
		problem := store.AsProblem(path, err)
		if found := syntaxError.FindStringSubmatch(err.Error()); found != nil {
			problem.Line, _ = strconv.Atoi(found[1])
			problem.Line, problem.Message = min(problem.Line, store.LineAt(d.text, len(d.text))), found[2]
		}
		return nil, problem
	}
	if err := d.readRoot(); err != nil {
		return nil, err
	}
	for i := range d.nodes.Elements {
		if err := d.readHypothesis(&d.nodes.Elements[i]); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// tooDeep is the offset at which brackets pass maxNesting, or -1.
func tooDeep(text []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"' || c == '\n':
			quoted = !quoted && c == '"'
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return i
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return -1
}

func (d *document) readRoot() error {
	root, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return d.fault(d.root.StartOffset, `it must be an object such as {"version": 1, "hypotheses": []}`)
	}
	if node := member(root, "version"); node != nil {
		var found int
		makeWhole(node)
		if decode(node, &found) != nil {
			return d.fault(node.StartOffset, "version must be a whole number")
		}
		if found > version {
			return store.NewerVersion(d.path, store.LineAt(d.text, node.StartOffset), found, version)
		}
	}
	if node := member(root, "hypotheses"); node == nil || node.Value.Kind() == 'n' {
		set(root, "hypotheses", []Hypothesis{})
	}
	node := member(root, "hypotheses")
	if d.nodes, ok = node.Value.(*hujson.Array); !ok {
		return d.fault(node.StartOffset, "hypotheses must be a list")
	}
	return nil
}

func (d *document) readHypothesis(node *hujson.Value) error {
	object, ok := node.Value.(*hujson.Object)
	if !ok {
		return d.fault(node.StartOffset, "a hypothesis must be an object")
	}
	h := Hypothesis{Status: Open, Probes: []Probe{}}
	for _, probe := range elements(member(object, "probes")) {
		if fields, ok := probe.Value.(*hujson.Object); ok {
			makeWhole(member(fields, "line"))
		}
	}
	var id any
	for name, into := range map[string]any{"id": &id, "text": &h.Text, "status": &h.Status, "probes": &h.Probes} {
		if field := member(object, name); field != nil && decode(field, into) != nil {
			return d.fault(field.StartOffset, "%s holds the wrong kind of value", name)
		}
	}
	if h.ID = fmt.Sprint(id); id == nil || h.ID == "" {
		return d.fault(node.StartOffset, "a hypothesis needs an id")
	}
	if d.index(h.ID) >= 0 {
		return d.fault(member(object, "id").StartOffset, "two hypotheses have the id %q", h.ID)
	}
	if h.Status = Status(strings.ToLower(strings.TrimSpace(string(h.Status)))); h.Status.check() != nil {
		return d.fault(member(object, "status").StartOffset, "%v", h.Status.check())
	}
	h.Probes = append([]Probe{}, h.Probes...)
	for i, probe := range h.Probes {
		if err := probe.check(); err != nil {
			return d.fault(elements(member(object, "probes"))[i].StartOffset, "%v", err)
		}
		h.Probes[i].File = strings.ReplaceAll(probe.File, `\`, "/")
	}
	d.list = append(d.list, h)
	return nil
}

func (d *document) index(id string) int {
	return slices.IndexFunc(d.list, func(h Hypothesis) bool { return h.ID == id })
}

func (d *document) fault(offset int, format string, args ...any) error {
	return &store.Problem{File: d.path, Line: store.LineAt(d.text, offset), Message: fmt.Sprintf(format, args...)}
}

// member finds a field whatever its letter case, as encoding/json does.
func member(object *hujson.Object, name string) *hujson.Value {
	for i := range slices.Backward(object.Members) {
		if key, ok := object.Members[i].Name.Value.(hujson.Literal); ok && strings.EqualFold(key.String(), name) {
			return &object.Members[i].Value
		}
	}
	return nil
}

// makeWhole rewrites 31.0 and "31", as scripts and people write them, to 31.
func makeWhole(node *hujson.Value) {
	if node == nil {
		return
	}
	if literal, ok := node.Value.(hujson.Literal); ok {
		if n, err := strconv.ParseFloat(literal.String(), 64); err == nil && n == float64(int32(n)) {
			node.Value = hujson.Int(int64(n))
		}
	}
}

func elements(node *hujson.Value) []hujson.Value {
	if node != nil {
		if array, ok := node.Value.(*hujson.Array); ok {
			return array.Elements
		}
	}
	return nil
}

func decode(node *hujson.Value, into any) error {
	standard := node.Clone()
	standard.Standardize()
	return json.Unmarshal(standard.Pack(), into)
}
