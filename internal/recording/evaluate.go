package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// scope is what the names in an expression can mean.
type scope struct {
	past
	variables []Variable
	// owner is the key of the type whose code the expression is in.
	owner string
}

// typeName is the start of a name such as Shop.Pricing.Rate, while an expression is being worked out.
type typeName string

func (s scope) evaluate(text string) (Value, error) {
	e, err := Parse(text)
	if err != nil {
		return Value{}, err
	}
	return s.value(e)
}

func (s scope) value(e *Expression) (Value, error) {
	v, err := s.valueOrType(e)
	if name, isType := v.x.(typeName); isType && err == nil {
		return v, fmt.Errorf("%s is not among the recorded values here", name)
	}
	return v, err
}

func (s scope) valueOrType(e *Expression) (Value, error) {
	switch e.op {
	case "literal":
		return Value{x: e.literal}, nil
	case "name":
		return s.name(e.name), nil
	case ".", "?.", "[":
		v, _, err := s.access(e)
		return v, err
	}
	first, err := s.value(e.operands[0])
	if err != nil || e.op == "(" {
		return first, err
	} else if !first.Known() {
		return blurred(first), nil
	}
	flag, isFlag := first.x.(bool)
	switch {
	case e.op == "is":
		return Value{x: first.x == nil == (e.name == "")}, nil
	case e.op == "??" && first.x != nil, e.op == "&&" && isFlag && !flag, e.op == "||" && flag:
		return first, nil
	case e.op == "??", e.op == "?" && flag:
		return s.value(e.operands[1])
	case e.op == "?" && isFlag:
		return s.value(e.operands[2])
	case len(e.operands) == 1:
		x, err := negate(e.op, first.x)
		return Value{x: x}, err
	}
	second, err := s.value(e.operands[1])
	if err != nil || !second.Known() {
		return blurred(second), err
	}
	x, err := s.combine(e, first, second)
	return Value{x: x}, err
}

// blurred gives the result of an operator on a value that is not known.
func blurred(v Value) Value {
	if _, isUnknown := v.x.(unknown); isUnknown {
		return Value{x: v.x}
	}
	return Value{x: unknown("library code may have changed it")}
}

func (s scope) name(name string) Value {
	at := slices.IndexFunc(s.variables, func(v Variable) bool { return v.Name == name })
	if at >= 0 {
		return s.variables[at].Value
	}
	if this := slices.IndexFunc(s.variables, func(v Variable) bool { return v.Name == "this" }); this >= 0 {
		if v, found := s.member(s.variables[this].Value, name); found {
			return v
		}
	}
	for key := s.owner; key != ""; key = key[:max(0, strings.LastIndexByte(key, '+'))] {
		if v, found := s.staticOf(key, name); found {
			return v
		}
	}
	return Value{x: typeName(name)}
}

func (s scope) staticOf(key, name string) (Value, bool) {
	for _, owner := range s.lineage(key) {
		if t := s.types[owner]; t != nil && t.Constants[name] != "" {
			return constantOf(t.Constants[name])
		}
		for _, field := range []string{owner + " " + name, owner + " <" + name + ">k__BackingField"} {
			if s.statics[field] != nil {
				return s.static(field), true
			}
		}
	}
	return Value{}, false
}

// memberOfType gives a static field, a constant or a member of an enum, if the name fits only one type.
func (s scope) memberOfType(name typeName, member string) Value {
	fits := func(key string) bool {
		return strings.HasSuffix("."+strings.ReplaceAll(key, "+", "."), "."+string(name))
	}
	found := map[string]Value{}
	for key := range s.types {
		if !fits(key) {
			continue
		}
		if v, has := s.staticOf(key, member); has {
			found[key] = v
		}
	}
	for _, of := range s.shapes {
		if at := slices.IndexFunc(of.constants, func(c constant) bool { return c.name == member }); at >= 0 && fits(of.key) {
			found[of.key] = Value{x: enumMember{of, of.constants[at].bits}}
		}
	}
	for _, v := range found {
		if len(found) == 1 {
			return v
		}
	}
	return Value{x: name + "." + typeName(member)}
}

// enumMember is a member of an enum that an expression names.
type enumMember struct {
	shape *shape
	bits  uint64
}

