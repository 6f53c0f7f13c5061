// Package webp writes lossless WebP, which x/image can only read. It copies runs
// from the left and from the row above, and that is most of a window's picture.
package webp

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math/bits"
	"slices"
)

// The format's limits, and its distance symbols for the pixels above and to the left.
const (
	longestSide, longestRun, longestCode = 1 << 14, 4096, 15
	fromAbove, fromLeft                  = 0, 1
	shortestRun                          = 3
)

// The prefix codes, in the order of the stream. Green's also has the lengths of runs.
const (
	green = iota
	red
	blue
	alpha
	distance
)

var alphabets = [...]int{green: 256 + 24, red: 256, blue: 256, alpha: 256, distance: 40}

// Encode writes an opaque picture whose pixels fill its buffer.
func Encode(picture *image.RGBA) ([]byte, error) {
	size := picture.Rect.Size()
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > longestSide {
		return nil, fmt.Errorf("WebP cannot hold a picture of %d by %d pixels", size.X, size.Y)
	}
	var counts [len(alphabets)][]int
	for code, symbols := range alphabets {
		counts[code] = make([]int, symbols)
		counts[code][0], counts[code][1] = 1, 1 // a code with fewer than two symbols is written another way
	}
	scan(picture, func(code, symbol int) { counts[code][symbol]++ }, func(int, int) {})

	out := &stream{}
	out.write(0x2f, 8)
	out.write(size.X-1, 14)
	out.write(size.Y-1, 14)
	out.write(0, 7) // no alpha, version 0, no transform, no colour cache, one group of codes
	var lengths, words [len(alphabets)][]int
	for code := range alphabets {
		lengths[code] = codeLengths(counts[code])
		words[code] = codeWords(lengths[code])
		out.writeLengths(lengths[code])
	}
	scan(picture, func(code, symbol int) { out.write(words[code][symbol], lengths[code][symbol]) }, out.write)
	out.write(0, 7)

	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(12+len(out.bytes)+len(out.bytes)%2))
	file = binary.LittleEndian.AppendUint32(append(file, "WEBPVP8L"...), uint32(len(out.bytes)))
	return slices.Concat(file, out.bytes, make([]byte, len(out.bytes)%2)), nil
}

// scan gives the picture as symbols, and plain bits between them.
func scan(picture *image.RGBA, symbol func(code, symbol int), plain func(value, width int)) {
	pixels := len(picture.Pix) / 4
	at := func(i int) uint32 { return binary.LittleEndian.Uint32(picture.Pix[4*i:]) }
	run := func(i, back int) (length int) {
		for i >= back && i+length < pixels && length < longestRun && at(i+length) == at(i+length-back) {
			length++
		}
		return length
	}
	for i := 0; i < pixels; {
		length, source := run(i, picture.Rect.Dx()), fromAbove
		if left := run(i, 1); left > length {
			length, source = left, fromLeft
		}
		if length < shortestRun {
			symbol(green, int(picture.Pix[4*i+1]))
			symbol(red, int(picture.Pix[4*i]))
			symbol(blue, int(picture.Pix[4*i+2]))
			symbol(alpha, 0xff)
			i++
			continue
		}
		// A length is its top two bits and their place as a symbol, and then the rest.
		rest := max(0, bits.Len(uint(length-1))-2)
		symbol(green, 256+2*rest+(length-1)>>rest)
		plain((length-1)&(1<<rest-1), rest)
		symbol(distance, source)
		i += length
	}
}

// codeLengths is Huffman's method, with the counts evened out until no code is too long.
func codeLengths(counts []int) []int {
	type branch struct {
		count   int
		symbols []int
	}
	for floor := 1; ; floor *= 2 {
		lengths, branches := make([]int, len(counts)), []branch(nil)
		for symbol, count := range counts {
			if count > 0 {
				branches = append(branches, branch{max(count, floor), []int{symbol}})
			}
		}
		for ; len(branches) > 1; branches = branches[1:] {
			slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(a.count, b.count) })
			branches[1] = branch{branches[0].count + branches[1].count, append(branches[0].symbols, branches[1].symbols...)}
			for _, symbol := range branches[1].symbols {
				lengths[symbol]++
			}
		}
		if slices.Max(lengths) <= longestCode {
			return lengths
		}
	}
}

// codeWords gives the canonical code, reversed since the stream starts at the lowest bit.
func codeWords(lengths []int) []int {
	words, next := make([]int, len(lengths)), 0
	for length := 1; length <= longestCode; length, next = length+1, next*2 {
		for symbol := range lengths {
			if lengths[symbol] == length {
				words[symbol], next = reversed(next, length), next+1
			}
		}
	}
	return words
}

func reversed(word, length int) int { return int(bits.Reverse16(uint16(word)) >> (16 - length)) }

type stream struct {
	bytes       []byte
	bits, count int
}

func (s *stream) write(value, width int) {
	for s.bits, s.count = s.bits|value<<s.count, s.count+width; s.count >= 8; s.bits, s.count = s.bits>>8, s.count-8 {
		s.bytes = append(s.bytes, byte(s.bits))
	}
}

// writeLengths describes a code with four bits for each length, and no repeats.
func (s *stream) writeLengths(lengths []int) {
	order := []int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	s.write(0, 1)
	s.write(len(order)-4, 4)
	for _, length := range order {
		if length <= longestCode {
			s.write(4, 3)
		} else {
			s.write(0, 3)
		}
	}
	s.write(0, 1)
	for _, length := range lengths {
		s.write(reversed(length, 4), 4)
	}
}
