package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// version is the newest version of the file that we can read.
const version = 1

// document holds the file's syntax tree and the hypotheses that were read from it, in the same order.
// Changes are made to the tree, so that comments and unknown fields survive them.
type document struct {
	path  string
	text  []byte
	root  hujson.Value
	nodes *hujson.Array
	list  []Hypothesis
}

func parse(path string, data []byte) (*document, error) {
	d := &document{path: path, text: store.DecodeText(data), list: []Hypothesis{}}
	if err := store.RefuseBinary(path, d.text); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(d.text)) == 0 {
		d.text = fmt.Appendf(nil, `{"version": %d, "hypotheses": []}`, version)
	}
	root, err := keyed.ParseJSONSyntax(path, d.text)
	if err != nil {
		return nil, err
	}
	d.root = root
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
	d.nodes, ok = node.Value.(*hujson.Array)
	if !ok {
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
	h.ID = fmt.Sprint(id)
	if id == nil || h.ID == "" {
		return d.fault(node.StartOffset, "a hypothesis needs an id")
	}
	if d.index(h.ID) >= 0 {
		return d.fault(member(object, "id").StartOffset, "two hypotheses have the id %q", h.ID)
	}
	h.Status = Status(strings.ToLower(strings.TrimSpace(string(h.Status))))
	if err := h.Status.check(); err != nil {
		return d.fault(member(object, "status").StartOffset, "%v", err)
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
