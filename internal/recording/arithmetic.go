package recording

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
)

// The limits of System.Decimal.
const decimalBits, decimalScale = 96, 28

var errDivide = errors.New("it divides by zero")

func fits(d decimal) bool { return d.units.BitLen() <= decimalBits && d.scale <= decimalScale }

// bitsOf gives an integer's bits, extended by its sign.
func bitsOf(x any) (bits uint64, isInteger bool) {
	switch x := x.(type) {
	case int8:
		return uint64(x), true
	case int16:
		return uint64(x), true
	case int32:
		return uint64(x), true
	case int64:
		return uint64(x), true
	case uint8:
		return uint64(x), true
	case uint16:
		return uint64(x), true
	case char:
		return uint64(x), true
	case uint32:
		return uint64(x), true
	case uint64:
		return x, true
	}
	return 0, false
}

func isInteger(x any) bool {
	_, is := bitsOf(x)
	return is
}

func asInt64(x any) (int64, bool) {
	bits, is := bitsOf(x)
	_, isLarge := x.(uint64)
	return int64(bits), is && (!isLarge || bits <= math.MaxInt64)
}

// The types to which C# promotes the operands of an operator.
const (
	noNumber = iota
	asInt
	asUint
	asLong
	asUlong
	asFloat
	asDouble
	asDecimal
)

func widthOf(x any) int {
	switch x.(type) {
	case uint32:
		return asUint
	case int64:
		return asLong
	case uint64:
		return asUlong
	case float32:
		return asFloat
	case float64:
		return asDouble
	case decimal:
		return asDecimal
	}
	if isInteger(x) {
		return asInt
	}
	return noNumber
}

func isSigned(x any) bool {
	switch x.(type) {
	case int8, int16, int32, int64:
		return true
	}
	return false
}

// promote gives the type of an operation on two numbers. A constant that is not negative fits an unsigned type.
func promote(a, b any, aConstant, bConstant bool) int {
	signed := func(x any, constant bool) bool {
		n, _ := asInt64(x)
		return isSigned(x) && (!constant || n < 0)
	}
	low, high := min(widthOf(a), widthOf(b)), max(widthOf(a), widthOf(b))
	switch mixed := signed(a, aConstant) || signed(b, bConstant); {
	case low == noNumber, high == asDecimal && (low == asFloat || low == asDouble), high == asUlong && mixed:
		return noNumber
	case high == asUint && mixed:
		return asLong
	}
	return high
}

func convert[T int32 | uint32 | int64 | uint64 | float32 | float64](x any) T {
	switch x := x.(type) {
	case float32:
		return T(x)
	case float64:
		return T(x)
	case uint64:
		return T(x)
	}
	n, _ := asInt64(x)
	return T(n)
}

// calculate applies a binary operator to two numbers of the type that promote has given.
func calculate(op string, a, b any, width int) (any, error) {
	switch width {
	case asInt:
		return integers(op, convert[int32](a), convert[int32](b), 32)
	case asUint:
		return integers(op, convert[uint32](a), convert[uint32](b), 32)
	case asLong:
		return integers(op, convert[int64](a), convert[int64](b), 64)
	case asUlong:
		return integers(op, convert[uint64](a), convert[uint64](b), 64)
	case asFloat:
		return numbers(op, convert[float32](a), convert[float32](b))
	case asDouble:
		return numbers(op, convert[float64](a), convert[float64](b))
	case asDecimal:
		return decimals(op, toDecimal(a), toDecimal(b))
	}
	return nil, errNeedsCode(fmt.Sprintf("the operator %s on these values", op))
}

func integers[T int32 | uint32 | int64 | uint64](op string, a, b T, bits T) (any, error) {
	switch op {
	case "/", "%":
		if b == 0 {
			return nil, errDivide
		} else if a < 0 && a == -a && b < 0 && -b == 1 {
			return nil, errors.New("it overflows")
		} else if op == "%" {
			return a % b, nil
		}
	case "&":
		return a & b, nil
	case "|":
		return a | b, nil
	case "^":
		return a ^ b, nil
	case "<<":
		return a << (b & (bits - 1)), nil
	case ">>":
		return a >> (b & (bits - 1)), nil
	}
	return numbers(op, a, b)
}

func numbers[T int32 | uint32 | int64 | uint64 | float32 | float64](op string, a, b T) (any, error) {
	switch op {
	case "+":
		return a + b, nil
	case "-":
		return a - b, nil
	case "*":
		return a * b, nil
	case "/":
		return a / b, nil
	case "%":
		return T(math.Mod(float64(a), float64(b))), nil
	case "==":
		return a == b, nil
	case "!=":
		return a != b, nil
	case "<":
		return a < b, nil
	case ">":
		return a > b, nil
	case "<=":
		return a <= b, nil
	case ">=":
		return a >= b, nil
	}
	return nil, errNeedsCode(fmt.Sprintf("the operator %s on these values", op))
}

func toDecimal(x any) decimal {
	if d, is := x.(decimal); is {
		return d
	} else if n, fits := asInt64(x); fits {
		return decimal{big.NewInt(n), 0}
	}
	return decimal{new(big.Int).SetUint64(convert[uint64](x)), 0}
}

func (d decimal) scaled(scale int) *big.Int {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale-d.scale)), nil)
	return power.Mul(power, d.units)
}

// decimals answers only where the result is exact, and leaves rounding to the runtime.
func decimals(op string, a, b decimal) (any, error) {
	scale := max(a.scale, b.scale)
	x, y := a.scaled(scale), b.scaled(scale)
	result := decimal{new(big.Int), scale}
	switch {
	case op == "+":
		result.units.Add(x, y)
	case op == "-":
		result.units.Sub(x, y)
	case op == "*":
		result = decimal{result.units.Mul(a.units, b.units), a.scale + b.scale}
	case op != "/" && op != "%":
		if !isComparison(op) {
			return calculate(op, a, b, noNumber)
		}
		return numbers(op, int32(x.Cmp(y)), 0)
	case y.Sign() == 0:
		return nil, errDivide
	case op == "%":
		result.units.Rem(x, y)
	default:
		rest := new(big.Int)
		for result.scale = max(0, a.scale-b.scale); result.scale <= decimalScale; result.scale++ {
			if result.units.QuoRem(decimal{x, 0}.scaled(result.scale), y, rest); rest.Sign() == 0 {
				break
			}
		}
	}
	if !fits(result) {
		return nil, errNeedsCode("a decimal that must be rounded")
	}
	return result, nil
}

func isComparison(op string) bool {
	return cmp.Or(op == "==", op == "!=", op == "<", op == ">", op == "<=", op == ">=")
}
