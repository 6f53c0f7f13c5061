package uiauto

import (
	"bytes"
	"image"
	"testing"

	"golang.org/x/image/webp"
	"pgregory.net/rapid"
)

func TestAWebPScreenshotKeepsEveryPixel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")
		shades, run := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "shades"), rapid.IntRange(1, 6000).Draw(t, "run")
		picture := image.NewRGBA(image.Rect(0, 0, width, height))
		for i := range width * height {
			shade := shades[i/run%len(shades)]
			copy(picture.Pix[4*i:], []byte{shade, shade * 3, shade / 2, 0xff})
		}
		encoded, err := (&Screenshot{Image: picture}).Encode("webp", 0)
		if (err != nil) != (width*height < leastWebPPixels) {
			t.Fatalf("the error is %v", err)
		} else if err != nil {
			return
		}
		decoded, err := webp.Decode(bytes.NewReader(encoded))
		if err != nil || !bytes.Equal(decoded.(*image.NRGBA).Pix, picture.Pix) {
			t.Fatalf("the picture differs: %v", err)
		}
	})
}
