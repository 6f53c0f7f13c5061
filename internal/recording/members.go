package recording

import (
	"fmt"
	"slices"
	"strings"
)

// maxLineage is far more base types than any class has. It ends a circle in a damaged map.
const maxLineage = 64

// Variable is a value with its name. Expression evaluates to it, if there is such an expression.
type Variable struct {
	Name, Expression string
	Value            Value

	public bool
}

// sourceName gives the name that a field of the compiler's has in the source, as Total for <Total>k__BackingField.
func sourceName(field string) string {
	if end := strings.IndexByte(field, '>'); strings.HasPrefix(field, "<") && end > 1 {
		return field[1:end]
	}
	return field
}

func isClosure(s *shape) bool { return s != nil && strings.Contains(s.key, "<>c__DisplayClass") }

// lineage gives a type's key and those of its base types, up to the first that belongs to a library.
func (r *Recording) lineage(key string) []string {
	keys := []string{key}
	for t := r.types[key]; t != nil && len(keys) < maxLineage; t = r.types[t.Base] {
		keys = append(keys, t.Base)
	}
	return keys
}

// libraryNames has the properties that only give a field of a library's type.
var libraryNames = map[string]string{
	"System.Collections.Generic.KeyValuePair`2 key": "Key", "System.Collections.Generic.KeyValuePair`2 value": "Value",
	"System.Exception _innerException": "InnerException", "System.TimeSpan _ticks": "Ticks",
}

// plainExceptions give their field as their Message. Others may add to it.
var plainExceptions = []string{"System.Exception", "System.InvalidOperationException", "System.NotSupportedException",
	"System.ApplicationException", "System.FormatException", "System.TimeoutException", "System.NotImplementedException"}

// member is a member of an object, which is read only when it is needed.
type member struct {
	name, declared string
	public         bool
	// position is that of its field, or none for a property that runs code.
	position int
}

// membersOf lists the members of a type, with those of its base types first.
func (r *Recording) membersOf(s *shape) (members []member) {
	lineage := r.lineage(s.key)
	add := func(own []member) {
		members = append(slices.DeleteFunc(own, func(m member) bool {
			return slices.ContainsFunc(members, func(known member) bool { return known.name == m.name })
		}), members...)
	}
	for _, key := range lineage {
		var own []member
		if t := r.types[key]; t != nil {
			for _, m := range t.Members {
				position := slices.Index(s.fields, key+" "+m.Field)
				if position < 0 && m.Field != "" {
					position = s.field(m.Field)
				}
				own = append(own, member{m.Name, m.Type, m.Public, position})
			}
		}
		add(own)
	}
	var library []member
	for position, field := range s.fields {
		name, owner := fieldName(field), fieldOwner(field)
		switch {
		case r.types[owner] != nil || s.kind == kindEnum:
			continue
		case libraryNames[field] != "":
			name = libraryNames[field]
		case name == "_message" && slices.Contains(plainExceptions, lineage[len(lineage)-1]):
			name = "Message"
		case strings.HasPrefix(owner, "System.Tuple`"):
			name = strings.TrimPrefix(name, "m_")
		}
		library = append(library, member{name: sourceName(name), public: !strings.HasPrefix(name, "_"), position: position})
	}
	add(library)
	return members
}

func (p past) memberValue(v Value, m member) Value {
	value := Value{x: needsCode}
	if m.position != none {
		value = p.field(v, m.position)
	}
	value.declared = m.declared
	if value.home != nil && len(value.home.within) == 0 {
		value.home.name = m.name
	}
	return value
}

// member gives false if the value has no such member that the recording knows of.
func (p past) member(v Value, name string) (Value, bool) {
	switch x := v.x.(type) {
	case string:
		return Value{x: int32(len(utf16Of(x))), doubtful: v.doubtful}, name == "Length"
	case longString:
		return Value{x: int32(x.length), doubtful: v.doubtful}, name == "Length"
	}
	s := shapeOf(v.x)
	if s == nil {
		return v, false
	}
	for _, m := range p.membersOf(s) {
		if m.name == name {
			return p.memberValue(v, m), true
		}
	}
	if s.isCollection() && name == s.countName() {
		return p.count(v), true
	}
	return p.fieldNamed(v, name)
}

func (s *shape) countName() string {
	if s.kind == kindArray || s.kind == kindSpan {
		return "Length"
	}
	return "Count"
}

