package replay_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// declarations start the method that a seeded program runs on each of its threads.
const declarations = `int a = who, b = 2; long big = 1L << 40; double ratio = 0.5; float part = 1.5f; decimal money = 1.50m;
bool flag = false; char letter = 'a'; byte small = 250; string text = "t"; int? maybe = null; object any = null;
Colour colour = Colour.Red; Rights rights = Rights.Read; Point point = new Point(1, 2); (int, string) pair = (1, "one");
Node node = new Node { Id = who }; Tag tag = new Tag("tag", 1, Colour.Blue); Box<Point> box = new Box<Point>();
int[] numbers = new int[4]; Point[] points = new Point[2]; List<int> list = new List<int>(); int[,] grid = new int[2, 2];
Dictionary<string, int> table = new Dictionary<string, int>(); DateTime when = new DateTime(2020, 2, 29); TimeSpan span = default;
HashSet<int> set = new HashSet<int>(); int captured = 0; Func<int, int> add = n => captured += n;
const int Limit = 9; Type kind = typeof(List<Point>); Func<int> made = Expression.Lambda<Func<int>>(Expression.Constant(1)).Compile();`

// statements are what a seeded program is made of. # stands for a small number.
var statements = []string{
	"a = a * 31 + #;", "b ^= a >> 3;", "(a, b) = (b, a);", "big = big * # - a;", "ratio = ratio * 1e5 / (# + 0.25);", "part /= # + 2;",
	"money = money * 1.1m + #;", "flag = !flag;", "letter = (char)(letter + #);", "small += #;", `text += "é\n\"" + #;`,
	`text = new string('x', 20 + #);`, "maybe = flag ? null : #;", "any = a;", "any = node;", "any = point;", "colour = (Colour)(# % 4);",
	"rights ^= (Rights)#;", "point.X = b;", "point.Move(#);", "point = default;", "pair = (a, text);", "pair.Item1++;",
	"node.Id += #;", "node.Place.Move(#);", "node.Place = point;", "node.Name = text;", "node.Marks.Add(#);",
	"node = new Node { Id = #, Next = node };", "tag = tag with { Weight = a };", "point = box.Swap(point);",
	"point = await box.Later(default, new Point(a, #));", "numbers[# % 4] = a;", "numbers[# % 4] += b;", "Array.Reverse(numbers);",
	"points[# % 2].Y = a;", "points[# % 2] = point;", "grid[# % 2, 1] = a;", "list.Add(a);", "list.Insert(0, #);", "list.Clear();",
	"list.Sort((x, y) => y.CompareTo(x));", `table["k" + #] = a;`, `table.Remove("k" + #);`, `table.TryGetValue("k" + #, out b);`,
	"when = when.AddMinutes(# * 1000.5);", "span += TimeSpan.FromHours(# * 7.25);", "b = add(#);", "captured--;", "Kit.Bump(ref a, #);",
	"Kit.Bump(ref node.Id, #);", "Kit.Bump(ref numbers[1], #);", "Interlocked.Increment(ref node.Id);", "a = Kit.Spans(#);", "b = Kit.Fixed(#);",
	"b = await Kit.Slow(#);", "await Task.Yield();", "await Task.Run(() => captured += #);", "lock (typeof(Kit)) Kit.Shared += #;",
	"foreach (int item in Kit.Count(#)) { b += item; if (flag) break; }", "for (int i = 0; i < 2; i++)\n{\nb += i; // stop\n}",
	"try { a = Kit.Risky(1); a = Kit.Risky(3 * #); } catch (InvalidOperationException failure) when (Kit.Accepts(failure, #))\n{\nb = failure.Message.Length; // stop\n}" +
		"\ncatch (Exception) { b = -1; } finally { flag = true; }",
	"list = null; (list ??= new List<int>()).Add(#);", "any = new Bag { #, a };", "node.Any = new Bag { # };", "Kit.Put(list, #);",
	"any = set; numbers.Where(set.Add).ToList();", "Array.ForEach(numbers, list.Add);",
	`typeof(Node).GetField("Id").SetValue(node, #);`, "numbers.AsSpan().Fill(#);", "a = b switch { > 5 => 1, < 0 => Kit.Spans(#), _ => b };",
}

// seededProgram builds a program in which two threads run some statements. It has each statement once if count is their number.
func seededProgram(t *testing.T, seed uint64, count, stopEvery int) daptest.Sample {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, seed))
	var body strings.Builder
	order := random.Perm(len(statements))
	for i := range count {
		statement := statements[order[i%len(order)]]
		for strings.Contains(statement, "#") {
			statement = strings.Replace(statement, "#", fmt.Sprint(1+random.IntN(7)), 1)
		}
		if body.WriteString(statement); i%stopEvery == 0 && !strings.Contains(statement, "\n") {
			body.WriteString(" // stop")
		}
		body.WriteString("\n")
	}
	return build(t, fmt.Sprintf(`using System; using System.Collections.Generic; using System.Linq; using System.Linq.Expressions;
using System.Threading; using System.Threading.Tasks;
static class Program
{
static async Task<string> Work(int who)
{
%s
%s
return $"{a} {b} {big} {money} {text} {node.Id} {list.Count} {numbers[1]} {captured}"; // stop
}
static void Main()
{
string first = null;
var other = new Thread(() => first = Work(1).Result);
other.Start();
string second = Work(2).Result;
other.Join();
Console.WriteLine(first + second); // stop
}
}
`, declarations, &body))
}

func build(t *testing.T, program string) daptest.Sample {
	t.Helper()
	return daptest.Build(t, "Recorded", fstest.MapFS{
		"Program.cs": {Data: []byte(program)}, "Kit.cs": {Data: []byte(rig.Read(t, "testdata/Kit.cs"))},
		"nuget.config": {Data: []byte(rig.NoFeeds)}, "Recorded.csproj": {Data: []byte(rig.ConsoleProject(t))},
	})
}
