package recording

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// These are the debugger's own limits, so that a value reads the same in the past as in the present.
const (
	fullLength, briefLength = 4096, 60
	maxDepth, maxPreviewed  = 4, 4
)

type style struct {
	limit, depth    int
	noQuotes, brief bool
	// left counts down the values that one line may still read, since displays can mention each other.
	left *int
}

func (s style) nested() style {
	return style{limit: s.limit, depth: s.depth + 1, brief: s.brief, left: s.left}
}

// Text writes a value as the debugger does.
func (f Frame) Text(v Value) string { return f.past.text(v, style{limit: fullLength}) }

// TypeName gives the declared type of a value, followed by the actual one where they differ.
func (v Value) TypeName() string {
	actual := ""
	switch x := v.x.(type) {
	case nil, unknown, address:
	case object, structure:
		actual = shapeOf(x).name
	case longString:
		actual = "string"
	default:
		actual = scalarNames[strings.TrimPrefix(fmt.Sprintf("%T", x), "recording.")]
	}
	if _, isStruct := v.x.(structure); actual == "" || actual == v.declared || strings.HasSuffix(v.declared, "?") {
		return v.declared
	} else if v.declared == "" || isStruct {
		return actual
	}
	return v.declared + " {" + actual + "}"
}

var scalarNames = map[string]string{
	"bool": "bool", "char": "char", "int8": "sbyte", "uint8": "byte", "int16": "short", "uint16": "ushort", "int32": "int",
	"uint32": "uint", "int64": "long", "uint64": "ulong", "float32": "float", "float64": "double", "decimal": "decimal", "string": "string",
}

func (p past) text(v Value, s style) string {
	if s.left == nil {
		s.left = new(1000)
	}
	*s.left--
	if why, isUnknown := v.x.(unknown); isUnknown && s.depth == 0 {
		return "unknown (" + string(why) + ")"
	} else if !v.Known() && s.depth > 0 {
		return "unknown"
	} else if v.doubtful {
		return "unknown (last seen: " + p.text(Value{x: v.x}, s) + ")"
	}
	switch x := v.x.(type) {
	case nil:
		return "null"
	case string:
		return quoteCut(x, s)
	case longString:
		return strings.TrimSuffix(quoteCut(x.start, s), "...") + "..."
	case char:
		if s.noQuotes {
			return string(rune(x))
		}
		return fmt.Sprintf("%d %s", x, quote([]uint16{uint16(x)}, '\''))
	case address:
		return fmt.Sprintf("0x%016x", uint64(x))
	case float32:
		return formatFloat(float64(x), 32)
	case float64:
		return formatFloat(x, 64)
	case decimal:
		return x.String()
	case enumMember:
		return x.shape.enumText(x.bits)
	case object, structure:
		text := p.composite(v, shapeOf(x), s)
		if runes := []rune(text); len(runes) > s.limit {
			return string(runes[:s.limit]) + "..."
		}
		return cmp.Or(text, "{"+cmp.Or(shapeOf(x).label, shapeOf(x).name)+"}")
	}
	return fmt.Sprint(v.x)
}

// composite gives "" for a value that has only its type to show.
func (p past) composite(v Value, of *shape, s style) string {
	field := func(name string) Value {
		value, _ := p.fieldNamed(v, name)
		return value
	}
	switch {
	case of.kind == kindEnum:
		return of.enumText(field("value__").x)
	case of.kind == kindArray:
		return p.arrayText(v, of)
	case s.depth > maxDepth || *s.left < 0:
		return ""
	case strings.HasPrefix(of.key, "System.ValueTuple`"):
		var parts []string
		for position := range of.fields {
			parts = append(parts, p.text(p.field(v, position), s.nested()))
		}
		if last := len(parts) - 1; last == 7 {
			parts[last] = strings.TrimSuffix(strings.TrimPrefix(parts[last], "("), ")")
		}
		return "(" + strings.Join(parts, ", ") + ")"
	case of.key == "System.Collections.Generic.KeyValuePair`2":
		return "{[" + p.text(field("key"), s.nested()) + ", " + p.text(field("value"), s.nested()) + "]}"
	case of.kind == kindSpan && strings.HasSuffix(of.name, "<char>"):
		return p.spanText(v, s)
	}
	if text := mirrored(of, field); text != "" {
		return "{" + text + "}"
	}
	for _, key := range p.lineage(of.key) {
		if t := p.types[key]; t != nil && t.Display != "" {
			if text, filled := p.fill(t.Display, v, s); filled {
				return text
			}
			break
		}
	}
	if of.isCollection() {
		count := p.count(v)
		if !count.Known() && s.depth == 0 {
			return strings.Replace(p.text(count, s), "last seen: ", "last seen: "+of.countName()+" = ", 1)
		}
		return of.countName() + " = " + p.text(count, s.nested())
	}
	if message, isException := p.fieldNamed(v, "_message"); isException && slices.Contains(of.fields, "System.Exception _message") {
		if message.x == nil {
			return ""
		}
		return "{" + of.name + ": " + p.text(message, style{limit: s.limit, depth: s.depth + 1, noQuotes: true, left: s.left}) + "}"
	}
	if t := p.types[of.key]; t != nil && t.Record {
		return "{" + p.recordText(v, of, s) + "}"
	} else if s.brief {
		return ""
	}
	return p.preview(v, of, s)
}

