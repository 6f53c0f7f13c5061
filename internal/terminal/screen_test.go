package terminal

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", map[bool]string{false: "10", true: "500"}[rig.Long()])
	m.Run()
}

type cleaner interface{ Cleanup(func()) }

func printed(t cleaner, size Size, pieces ...string) *Screen {
	s := NewScreen(size, io.Discard)
	t.Cleanup(s.Close)
	for _, piece := range pieces {
		s.Print([]byte(piece))
	}
	return s
}

// picture joins a frame's rows with "|", or with "+" where a line wraps.
func picture(f *Frame) string {
	var text strings.Builder
	for number := f.First; number <= f.All().To.Row; number++ {
		text.WriteString(f.Row(number).Text + map[bool]string{false: "|", true: "+"}[f.Row(number).Wrapped])
	}
	return strings.TrimSuffix(text.String(), "|")
}

func same[T any](t interface{ Errorf(string, ...any) }, what string, got, want T) {
	if difference := cmp.Diff(want, got, cmp.AllowUnexported(Modes{})); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func TestOutputIsShownAsXtermShowsIt(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"a line wraps":                     {"0123456789ab", "01234567+89ab"},
		"a full row is no wrap":            {"01234567\r\nab", "01234567|ab"},
		"a space ends a wrapped row":       {"0123456 ab", "0123456 +ab"},
		"a wide character fills the row":   {"012345漢x", "012345漢+x"},
		"a wide character does not fit":    {"0123456漢x", "0123456+漢x"},
		"a wide character after a full":    {"01234567漢", "01234567+漢"},
		"an accent":                        {"e\u0301x", "e\u0301x"},
		"progress":                         {"10%\r20%\r\x1b[Kdone", "done"},
		"rows scroll":                      {"a\r\nb\r\nc\r\nd\r\ne", "a|b|c|d|e"},
		"a count of zero is one":           {"abc\x1b[0Dx", "abx"},
		"inserting":                        {"ac\b\x1b[4hb\x1b[4l", "abc"},
		"erasing up to the cursor":         {"abc\r\ndefg\x1b[2;2H\x1b[1J", "|  fg"},
		"erasing the scrollback only":      {"a\r\nb\r\nc\r\nd\x1b[3J", "b|c|d"},
		"clear":                            {"a\r\nb\r\nc\r\nd\x1b[H\x1b[2J\x1b[3Jx", "x"},
		"repeating":                        {"─\x1b[3b", "────"},
		"line drawing":                     {"\x1b(0lqk\x1b(Bq", "┌─┐q"},
		"a margin below the screen":        {"\x1b[2;99ra\r\nb\r\nc\r\nd", "a|c|d"},
		"the alternate screen leaves none": {"a\x1b[?1049hb\r\nc\r\nd\r\ne\x1b[?1049lf", "af"},
		"a title with a byte like ST":      {"\x1b]0;Ü✜x\aa", "a"},
		"the clipboard is not written":     {"\x1b]52;c;ZXZpbA==\x1b\\a", "a"},
		"a link shows only its text":       {"\x1b]8;;http://x\x1b\\a\x1b]8;;\x1b\\", "a"},
		"bytes that are no text":           {"a\xff\xc3(", "a\ufffd\ufffd("},
	} {
		size := Size{8, 3}
		same(t, name, picture(printed(t, size, c.output).Frame()), c.want)
		var single []string
		for i := range len(c.output) {
			single = append(single, c.output[i:i+1])
		}
		same(t, name+", byte by byte", picture(printed(t, size, single...).Frame()), c.want)
	}
}

