package draw

import (
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/font/sfnt"

	"flightdeck/internal/store"
)

// systemFonts finds letters that the maps' own font lacks, such as those of a
// method named in Japanese. The machine's fonts are not looked at until one is needed.
type systemFonts struct {
	scanned bool
	all     []fontscan.Footprint
	loaded  map[fontscan.Location]*sfnt.Font // nil for one that cannot be read
}

// with returns a font that has a letter, or nil.
func (s *systemFonts) with(char rune) *sfnt.Font {
	if !s.scanned {
		s.scanned, s.loaded = true, map[fontscan.Location]*sfnt.Font{}
		// A machine without fonts is no fault: the letter shows as a box.
		s.all, _ = fontscan.SystemFonts(log.New(io.Discard, "", 0), filepath.Join(store.CacheDir(), "fonts"))
	}
	for _, candidate := range s.all {
		if !candidate.Runes.Contains(char) {
			continue
		}
		if _, tried := s.loaded[candidate.Location]; !tried {
			s.loaded[candidate.Location] = loadFont(candidate.Location)
		}
		if face := s.loaded[candidate.Location]; face != nil {
			return face
		}
	}
	return nil
}

func loadFont(at fontscan.Location) *sfnt.Font {
	data, err := os.ReadFile(at.File)
	if err != nil {
		return nil
	}
	collection, err := sfnt.ParseCollection(data)
	if err != nil {
		return nil
	}
	face, _ := collection.Font(int(at.Index))
	return face
}