func (p past) arrayText(v Value, of *shape) string {
	size := "unknown"
	if o, _ := v.x.(object); of.rank() > 1 && o.shape != nil && len(p.anyState(o)) > 0 {
		size = strings.ReplaceAll(strings.Trim(fmt.Sprint(p.dimensions(o)), "[]"), " ", ", ")
	} else if count, known := p.count(v).x.(int32); known {
		size = fmt.Sprint(count)
	}
	element := strings.TrimRight(of.name, "[],")
	_, rest, _ := strings.Cut(of.name[len(element):], "]")
	return "{" + element + "[" + size + "]" + rest + "}"
}

func (p past) spanText(v Value, s style) string {
	count, _ := p.count(v).x.(int32)
	var units []uint16
	for position := range int(count) {
		letter, known := p.item(v, position).x.(char)
		if !known {
			return quote(units, '"') + "..."
		}
		units = append(units, uint16(letter))
	}
	return quoteCut(string(utf16.Decode(units)), s)
}

var hole = regexp.MustCompile(`\\[{}]|\{[^{}]*\}`)

// fill fills in the expressions of a DebuggerDisplay, and fails if one needs code to run.
func (p past) fill(template string, v Value, s style) (text string, filled bool) {
	filled = true
	return hole.ReplaceAllStringFunc(template, func(found string) string {
		if found[0] == '\\' {
			return found[1:]
		}
		inner := s.nested()
		source, noQuotes := strings.CutSuffix(strings.ReplaceAll(found[1:len(found)-1], ", nq", ",nq"), ",nq")
		inner.noQuotes = noQuotes
		value, err := scope{past: p, variables: []Variable{{Name: "this", Value: v}}, owner: shapeOf(v.x).key}.evaluate(source)
		filled = filled && err == nil && value.x != any(needsCode)
		return p.text(value, inner)
	}), filled
}

// recordText gives what the ToString that the compiler writes for a record would.
func (p past) recordText(v Value, of *shape, s style) string {
	name, _, _ := strings.Cut(of.key[strings.LastIndexAny(of.key, ".+")+1:], "`")
	if s.depth >= maxDepth {
		return name + " { ... }"
	}
	inner := s.nested()
	inner.noQuotes, inner.brief = true, true
	var parts []string
	for _, m := range p.members(Variable{Value: v}) {
		text := p.text(m.Value, inner)
		switch x := m.Value.x.(type) {
		case nil:
			text = strings.TrimPrefix(text, "null")
		case bool:
			text = strings.NewReplacer("true", "True", "false", "False").Replace(text)
		case object, structure:
			if shapeOf(x).kind == kindEnum {
				text = strings.ReplaceAll(text, " | ", ", ")
			} else if strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{ ") && strings.HasSuffix(text, "}") {
				text = text[1 : len(text)-1]
			}
		}
		if m.public {
			parts = append(parts, m.Name+" = "+text)
		}
	}
	return name + " { " + strings.TrimPrefix(strings.Join(parts, ", ")+" }", " ")
}

// preview writes an object's first members.
func (p past) preview(v Value, of *shape, s style) string {
	all := p.membersOf(of)
	members := slices.DeleteFunc(slices.Clone(all), func(m member) bool { return !m.public })
	if len(members) == 0 && p.types[of.key] != nil {
		members = slices.DeleteFunc(all, func(m member) bool { return m.position == none })
	}
	brief := s.nested()
	brief.limit, brief.brief = min(s.limit, briefLength), true
	var shown []string
	for _, m := range members {
		if m.position != none && len(shown) < maxPreviewed {
			shown = append(shown, m.name+" = "+p.text(p.memberValue(v, m), brief))
		}
	}
	if len(shown) == 0 {
		return ""
	} else if len(shown) < len(members) {
		shown = append(shown, "...")
	}
	return "{ " + strings.Join(shown, ", ") + " }"
}

