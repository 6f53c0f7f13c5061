package editor

import "testing"

func TestNotesStayWithinTheRoomThatIsLeft(t *testing.T) {
	for room, want := range map[int]string{40: "n = 1|name = a long value", 19: "n = 1|name = a …", 12: "n = 1|…"} {
		notes := make([]Decoration, 2)
		notes[0].Note, notes[1].Note = "n = 1", "name = a long value\nand more"
		notes = fitNotes(notes, room)
		if got := notes[0].Note + "|" + notes[1].Note; got != want {
			t.Errorf("in %d cells: %q, want %q", room, got, want)
		}
	}
}
