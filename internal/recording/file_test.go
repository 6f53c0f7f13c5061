package recording

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

func sample(t testing.TB) (content []byte, tape *Tape) {
	content, err := os.ReadFile("testdata/version1.fdrec")
	if err == nil {
		tape, err = read(bytes.NewReader(content))
	}
	if err != nil {
		t.Fatal(err)
	}
	return content, tape
}

func TestAFileThatCannotBeReadIsRefusedWithItsReason(t *testing.T) {
	content, _ := sample(t)
	newer := slices.Clone(content)
	newer[len(signature)]++
	for want, content := range map[string][]byte{"no recording": []byte("text"), "version 2": newer, "before its first event": content[:200]} {
		if _, err := read(bytes.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should say %q", err, want)
		}
	}
}

func TestAFilesPathsStayInTheWorkspace(t *testing.T) {
	tape := &Tape{about: about{Root: `C:\work`}}
	root := t.TempDir()
	for _, path := range []string{`C:\work\a\b.cs`, `C:\work\..\secret`, "/etc/hosts", "..", ""} {
		if found := tape.rebased(path, root); !store.Within(root, found) || strings.Contains(found, "elsewhere") == (path == `C:\work\a\b.cs`) {
			t.Errorf("%s is looked for at %s", path, found)
		}
	}
}

// askEverything puts every kind of question to some moments of a tape, which must neither fault nor hang.
func askEverything(tape *Tape) {
	r, err := Index(tape, "/workspace")
	if err != nil {
		return
	}
	moments := append(r.Throws(), r.First(), r.Last())
	for lane := range r.Lanes() {
		for at := Moment(0); at < r.End(); at += r.End()/8 + 1 {
			if m, found := r.Near(lane, at); found {
				moments = append(moments, m)
			}
		}
	}
	r.Timeline(0, r.End(), 100)
	for _, m := range moments {
		_, _ = r.Find(r.ID(m))
		for _, stride := range []Stride{Over, Into, Out} {
			r.Back(m, stride)
			r.Forward(m, stride)
			r.BackFromEnd(r.Thread(m), stride)
		}
		for _, thread := range r.Threads() {
			r.Stack(m, thread, 3)
		}
		frame := r.Top(m)
		frame.Path()
		if place, err := r.Place(frame.File, frame.Line, true); err == nil {
			_, _ = r.History(context.Background(), place, "i > 0", 0, 2)
		}
		for _, v := range frame.Variables() {
			for _, part := range slices.Concat([]Variable{v}, frame.Members(v), frame.Items(v, 0, 3)) {
				frame.Text(part.Value)
				part.Value.TypeName()
				_, _ = frame.Origin(part.Expression)
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	content, _ := sample(f)
	f.Add(content)
	f.Add(content[:len(content)-20])
	f.Fuzz(func(_ *testing.T, content []byte) {
		if tape, err := read(bytes.NewReader(content)); err == nil {
			askEverything(tape)
		}
	})
}

// damaged gets past the checksums, as a file would that was written wrong. Each four bytes of changes are a part of the
// tape, a place in it, and a new byte.
func damaged(whole *Tape, changes []byte) *Tape {
	tape := &Tape{about: whole.about, maps: [][]byte{slices.Clone(whole.maps[0])}, types: slices.Clone(whole.types)}
	parts := [][]byte{tape.maps[0], tape.types}
	for _, c := range whole.chunks {
		c.records = slices.Clone(c.records)
		tape.chunks, parts = append(tape.chunks, c), append(parts, c.records)
	}
	for ; len(changes) >= 4; changes = changes[4:] {
		part := parts[int(changes[0])%len(parts)]
		part[(int(changes[1])<<8|int(changes[2]))%len(part)] = changes[3]
	}
	return tape
}

func FuzzTape(f *testing.F) {
	_, whole := sample(f)
	f.Add([]byte{2, 1, 4, 7, 3, 0, 40, 9})
	f.Fuzz(func(_ *testing.T, changes []byte) { askEverything(damaged(whole, changes)) })
}

func TestSeededDamageNeverFaults(t *testing.T) {
	_, whole := sample(t)
	rounds := 40
	if rig.Long() {
		rounds = 2000
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		var changes []byte
		for range 1 + random.IntN(6) {
			part, value := random.IntN(2+len(whole.chunks)), []int{random.IntN(20), random.IntN(256)}[random.IntN(2)]
			if part < 2 {
				value = '0' + random.IntN(10)
			}
			changes = append(changes, byte(part), byte(random.IntN(256)), byte(random.IntN(256)), byte(value))
		}
		t.Run(fmt.Sprintf("%x", changes), func(*testing.T) { askEverything(damaged(whole, changes)) })
	}
}

func FuzzExpression(f *testing.F) {
	_, tape := sample(f)
	r, err := Index(tape, "/workspace")
	if err != nil {
		f.Fatal(err)
	}
	for _, text := range []string{`van?.Parcels[0].Label + "\n" == "x" ? -1.5m / 3 : ~0xFFul`, "Size.Large != parcel.Size || nothing is null", "'", "1e", "counts[i"} {
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		frame := r.Top(r.Last())
		if v, err := frame.Evaluate(text); err == nil {
			frame.Text(v)
			_, _ = frame.Origin(text)
		}
	})
}
