package hotreload_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

// memberKinds declare a method Part<I>(int n) that uses the constant <K>, with whatever else it needs.
var memberKinds = []string{
	"public static int Part<I>(int n) { int local = n * <K>; return local + 1; }",
	"public static int Part<I>(int n) => Enumerable.Range(0, 3).Select(i => i * <K> + n).Sum();",
	"public static int Part<I>(int n) => Later<I>(n).Result;\n" +
		"static async Task<int> Later<I>(int n) { int kept = n + <K>; await Task.Yield(); return kept * 2; }",
	"public static int Part<I>(int n) => Items<I>(n).Sum();\n" +
		"static IEnumerable<int> Items<I>(int n) { yield return n; yield return <K>; }",
	"public static int Part<I>(int n) => Size<I>(n) + Size<I>(\"ab\");\nstatic int Size<I><T>(T item) => $\"{item}\".Length * <K>;",
	"public static int Part<I>(int n) => new Calc { field<I> = n }.Property<I>;\nint field<I>;\nint Property<I> => field<I> - <K>;",
	"public static int Part<I>(int n) => new Holder<I><long>(n).Read();\n" +
		"class Holder<I><T>(T item)\n{\npublic int Read() => item.GetHashCode() + <K>;\n}",
	"public static int Part<I>(int n) { return Inner(<K>); int Inner(int k) => k ^ n; }",
}

// statementKinds change the total of the method in which the program stops.
var statementKinds = []string{
	"total += <K>;",
	"int extra<I> = first * <K>; total -= extra<I>;",
	"for (int i<I> = 0; i<I> < 2; i<I>++) { total += i<I> + <K>; }",
	"if (total % 2 == 0) { total ^= <K>; } else { total++; }",
	"try { total += checked(first * <K>); } catch (OverflowException) { total = 0; }",
}

type piece struct {
	template     string
	id, constant int
}

func (p piece) String() string {
	return strings.NewReplacer("<I>", fmt.Sprint(p.id), "<K>", fmt.Sprint(p.constant)).Replace(p.template)
}

// sample is the source of the program's two changing files.
type sample struct {
	members, statements []piece
	padding, pieces     int
}

func (s *sample) change(random *rand.Rand) {
	fresh := func(kinds []string) piece {
		s.pieces++
		return piece{kinds[random.IntN(len(kinds))], s.pieces, random.IntN(1000)}
	}
	switch choice := random.IntN(8); {
	case choice == 0:
		s.padding = (s.padding + 1 + random.IntN(5)) % 7
	case choice <= 2 && len(s.members) > 0:
		s.members[random.IntN(len(s.members))].constant += 1 + random.IntN(9)
	case choice <= 4:
		s.members = slices.Insert(s.members, random.IntN(len(s.members)+1), fresh(memberKinds))
	case choice == 5 && len(s.statements) > 0:
		s.statements[random.IntN(len(s.statements))].constant += 1 + random.IntN(9)
	case choice == 6 && len(s.statements) > 0:
		i := random.IntN(len(s.statements))
		s.statements = slices.Delete(s.statements, i, i+1)
	default:
		s.statements = slices.Insert(s.statements, random.IntN(len(s.statements)+1), fresh(statementKinds))
	}
}

func (s *sample) files(namespace string) map[string]string {
	var members, calls, statements strings.Builder
	for _, member := range s.members {
		fmt.Fprintln(&members, member)
		fmt.Fprintf(&calls, " + Part%d(n)", member.id)
	}
	for _, statement := range s.statements {
		fmt.Fprintln(&statements, statement)
	}
	head := fmt.Sprintf("namespace %s;\n%s", namespace, strings.Repeat("\n", s.padding))
	return map[string]string{
		calc: fmt.Sprintf("%spublic class Calc\n{\n%spublic static int Sum(int n) => n%s;\n}\n", head, &members, &calls),
		work: fmt.Sprintf(`%spublic static class Work
{
public static string Run(int n)
{
int first = n * 3;
int total = first + 1; // stop
total *= 2; // next
%sreturn $"{total} {Calc.Sum(n)}";
}
public static string Guarded() => "";
public static Task<string> Waiting() => null;
}
`, head, &statements),
	}
}