func TestColoursAndQueries(t *testing.T) {
	var replies bytes.Buffer
	s := NewScreen(Size{20, 3}, &replies)
	s.Print([]byte("\x1b]2;a;b\a\x1b[1;31ma\x1b[0;38;5;200;48;2;1;2;3mb\x1b[mc\x1b[6n\x1b[5n\x1b]52;c;?\a\x1b[21t"))
	s.Close()
	var styles []Style
	for cell := range s.Frame().Row(0).Cells() {
		styles = append(styles, cell.Style)
	}
	same(t, "the styles", styles, []Style{{Ink: indexedColor | 1, Marks: Bold}, {Ink: indexedColor | 200, Paper: directColor | 0x010203}, {}})
	same(t, "the replies, with none about the clipboard or the title", replies.String(), "\x1b[1;4R\x1b[0n")
	same(t, "the title", s.Frame().Title, "a;b")
}

var plainPiece = rapid.SampledFrom([]string{
	"a", "word ", "0123456789", " ", "\t", "\r\n", "\r\n", "\r\r\n", "漢", "é", "👍", "\xff",
	"\x1b[31m", "\x1b[1;38;5;99m", "\x1b[38;2;9;8;7m", "\x1b[m",
})

func cellsOf(f *Frame) (all [][]Cell) {
	for number := f.First; number < f.End(); number++ {
		all = append(all, slices.Collect(f.Row(number).Cells()))
	}
	return all
}

func TestSeededFloodsLookAsTheEmulatorWouldShowThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := Size{rapid.IntRange(4, 30).Draw(t, "columns"), rapid.IntRange(2, 6).Draw(t, "rows")}
		before, flood := rapid.SliceOf(plainPiece).Draw(t, "before"), rapid.SliceOf(plainPiece).Draw(t, "flood")
		fast := printed(t, size, before...)
		if !fast.flood([]byte(strings.Join(flood, ""))) {
			t.Skip("the cursor is at the edge")
		}
		fast.Print([]byte("xy"))
		got, want := fast.Frame(), printed(t, size, slices.Concat(before, flood, []string{"xy"})...).Frame()
		same(t, "the rows", picture(got), picture(want))
		same(t, "the cells", cellsOf(got), cellsOf(want))
		same(t, "the cursor", got.Cursor, want.Cursor)
	})
}

func TestSeededResizingLosesNoText(t *testing.T) {
	sizes := rapid.Custom(func(t *rapid.T) Size {
		return Size{rapid.IntRange(4, 30).Draw(t, "columns"), rapid.IntRange(2, 8).Draw(t, "rows")}
	})
	rapid.Check(t, func(t *rapid.T) {
		s, want := printed(t, sizes.Draw(t, "size")), ""
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			piece := rapid.SampledFrom([]string{"a", "0123456789", "x y", "漢", "\r\n", "resize", "behind"}).Draw(t, "piece")
			switch piece {
			case "resize":
				s.Resize(sizes.Draw(t, "size"))
			case "behind":
				s.Print([]byte("\r\n\x1b[?1049hfull screen"))
				want += "\n"
				s.Resize(sizes.Draw(t, "size"))
				s.Print([]byte("\x1b[?1049l"))
			default:
				s.Print([]byte(piece))
				want += strings.TrimPrefix(piece, "\r")
			}
		}
		same(t, "the text", s.Frame().String(), strings.TrimRight(want, "\n"))
	})
}

func TestLinesWrapAnew(t *testing.T) {
	s := printed(t, Size{8, 3}, "0123456789\r\n$ ")
	s.Resize(Size{4, 3})
	same(t, "narrower", picture(s.Frame()), "0123+4567+89|$")
	s.Resize(Size{20, 3})
	same(t, "wider", picture(s.Frame()), "0123456789|$")
	same(t, "the cursor", s.Frame().Cursor, Place{1, 2})
	s.Clear()
	same(t, "cleared", picture(s.Frame()), "$")
}