// access works out a member or an item. cut means that a ?. on the way has met null, which ends the whole chain.
func (s scope) access(e *Expression) (v Value, cut bool, err error) {
	if inner := e.operands[0]; inner.op == "." || inner.op == "?." || inner.op == "[" {
		v, cut, err = s.access(inner)
	} else {
		v, err = s.valueOrType(inner)
	}
	if name, isType := v.x.(typeName); err != nil || cut {
		return v, cut, err
	} else if isType && e.op == "." {
		return s.memberOfType(name, e.name), false, nil
	} else if _, isUnknown := v.x.(unknown); isType || isUnknown || v.x == nil && v.doubtful {
		return map[bool]Value{true: v, false: blurred(v)}[isType], false, nil
	}
	switch isNullable := strings.HasSuffix(v.declared, "?"); {
	case isNullable && e.op == "." && e.name == "HasValue":
		return Value{x: v.x != nil, doubtful: v.doubtful}, false, nil
	case v.x == nil && e.op == "?.":
		return Value{}, true, nil
	case v.x == nil:
		return v, false, errors.New("it reads a member of null")
	case isNullable && e.op == "." && e.name == "Value":
		v.declared = strings.TrimSuffix(v.declared, "?")
		return v, false, nil
	case e.op == "[":
		key, err := s.value(e.operands[1])
		if err != nil || !key.Known() {
			return blurred(key), false, err
		}
		v, err = s.index(v, key.x)
		return v, false, err
	}
	member, found := s.member(v, e.name)
	if !found {
		return v, false, errNeedsCode("the member " + e.name)
	}
	return member, false, nil
}

func negate(op string, x any) (any, error) {
	flag, isFlag := x.(bool)
	switch width := widthOf(x); {
	case op == "!" && isFlag:
		return !flag, nil
	case op == "+":
		return calculate("*", x, int32(1), width)
	case op == "-" && width == asUint:
		return calculate("*", x, int32(-1), asLong)
	case op == "-" && width != asUlong:
		return calculate("*", x, int32(-1), width)
	case op == "~":
		return calculate("^", x, int32(-1), width)
	}
	return calculate(op, x, x, noNumber)
}

func (s scope) enumBits(v Value) (of *shape, bits uint64) {
	if named, is := v.x.(enumMember); is {
		return named.shape, named.bits
	}
	if of = shapeOf(v.x); of != nil && of.kind == kindEnum {
		number, _ := s.fieldNamed(v, "value__")
		if bits, known := bitsOf(number.x); known {
			return of, bits
		}
	}
	return nil, 0
}

func (s scope) combine(e *Expression, first, second Value) (any, error) {
	op, a, b := e.op, first.x, second.x
	equality := op == "==" || op == "!="
	aFlag, aIsFlag := a.(bool)
	bFlag, bIsFlag := b.(bool)
	aText, aIsText := a.(string)
	bText, bIsText := b.(string)
	aEnum, aBits := s.enumBits(first)
	bEnum, bBits := s.enumBits(second)
	// Two values that are declared as objects are compared by identity, which a copied string or number has lost.
	boxed := first.declared == "object" && b != nil || second.declared == "object" && a != nil
	switch {
	case equality && (a == nil || b == nil):
		return (a == nil && b == nil) == (op == "=="), nil
	case equality && shapeOf(a) != nil && s.isPlainObject(a) && s.isPlainObject(b):
		return same(a, b) == (op == "=="), nil
	case boxed:
	case aIsFlag && bIsFlag:
		if result, has := map[string]bool{
			"==": aFlag == bFlag, "!=": aFlag != bFlag, "^": aFlag != bFlag, "&&": bFlag, "||": bFlag, "&": aFlag && bFlag, "|": aFlag || bFlag,
		}[op]; has {
			return result, nil
		}
	case aIsText && bIsText && equality:
		return aText == bText == (op == "=="), nil
	case aIsText && bIsText && op == "+":
		return aText + bText, nil
	case aEnum != nil && bEnum != nil && aEnum.key == bEnum.key && equality:
		return aBits == bBits == (op == "=="), nil
	case (a == nil && widthOf(b) != noNumber || b == nil && widthOf(a) != noNumber) && isComparison(op):
		return false, nil
	case (op == "<<" || op == ">>") && widthOf(b) == asInt:
		return calculate(op, a, b, widthOf(a))
	case op != "<<" && op != ">>":
		return calculate(op, a, b, promote(a, b, e.operands[0].op == "literal", e.operands[1].op == "literal"))
	}
	return calculate(op, a, b, noNumber)
}

// isPlainObject reports whether == on a value compares identities, as far as the recording can be sure.
func (s scope) isPlainObject(x any) bool {
	o, isObject := x.(object)
	if !isObject {
		return false
	}
	lineage := s.lineage(o.shape.key)
	return o.shape.isCollection() && len(lineage) == 1 ||
		lineage[len(lineage)-1] == "System.Object" && !slices.ContainsFunc(lineage[:len(lineage)-1], func(key string) bool { return s.types[key].HasEquality })
}
