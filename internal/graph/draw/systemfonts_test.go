package draw

import (
	"bytes"
	"testing"

	"github.com/go-text/typesetting/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/fixed"
)

func TestASystemFontsLetterIsPaintedLikeOurOwn(t *testing.T) {
	face, err := font.ParseTTF(bytes.NewReader(goregular.TTF))
	if err != nil {
		t.Fatal(err)
	}
	if _, found := glyphIn(face, '漢'); found {
		t.Error("a letter that the font lacks was found")
	}
	f, key := PlainFont(), maskKey{letter: letter{char: 'g'}, size: fixed.I(32)}
	theirs, found := glyphIn(face, key.char)
	ours := f.glyph(key.letter)
	got, want := f.rasterize(theirs, key), f.rasterize(ours, key)
	if !found || theirs.advance != ours.advance || got.Rect != want.Rect {
		t.Fatalf("it advances %v in %v, want %v in %v", theirs.advance, got.Rect, ours.advance, want.Rect)
	}
	for i := range want.Pix {
		if difference := int(got.Pix[i]) - int(want.Pix[i]); max(difference, -difference) > 8 {
			t.Fatalf("pixel %d is %d, want %d", i, got.Pix[i], want.Pix[i])
		}
	}
}
