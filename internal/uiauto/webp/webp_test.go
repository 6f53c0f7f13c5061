package webp

import (
	"bytes"
	"image"
	"math/bits"
	"slices"
	"testing"

	decoder "golang.org/x/image/webp"
	"pgregory.net/rapid"
)

func TestAnotherDecoderReadsEveryPixel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		picture := image.NewRGBA(image.Rect(0, 0, rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")))
		shades, run := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "shades"), rapid.IntRange(1, 6000).Draw(t, "run")
		for i := range len(picture.Pix) / 4 {
			shade := shades[i/run%len(shades)]
			copy(picture.Pix[4*i:], []byte{shade, shade * 3, shade / 2, 0xff})
		}
		encoded, err := Encode(picture)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := decoder.Decode(bytes.NewReader(encoded))
		if err != nil || !bytes.Equal(decoded.(*image.NRGBA).Pix, picture.Pix) {
			t.Fatalf("the picture differs: %v", err)
		}
	})
}

func TestSkewedCountsGiveACompleteCodeThatFits(t *testing.T) {
	counts, room := make([]int, bits.UintSize-8), 1<<longestCode
	for i := range counts {
		counts[i] = 1 << i
	}
	lengths := codeLengths(counts)
	for _, length := range lengths {
		room -= 1 << longestCode >> length
	}
	if room != 0 || slices.Max(lengths) > longestCode {
		t.Fatal(lengths)
	}
}