// Size gives the number of a value's items, and whether it has members.
func (f Frame) Size(v Value) (items int, hasMembers bool) {
	s := shapeOf(v.x)
	if s == nil || s.kind == kindEnum {
		return 0, false
	}
	if s.isCollection() {
		count, _ := f.past.count(v).x.(int32)
		items = int(count)
	}
	return items, len(f.past.membersOf(s)) > 0
}

// Members lists the members of a variable.
func (f Frame) Members(of Variable) (members []Variable) { return f.past.members(of) }

func (p past) members(of Variable) (members []Variable) {
	if s := shapeOf(of.Value.x); s != nil {
		for _, m := range p.membersOf(s) {
			members = append(members, Variable{m.name, of.then("." + m.name), p.memberValue(of.Value, m), m.public})
		}
	}
	return members
}

func (v Variable) then(suffix string) string {
	if v.Expression == "" {
		return ""
	}
	return v.Expression + suffix
}

// Items lists some items of a collection.
func (f Frame) Items(of Variable, start, count int) (items []Variable) {
	size, _ := f.Size(of.Value)
	p, s := f.past, shapeOf(of.Value.x)
	counted := size > 0 && p.count(of.Value).Known()
	for position := max(start, 0); position < size && len(items) < count; position++ {
		item := Variable{Name: fmt.Sprintf("[%d]", position), Value: p.item(of.Value, position)}
		item.Value.doubtful = item.Value.doubtful || !counted
		switch _, isEntry := item.Value.x.(structure); {
		case s.kind == kindDictionary && isEntry:
			key, _ := p.fieldNamed(item.Value, "key")
			item.Value, _ = p.fieldNamed(item.Value, "value")
			item.Name = "[" + p.text(Value{x: key.x}, style{limit: briefLength, brief: true}) + "]"
			if _, isText := key.x.(string); isText || isInteger(key.x) {
				item.Expression = of.then(item.Name)
			}
		case s.kind == "Set" && isEntry:
			item.Value, _ = p.fieldNamed(item.Value, "Value")
		case s.rank() > 1:
			item.Name = p.indexName(of.Value, position)
		case s.kind == kindArray || s.kind == kindList || s.kind == kindSpan:
			item.Expression = of.then(item.Name)
		}
		items = append(items, item)
	}
	return items
}

// dimensions gives the lengths of an array that has several.
func (p past) dimensions(o object) (lengths []int) {
	state := p.anyState(o).skip(len(o.shape.fields)).from(1)
	for dimension := range o.shape.rank() {
		lengths = append(lengths, int(state.skip(dimension).at(1)))
	}
	return lengths
}

func (p past) indexName(array Value, position int) string {
	o, _ := array.x.(object)
	var indexes []string
	for _, length := range slices.Backward(p.dimensions(object{o.id, shapeOf(array.x)})) {
		indexes, position = append([]string{fmt.Sprint(position % max(length, 1))}, indexes...), position/max(length, 1)
	}
	return "[" + strings.Join(indexes, ", ") + "]"
}

// index is the indexer of a string, an array, a list, a span or a dictionary.
func (p past) index(v Value, key any) (Value, error) {
	position, isPosition := asInt64(key)
	if text, isText := v.x.(string); isText && isPosition {
		if units := utf16Of(text); position >= 0 && position < int64(len(units)) {
			return Value{x: char(units[position])}, nil
		}
		return v, fmt.Errorf("the index %d is out of range", position)
	}
	s := shapeOf(v.x)
	if s == nil || !s.isCollection() {
		return v, errNeedsCode("this indexer")
	}
	count := p.count(v)
	size, counted := count.x.(int32)
	switch {
	case !counted:
		return count, nil
	case s.kind == kindDictionary:
		for position := range int(size) {
			entry := p.item(v, position)
			if found, _ := p.fieldNamed(entry, "key"); same(found.x, key) {
				value, _ := p.fieldNamed(entry, "value")
				return value, nil
			} else if entry.x == any(notRecorded) {
				break
			}
		}
		return Value{x: unknown("no recorded entry has this key")}, nil
	case !isPosition || s.rank() > 1 || s.kind != kindArray && s.kind != kindList && s.kind != kindSpan:
		return v, errNeedsCode("this indexer")
	case position < 0 || position >= int64(size):
		if count.doubtful {
			return Value{x: changing}, nil
		}
		return v, fmt.Errorf("the index %d is out of range", position)
	}
	return p.item(v, int(position)), nil
}