func TestFloodsStayWithinTheScrollback(t *testing.T) {
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	line := strings.Repeat("x", 70)
	for name, c := range map[string]struct {
		start, piece string
		count, rows  int
	}{
		"lines":                {"", line + "\r\n", 12_000, Scrollback + 4},
		"one line":             {"", line, 12_000, Scrollback + 4},
		"the alternate screen": {"\x1b[?1049h", line + "\r\n", 1_000, 4},
		"an endless string":    {"\x1b]0;", line, 100_000, 4},
	} {
		s := printed(t, Size{80, 4}, c.start)
		before := heap()
		for range c.count / 500 {
			s.Print([]byte(strings.Repeat(c.piece, 500)))
		}
		if grown := int64(heap() - before); grown > 4<<20 {
			t.Errorf("%s: the heap has grown by %d bytes", name, grown)
		}
		same(t, name+": the rows", s.Frame().End()-s.Frame().First, c.rows)
	}
}

func TestFindingAndSelecting(t *testing.T) {
	f := printed(t, Size{10, 3}, "an Error 漢 error\r\nsrc/a.cs (x)\r\n\r\nerror").Frame()
	same(t, "any case", f.Find("error"), []Range{{Place{0, 3}, Place{0, 8}}, {Place{1, 3}, Place{1, 8}}, {Place{5, 0}, Place{5, 5}}})
	same(t, "a capital", len(f.Find("Error")), 1)
	same(t, "across a wrap", f.Text(f.Find("r 漢 e")[0]), "r 漢 e")
	same(t, "a word", f.Text(f.Word(Place{2, 4})), "src/a.cs")
	same(t, "a line", f.Text(f.Line(Place{1, 0})), "an Error 漢 error")
}

func TestLinksAsToolsPrintThem(t *testing.T) {
	for output, want := range map[string]string{
		"/w/My App/Prog^ram.cs(12,5): error CS1002: ; expected [/w/a.csproj]": "/w/My App/Program.cs 12 5",
		"   at A.B.Main(String[] x) in /^w/Program.cs:line 7":                 "/w/Program.cs 7 0",
		"src/a.b.cs:3^:9: match":              "src/a.b.cs 3 9",
		`  File "^tool.py", line 4, in main`:  "tool.py 4 0",
		`C:\w^\a.cs(1,2,3,4): warning`:        `C:\w\a.cs 1 2`,
		"Make^file:20: stop":                  "Makefile 20 0",
		"modified:   ^README.md":              "README.md 0 0",
		"(see http://local^host:5000/a?b=1).": "http://localhost:5000/a?b=1 0 0",
	} {
		at := strings.Index(output, "^")
		var got []string
		for _, link := range printed(t, Size{20, 9}, strings.Replace(output, "^", "", 1)).Frame().Links(Place{at / 20, at % 20}) {
			got = append(got, fmt.Sprint(link.Address+link.File, " ", link.Line, link.Column))
		}
		if !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", output, got, want)
		}
	}
}

func TestInput(t *testing.T) {
	modes := printed(t, Size{8, 3}, "\x1b[?1;2004;1002;1006h").Frame().Modes
	for want, got := range map[string]string{
		"\x1b[A": Modes{}.Encode(Key{Name: "Up"}), "\x1bOA": modes.Encode(Key{Name: "Up"}),
		"\x1b[1;5D": modes.Encode(Key{Name: "Left", Ctrl: true}), "\x1b[3;2~": modes.Encode(Key{Name: "Delete", Shift: true}),
		"\x03": modes.Encode(Key{Name: "C", Ctrl: true}), "\x1bb": modes.Encode(Key{Name: "B", Alt: true}),
		"\x1b\x7f": modes.Encode(Key{Name: "Backspace", Alt: true}), "\x1bOP": Modes{}.Encode(Key{Name: "F1"}),
		"":                            modes.Encode(Key{Name: "C", Ctrl: true, Shift: true}) + modes.Report(Mouse{Moved: true}),
		"\x1b[200~a[201~\rb\x1b[201~": modes.Paste("a\x1b[201~\r\nb"),
		"\x1b[<0;3;2m":                modes.Report(Mouse{Button: ansi.MouseLeft, X: 2, Y: 1, Released: true}),
	} {
		same(t, "the input", got, want)
	}
}