// mirrored writes the structs of the base library whose fields mean little, or gives "".
func mirrored(of *shape, field func(string) Value) string {
	const tick, clock = 100 * time.Nanosecond, "15:04:05.9999999"
	const perSecond, perDay = int64(time.Second / tick), 24 * int64(time.Hour/tick)
	moment := func(ticks int64) time.Time {
		return time.Unix(time.Time{}.Unix()+ticks/perSecond, ticks%perSecond*int64(tick)).UTC()
	}
	if len(of.fields) == 0 || !strings.HasPrefix(of.key, "System.") {
		return ""
	}
	number, known := bitsOf(field(fieldName(of.fields[0])).x)
	switch ticks := int64(number); {
	case !known:
	case of.key == "System.DateTime":
		return moment(int64(number << 2 >> 2)).Format("2006-01-02 " + clock)
	case of.key == "System.DateOnly":
		return moment(ticks * perDay).Format(time.DateOnly)
	case of.key == "System.TimeOnly":
		return moment(ticks).Format(clock)
	case of.key == "System.TimeSpan" && ticks != math.MinInt64:
		size, sign := max(ticks, -ticks), strings.Repeat("-", int(number>>63))
		text := strings.TrimSuffix(moment(size%perDay).Format("15:04:05.0000000"), ".0000000")
		return sign + strings.TrimPrefix(fmt.Sprintf("%d.%s", size/perDay, text), "0.")
	case of.key == "System.Guid":
		var parts []any
		for _, name := range "bcdefghijk" {
			bits, _ := bitsOf(field("_" + string(name)).x)
			parts = append(parts, uint16(bits))
		}
		return fmt.Sprintf("%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", append([]any{uint32(number)}, parts...)...)
	}
	return ""
}

func (s *shape) enumText(number any) string {
	bits, known := bitsOf(number)
	if !known {
		return "unknown"
	}
	if at := slices.IndexFunc(s.constants, func(c constant) bool { return c.bits == bits }); at >= 0 {
		return s.constants[at].name
	}
	var names []string
	for _, c := range slices.SortedFunc(slices.Values(s.constants), func(a, b constant) int { return cmp.Compare(b.bits, a.bits) }) {
		if s.flags && c.bits != 0 && bits&c.bits == c.bits {
			names, bits = append([]string{c.name}, names...), bits&^c.bits
		}
	}
	if bits != 0 || len(names) == 0 {
		return fmt.Sprint(number)
	}
	return strings.Join(names, " | ")
}

func (d decimal) String() string {
	digits := new(big.Int).Abs(d.units).String()
	digits = strings.Repeat("0", max(0, d.scale+1-len(digits))) + digits
	text := strings.TrimSuffix(digits[:len(digits)-d.scale]+"."+digits[len(digits)-d.scale:], ".")
	if d.units.Sign() < 0 {
		return "-" + text
	}
	return text
}

// formatFloat gives the shortest text that reads back as the number, with an exponent where .NET uses one.
func formatFloat(number float64, bits int) string {
	if math.IsInf(number, 0) {
		return strings.TrimPrefix(fmt.Sprint(number), "+") + "inity"
	}
	scientific := strconv.FormatFloat(number, 'E', -1, bits)
	mantissa, power, _ := strings.Cut(scientific, "E")
	exponent, _ := strconv.Atoi(power)
	digits := len(strings.NewReplacer("-", "", ".", "").Replace(mantissa))
	if exponent < -4 || exponent >= max(digits, map[int]int{32: 7, 64: 15}[bits]) {
		return scientific
	}
	return strconv.FormatFloat(number, 'f', -1, bits)
}

// utf16Of is the reverse of decodeText.
func utf16Of(text string) (units []uint16) {
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRuneInString(text[at:])
		if c == utf8.RuneError && size == 1 && at+2 < len(text) {
			units, at = append(units, uint16(text[at]&0xF)<<12|uint16(text[at+1]&0x3F)<<6|uint16(text[at+2]&0x3F)), at+3
			continue
		}
		units, at = utf16.AppendRune(units, c), at+size
	}
	return units
}

func quoteCut(text string, s style) string {
	units, more := utf16Of(text), ""
	if len(units) > s.limit {
		units, more = units[:s.limit], "..."
	}
	if s.noQuotes {
		return string(utf16.Decode(units)) + more
	}
	return quote(units, '"') + more
}

var escapes = map[rune]string{'\n': `\n`, '\r': `\r`, '\t': `\t`, 0: `\0`, '\\': `\\`}

func quote(units []uint16, mark rune) string {
	var text strings.Builder
	for i := 0; i < len(units); i++ {
		switch c := rune(units[i]); {
		case escapes[c] != "":
			text.WriteString(escapes[c])
		case c == mark:
			text.WriteString(`\` + string(c))
		case i+1 < len(units) && utf16.DecodeRune(c, rune(units[i+1])) > math.MaxUint16:
			i++
			text.WriteRune(utf16.DecodeRune(c, rune(units[i])))
		case unicode.IsControl(c) || utf16.IsSurrogate(c):
			fmt.Fprintf(&text, `\u%04x`, c)
		default:
			text.WriteRune(c)
		}
	}
	return string(mark) + text.String() + string(mark)
}
