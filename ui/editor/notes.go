package editor

import (
	"strings"

	"flightdeck/internal/text"
)

const (
	// noteGap is the number of cells before each note.
	noteGap = 2
	// shortestNote is the fewest cells in which the start of a note still says something.
	shortestNote = 8
)

// fitNotes cuts notes to one line each, and keeps as many as fit into room cells. An ellipsis stands for the rest.
func fitNotes(notes []Decoration, room int) []Decoration {
	for i := range notes {
		note, _, _ := strings.Cut(notes[i].Note[:min(len(notes[i].Note), text.LongLine)], "\n")
		room -= noteGap
		if width := text.Width(note, 1); width <= room {
			notes[i].Note, room = note, room-width
			continue
		}
		var kept []rune
		if room >= shortestNote {
			kept = []rune(note)
			kept = kept[:min(len(kept), room)]
			for text.Width(string(kept), 1) >= room {
				kept = kept[:len(kept)-1]
			}
		}
		notes[i].Note = string(kept) + "…"
		return notes[:i+1]
	}
	return notes
}