// survive prints output with a resize in its middle, and checks what must hold whatever a program prints.
func survive(t interface {
	cleaner
	Fatalf(string, ...any)
}, output []byte, columns, rows uint8) {
	s := printed(t, Size{10, 4}, string(output[:len(output)/2]))
	s.Resize(Size{int(columns % 40), int(rows % 10)})
	s.Print(output[len(output)/2:])
	s.Resize(Size{7, 3})
	s.End("over")
	f := s.Frame()
	for number := f.First; number < f.End(); number++ {
		if width := f.Row(number).Width(); width > f.Columns {
			t.Fatalf("row %d is %d wide", number, width)
		}
		f.Links(Place{number, 1})
		f.Word(Place{number, 1})
	}
	if f.Cursor.Row < f.Top() || f.Cursor.Row >= f.End() || f.FullScreen {
		t.Fatalf("after the end, the frame is %+v", f)
	}
}

func TestSeededSequencesNeverBreakTheScreen(t *testing.T) {
	number := rapid.SampledFrom([]string{"", "0", "1", "2", "3", "4", "6", "7", "20", "47", "69", "1047", "1048", "1049", "99999999"})
	sequence := rapid.Custom(func(t *rapid.T) string {
		return "\x1b[" + rapid.SampledFrom([]string{"", "", "?"}).Draw(t, "prefix") +
			strings.Join(rapid.SliceOfN(number, 1, 2).Draw(t, "numbers"), ";") +
			string(rapid.RuneFrom([]rune("@ABCDEFGHIJKLMPSTXZ`abdefghhhlnrrsu")).Draw(t, "final"))
	})
	other := rapid.SampledFrom([]string{"\n", "\r", "\b", "\u0301", "\x1b7", "\x1b8", "\x1bM", "\x1bH", "\x1bc", strings.Repeat("ab漢", 300)})
	rapid.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOfN(rapid.OneOf(sequence, plainPiece, other), 20, 100).Draw(t, "output"), "")
		survive(t, []byte(output), rapid.Uint8().Draw(t, "columns"), rapid.Uint8().Draw(t, "rows"))
	})
}

func FuzzOutput(f *testing.F) {
	for _, seed := range []string{
		"a\x1b[2;99r\x1b[9S\x1b[9T漢\x1b[4h漢漢漢漢漢\x1b[9P", "\x1b[?69h\x1b[2;99s\x1b[9L\x1b7\x1b[9;9H\x1b7abc\x1b8x",
		"\x1b[?1049h\x1b[?6h\x1b[2;3r\n\n\n\x1b[99999999999999999999b\x1bc", "\x1b[?7l0123456789漢漢\t\x1b[3g\x1b[9Z\x1bM a.cs:1",
	} {
		f.Add([]byte(seed), uint8(5), uint8(2))
	}
	f.Fuzz(func(t *testing.T, output []byte, columns, rows uint8) { survive(t, output, columns, rows) })
}

func BenchmarkFlood(b *testing.B) {
	for name, line := range map[string]string{
		"plain":    "12:00:01 info: request 4711 took 13 ms and gave 200 for /api/orders/17\r\n",
		"coloured": "\x1b[32minfo\x1b[0m: request 4711 took 13 ms and gave \x1b[1m200\x1b[m for /api/orders/17\r\n",
		"erasing":  "\x1b[31m\x1b[Kinfo\x1b[m\x1b[K: request 4711 took 13 ms and gave 200 for /api/orders/17\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			s, batch := printed(b, Size{120, 30}), bytes.Repeat([]byte(line), batchBytes/len(line))
			b.SetBytes(int64(len(batch)))
			for b.Loop() {
				s.Print(batch)
				s.Frame()
			}
		})
	}
}
