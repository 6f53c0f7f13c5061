package recording

import "encoding/binary"

// A record is a whole number of little-endian words. The first has the record's kind in its low bits, and an operand.
const (
	wordSize = 4
	kindBits = 5
)

// The kinds of record, each with its operand and then its further words.
const (
	recordStep        = iota + 1 // the statement
	recordStore                  // the site; a value
	recordField                  // the site; the object, or 0 for a static field; a value
	recordElement                // the site; the array; the index; a value
	recordElementSeen            // nothing; the array; the index; a value
	recordStamp                  // nothing; the stamp, by which the next records are ordered
	recordEnter                  // flags; the call; the method
	recordFocus                  // nothing; the call that the next records belong to; its method
	recordExit                   // 1 if an exception has ended the method
	recordDone                   // nothing: an async method is complete
	recordSnapshot               // its words; the object; a hash; the shape; the fields; a collection's count and items
	recordSame                   // nothing; the object; the hash of a snapshot that holds again
	recordOpaque                 // nothing: library code has run
	recordLent                   // 1 if the address may be kept; the object; an array's index, or -1
	recordThrow                  // nothing; a value
	recordRequest                // nothing; a string with the span's id and its title
)

// The flags of recordEnter.
const enterResumed, enterEvaluated = 1, 2

// A value starts with its code. The codes of primitives are the element types of ECMA-335.
const (
	codeNull = iota
	codeUnknown
	codeBool
	codeChar
	codeInt8
	codeUint8
	codeInt16
	codeUint16
	codeInt32
	codeUint32
	codeInt64
	codeUint64
	codeFloat32
	codeFloat64
	codeString // its length, and UTF-16

	codeIntPtr, codeUintPtr = 24, 25
	codeObject              = 28 // its id, and its shape
	// codeStruct is the first id of a shape. The words that follow are counted by the next word.
	codeStruct = 64
)

// words is a run of records or values. Reading past its end gives zeros, so damaged data cannot fault.
type words []byte

func (w words) at(i int) uint32 {
	if (i+1)*wordSize > len(w) {
		return 0
	}
	return binary.LittleEndian.Uint32(w[i*wordSize:])
}

func (w words) long(i int) uint64 { return uint64(w.at(i)) | uint64(w.at(i+1))<<32 }

func (w words) from(i int) words { return w[min(i*wordSize, len(w)):] }

func (w words) upTo(i int) words { return w[:min(i*wordSize, len(w))] }

func (w words) kind() int { return int(w.at(0) & (1<<kindBits - 1)) }

func (w words) operand() int { return int(w.at(0) >> kindBits) }

// valueSize gives the words of the first value.
func (w words) valueSize() int {
	switch code := w.at(0); {
	case code >= codeStruct:
		return 2 + int(w.at(1))
	case code == codeString:
		return 2 + (int(w.at(1))+1)/2
	case code <= codeUnknown:
		return 1
	case code <= codeUint32 || code == codeFloat32:
		return 2
	}
	return 3
}

// skip passes over some values.
func (w words) skip(values int) words {
	for ; values > 0 && len(w) > 0; values-- {
		w = w.from(w.valueSize())
	}
	return w
}

// first gives the first value, or nothing if it is not whole.
func (w words) first() words {
	if size := w.valueSize(); size*wordSize <= len(w) {
		return w.upTo(size)
	}
	return nil
}

// valueAt gives the word at which a record's value starts, or 0 if it has none.
func valueAt(kind int) int {
	switch kind {
	case recordStore, recordThrow, recordRequest:
		return 1
	case recordField:
		return 2
	case recordElement, recordElementSeen:
		return 3
	}
	return 0
}

// recordSize gives the words of the first record, or 0 if no whole record is there.
func (w words) recordSize() (size int) {
	switch kind := w.kind(); kind {
	case recordStep, recordExit, recordDone, recordOpaque:
		size = 1
	case recordStamp, recordLent:
		size = 3
	case recordSame:
		size = 4
	case recordEnter, recordFocus:
		size = 5
	case recordSnapshot:
		size = w.operand()
	default:
		if at := valueAt(kind); at > 0 {
			size = at + w.from(at).valueSize()
		}
	}
	if size*wordSize > len(w) {
		return 0
	}
	return size
}
