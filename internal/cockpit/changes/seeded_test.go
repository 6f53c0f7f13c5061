package changes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/testkit/rig"
)

// seeded makes one known edit, or none, to each of many methods, and expects to be told exactly those.
func (w workspace) seeded(t *testing.T) {
	const methods, file = 30, "Lib/Ring2.cs"
	method := func(name, parameters string, n, factor int) string {
		return fmt.Sprintf("    public static int %s(%s)\n    {\n        var v%[3]d = a * %[4]d + %[3]d;\n"+
			"        return v%[3]d > %[3]d ? v%[3]d - %[3]d : v%[3]d;\n    }\n", name, parameters, n, factor)
	}
	kept := rig.Read(t, w.Abs(file))
	write := func(own, other []string) {
		rig.Write(t, w.Abs(file), kept+"class Own\n{\n"+strings.Join(own, "")+"}\nclass Other\n{\n"+strings.Join(other, "")+"}\n")
	}
	var original []string
	for n := range methods {
		original = append(original, method(fmt.Sprint("M", n), "int a", n+100, 2))
	}
	write(original, nil)
	commitAll(t, w.Root)
	rounds := 3
	if rig.Long() {
		rounds = 100
	}
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		var own, other, want, got []string
		for n, code := range original {
			name := fmt.Sprint("M", n)
			switch random.IntN(8) {
			case 0:
				own, want = append(own, code, method("New"+name, "int a", n+500, 7)), append(want, "added Own.New"+name)
			case 1:
				want = append(want, "removed Own."+name)
			case 2:
				own, want = append(own, method("Now"+name, "int a", n+100, 2)), append(want, "renamed Own.Now"+name)
			case 3:
				other, want = append(other, code), append(want, "moved Other."+name)
			case 4:
				own, want = append(own, method(name, "int a, int b", n+100, 2)), append(want, "signature Own."+name)
			case 5:
				own, want = append(own, method(name, "int a", n+100, 3)), append(want, "body Own."+name)
			case 6:
				own, want = append(own, strings.ReplaceAll(code, ";\n", " ; // so\n")), append(want, "cosmetic Own."+name)
			default:
				own = append(own, code)
			}
		}
		write(own, other)
		for _, member := range w.compare(t, "").Members {
			got = append(got, member.Change+" "+member.Label)
		}
		slices.Sort(want)
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d, -want +got:\n%s", seed, diff)
		}
	}
}
