package recording

import (
	"math"
	"math/big"
	"unicode/utf16"
)

// Value is what a variable or an expression was at one moment.
type Value struct {
	// x is nil for null, a bool, a number, a string, or one of the types below.
	x any
	// doubtful means that x is only what was seen last, and library code may have changed it since.
	doubtful bool
	// declared is the name of the variable's type, if that is known.
	declared string
	// home is where the value lies, or nil if it was computed.
	home *home
}

type (
	// unknown says why a value is not known.
	unknown string
	char    uint16
	address uint64
	// longString is the start of a string that was too long to keep.
	longString struct {
		start  string
		length int
	}
	object struct {
		id    uint32
		shape *shape
	}
	// structure has the encoded values of its fields, and of its items if it is a span.
	structure struct {
		shape *shape
		data  string
	}
	// decimal is units divided by ten to the power of scale.
	decimal struct {
		units *big.Int
		scale int
	}
)

// The reasons why a value is not known.
const (
	notRecorded = unknown("not recorded")
	dropped     = unknown("dropped from the ring")
	unassigned  = unknown("not assigned yet")
	changing    = unknown("changed where no probe saw when")
	edited      = unknown("the debugger has changed the program since")
	needsCode   = unknown("it would run code")
)

// home is a variable of a call, a cell of an object, or a static field. Within leads to a field of the struct there.
type home struct {
	name     string
	call     int32
	variable int
	holder   object
	cell     cell
	static   string
	within   []string
}

// Known reports whether the recording says for certain what the value was.
func (v Value) Known() bool {
	_, isUnknown := v.x.(unknown)
	return !isUnknown && !v.doubtful
}

// same reports whether two values are copies of each other.
func same(a, b any) bool {
	switch a := a.(type) {
	case unknown:
		return false
	case decimal:
		b, is := b.(decimal)
		return is && a.scale == b.scale && a.units.Cmp(b.units) == 0
	case float64:
		b, is := b.(float64)
		return is && math.Float64bits(a) == math.Float64bits(b)
	case float32:
		b, is := b.(float32)
		return is && math.Float32bits(a) == math.Float32bits(b)
	}
	return a == b
}

// decode reads one whole value.
func (r *Recording) decode(w words) any {
	if len(w) == 0 {
		return notRecorded
	}
	switch code, bits := w.at(0), w.at(1); code {
	case codeNull:
		return nil
	case codeBool:
		return bits&0xFF != 0
	case codeChar:
		return char(bits)
	case codeInt8:
		return int8(bits)
	case codeUint8:
		return uint8(bits)
	case codeInt16:
		return int16(bits)
	case codeUint16:
		return uint16(bits)
	case codeInt32:
		return int32(bits)
	case codeUint32:
		return bits
	case codeInt64:
		return int64(w.long(1))
	case codeUint64:
		return w.long(1)
	case codeFloat32:
		return math.Float32frombits(bits)
	case codeFloat64:
		return math.Float64frombits(w.long(1))
	case codeIntPtr, codeUintPtr:
		return address(w.long(1))
	case codeString:
		return decodeText(w)
	case codeObject:
		return r.decodeObject(object{bits, r.shapes[w.at(2)]})
	default:
		return r.decodeStruct(r.shapes[code], w.from(2))
	}
}

// decodeText keeps a lone surrogate as the three bytes that UTF-8 would give it, so that it can be shown as an escape.
func decodeText(w words) string {
	var text []byte
	unit := func(i int) rune { return rune(w.at(2+i/2) >> (16 * (i % 2)) & 0xFFFF) }
	for i, length := 0, min(int(w.at(1)), len(w)/2); i < length; i++ {
		switch c := unit(i); {
		case !utf16.IsSurrogate(c):
			text = append(text, string(c)...)
		case i+1 < length && utf16.DecodeRune(c, unit(i+1)) > math.MaxUint16:
			text, i = append(text, string(utf16.DecodeRune(c, unit(i+1)))...), i+1
		default:
			text = append(text, 0xE0|byte(c>>12), 0x80|byte(c>>6)&0x3F, 0x80|byte(c)&0x3F)
		}
	}
	return string(text)
}

func (r *Recording) decodeObject(o object) any {
	switch {
	case o.shape == nil:
		return notRecorded
	case o.shape.kind != kindString:
		return o
	}
	// A string never changes, so a look from any time will do.
	for _, look := range r.historyOf(o.id).looks {
		if state := r.stateOf(look); len(state) > 0 {
			text := decodeText(state.from(1).first())
			if length := int(state.at(0)); length > int(state.at(2)) {
				return longString{text, length}
			}
			return text
		}
	}
	return r.missing()
}

func (r *Recording) decodeStruct(s *shape, fields words) any {
	if s == nil {
		return notRecorded
	}
	field := func(name string) words {
		if at := s.field(name); at >= 0 {
			return fields.skip(at).first()
		}
		return nil
	}
	switch s.key {
	case "System.Nullable`1":
		if has := field("hasValue"); has.at(0) == codeBool && has.at(1) == 0 {
			return nil
		}
		return r.decode(field("value"))
	case "System.Decimal":
		flags, high, low := field("_flags"), field("_hi32"), field("_lo64")
		if low.at(0) != codeUint64 || high.at(0) != codeUint32 || flags.at(0) != codeInt32 {
			return notRecorded
		}
		units := new(big.Int).SetUint64(uint64(high.at(1)))
		units.Lsh(units, 64).Or(units, new(big.Int).SetUint64(low.long(1)))
		if int32(flags.at(1)) < 0 {
			units.Neg(units)
		}
		return decimal{units, int(flags.at(1) >> 16 & 0xFF)}
	}
	return structure{s, string(fields)}
}

// missing says why there is no record of something.
func (r *Recording) missing() unknown {
	if r.HasLostStart() {
		return dropped
	}
	return notRecorded
}

// valueOf gives the value in a record.
func (r *Recording) valueOf(e int32) any {
	record := r.record(e)
	if at := valueAt(record.kind()); at > 0 {
		return r.decode(record.from(at).first())
	}
	return changing
}
