package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"flightdeck/internal/store"
)

// File is the path of a debug-hypotheses.json. Each change is made to the file
// as it is at that moment, and keeps unknown fields, their order, and comments.
// A damaged or newer file gives a store.Problem and is left as it is.
type File string

// In names the file of the workspace at root.
func In(root string) File {
	return File(filepath.Join(root, store.SharedFolder, "debug-hypotheses.json"))
}

// Load reads the hypotheses. Without a file there are none.
func (f File) Load() ([]Hypothesis, error) {
	data, err := store.Read(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.AsProblem(string(f), err)
	}
	d, err := parse(string(f), data)
	if err != nil {
		return nil, err
	}
	return d.list, nil
}

// Add appends an open hypothesis, and returns its id.
func (f File) Add(text string, probes []Probe) (id string, err error) {
	if err := (Change{Text: &text, Probes: &probes}).check(); err != nil {
		return "", err
	}
	err = f.edit(func(d *document) error {
		id = d.freshID()
		d.nodes.Elements = append(d.nodes.Elements, encode(Hypothesis{id, text, Open, append([]Probe{}, probes...)}))
		return nil
	})
	return id, err
}

// Update changes a hypothesis. The function decide gets the hypothesis as it is in the file, and returns the change.
func (f File) Update(id string, decide func(Hypothesis) Change) error {
	return f.editOne(id, func(d *document, i int) error {
		change := decide(d.list[i])
		if err := change.check(); err != nil {
			return err
		}
		object, _ := d.nodes.Elements[i].Value.(*hujson.Object)
		if change.Text != nil {
			set(object, "text", *change.Text)
		}
		if change.Status != nil {
			set(object, "status", *change.Status)
		}
		if change.Probes != nil {
			setProbes(object, d.list[i].Probes, *change.Probes)
		}
		return nil
	})
}

// Remove deletes a hypothesis.
func (f File) Remove(id string) error {
	return f.editOne(id, func(d *document, i int) error {
		d.nodes.Elements = slices.Delete(d.nodes.Elements, i, i+1)
		return nil
	})
}

func (f File) editOne(id string, change func(d *document, index int) error) error {
	return f.edit(func(d *document) error {
		if i := d.index(id); i >= 0 {
			return change(d, i)
		}
		return &refusal{"hypothesis_not_found", fmt.Sprintf("there is no hypothesis %q: list the hypotheses to see their ids", id)}
	})
}

func (f File) edit(change func(*document) error) error {
	return store.Update(string(f), func(old []byte) ([]byte, error) {
		d, err := parse(string(f), old)
		if err != nil {
			return nil, err
		}
		if err := change(d); err != nil {
			return nil, err
		}
		text := d.format()
		if len(text) > store.MaxSize {
			return nil, &refusal{"invalid_argument", "that would make " + filepath.Base(string(f)) + " too large to read again"}
		}
		return text, nil
	})
}

func (d *document) format() []byte {
	var text bytes.Buffer
	if json.Indent(&text, d.root.Pack(), "", "  ") != nil { // it has comments
		d.root.Format()
		text.Write(d.root.Pack())
	}
	lines := bytes.ReplaceAll(append(bytes.TrimSpace(text.Bytes()), '\n'), []byte("\r\n"), []byte("\n"))
	if bytes.Contains(d.text, []byte("\r\n")) {
		return bytes.ReplaceAll(lines, []byte("\n"), []byte("\r\n"))
	}
	return lines
}

// freshID gives an unused id that is short enough to say aloud: h1, h2 and so on.
func (d *document) freshID() string {
	highest := 0
	for _, h := range d.list {
		if n, err := strconv.ParseInt(strings.TrimPrefix(h.ID, "h"), 10, 31); err == nil {
			highest = max(highest, int(n))
		}
	}
	for ; ; highest++ {
		if id := "h" + strconv.Itoa(highest+1); d.index(id) < 0 {
			return id
		}
	}
}

// setProbes replaces the list, and keeps the unknown fields of a probe that
// stays at its place or keeps its condition.
func setProbes(hypothesis *hujson.Object, old, probes []Probe) {
	old, nodes, array := slices.Clone(old), elements(member(hypothesis, "probes")), &hujson.Array{}
	for _, probe := range probes {
		i := slices.IndexFunc(old, func(o Probe) bool {
			return o.File == probe.File && (o.Line == probe.Line || o.Condition == probe.Condition)
		})
		if i < 0 {
			array.Elements = append(array.Elements, encode(probe))
			continue
		}
		object, _ := nodes[i].Value.(*hujson.Object)
		set(object, "line", probe.Line)
		if probe.Condition != old[i].Condition {
			set(object, "condition", probe.Condition)
		}
		if !slices.Equal(probe.Watch, old[i].Watch) {
			set(object, "watch", append([]string{}, probe.Watch...))
		}
		node := nodes[i]
		node.AfterExtra = nil // on the last element it would become a trailing comma
		array.Elements, old[i] = append(array.Elements, node), Probe{}
	}
	set(hypothesis, "probes", nil)
	member(hypothesis, "probes").Value = array
}

func set(object *hujson.Object, name string, value any) {
	if node := member(object, name); node != nil {
		node.Value = encode(value).Value
		return
	}
	object.Members = append(object.Members, hujson.ObjectMember{Name: encode(name), Value: encode(value)})
}

func encode(value any) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // conditions are full of < and >
	_ = encoder.Encode(value)
	node, _ := hujson.Parse(bytes.TrimSpace(text.Bytes()))
	return node
}