// freshAnswers builds every version afresh, each in a namespace of its own, and gives each one's answer to its number.
func freshAnswers(t *testing.T, versions []map[string]string) []string {
	files := map[string]string{"nuget.config": rig.NoFeeds, "Fresh.csproj": rig.ConsoleProject(t)}
	files["Main.cs"] = "global using System; global using System.Linq; global using System.Collections.Generic;\n" +
		"global using System.Threading.Tasks;\n"
	for n, version := range versions {
		for name, content := range version {
			files[fmt.Sprint(n, filepath.Base(name))] = strings.Replace(content, "namespace Sample", fmt.Sprint("namespace V", n), 1)
		}
		files["Main.cs"] += fmt.Sprintf("Console.WriteLine(V%d.Work.Run(%[1]d));\n", n)
	}
	command := rig.SDK(t).Command("run", "--disable-build-servers", "--property:WarningLevel=0")
	command.Dir = rig.Dir(t, files)
	printed, err := command.CombinedOutput()
	answers := strings.Split(strings.TrimSpace(string(printed)), "\n")
	if err != nil || len(answers) != len(versions) {
		t.Fatalf("the fresh build: %v\n%s", err, printed)
	}
	return answers
}

func TestSeededEditsGiveWhatAFreshBuildDoes(t *testing.T) {
	rig.Slow(t)
	edits, roots := 16, []string{rig.SDK(t).Root}
	if rig.Long() {
		edits, roots = 200, append(append(roots, os.Getenv("FLIGHTDECK_TEST_NEWEST_SDK")), filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))...)
	}
	random, s := rand.New(rand.NewPCG(20, uint64(edits))), &sample{}
	versions := []map[string]string{s.files("Sample")}
	for range edits {
		for range 1 + random.IntN(2) {
			s.change(random)
		}
		versions = append(versions, s.files("Sample"))
	}
	answers := freshAnswers(t, versions)
	for _, root := range roots {
		sdk, err := dotnet.At(root)
		if err != nil {
			t.Fatalf("an SDK is missing, which `make test` installs and scripts/env.sh names: %v", err)
		}
		t.Run(sdk.Version, func(t *testing.T) {
			t.Setenv("DOTNET_ROOT", sdk.Root)
			replay(t, versions, answers)
		})
	}
}

// replay makes each edit in turn: a third while the program runs, a third while it is stopped in the edited method, and
// a third by a step in that method.
func replay(t *testing.T, versions []map[string]string, answers []string) {
	dir := unpack(t, "console.txtar", versions[0])
	rig.Write(t, filepath.Join(dir, ".cascade-ide", "settings.toml"), "[hot_reload]\non_save = false\n")
	d := open(t, dir)
	d.launch(false)
	d.expectAnswer("0", answers[0])
	d.breakAt(work, "// stop")
	for n := 1; n < len(versions); n++ {
		write := func() {
			for name, content := range versions[n] {
				rig.Write(t, d.Abs(name), content)
			}
		}
		if n%3 == 0 {
			write()
			d.reload()
		}
		d.send(fmt.Sprint(n))
		d.awaitStop()
		write()
		if n%3 == 1 {
			d.reload()
			d.expectPlace(work, "// stop")
		}
		if step := d.agent.Call("step_over", nil); step.Text("reason") != "step" {
			t.Fatalf("the step after edit %d gives %s\n%s", n, step, d.Output.Text(host.CategoryConsole, host.CategoryStderr))
		}
		d.expectPlace(work, "// next")
		d.expectValue("total", fmt.Sprint(3*n+1))
		d.resume()
		if got := d.answer(); got != answers[n] {
			t.Fatalf("edit %d gives %s, and a fresh build %s:\n%s", n, got, answers[n], versions[n])
		}
	}
}
