// Package large generates a solution of any size for the benchmarks.
package large

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const projects = 20

// service is a file of 100 lines: {T} is its type, and {A} and {B} are those it uses.
const service = `namespace Large.{NS};

public sealed record {T}Item(int Id, string Name, decimal Price, IReadOnlyList<int> Parts);

public interface I{T}
{
    Task<decimal> Total{T}(int id);

    int Rank{T}(string name);
}

public sealed class {T}({IA} first, {IB} second) : I{T}
{
    private readonly Dictionary<int, {T}Item> items = [];

    public int Count => items.Count;

    public async Task<decimal> Total{T}(int id)
    {
        if (!items.TryGetValue(id, out var item))
        {
            throw new KeyNotFoundException($"no item {id}");
        }
        var total = item.Price;
        foreach (var part in item.Parts)
        {
            total += await first.Total{A}(part);
        }
        if (total > 100)
        {
            total = Discount(total, item.Name);
        }
        return total;
    }

    public int Rank{T}(string name)
    {
        var matches = items.Values
            .Where(item => item.Name.StartsWith(name, StringComparison.Ordinal))
            .OrderBy(item => second.Rank{B}(item.Name))
            .ToList();
        return matches.Count switch
        {
            0 => -1,
            1 => matches[0].Id,
            _ => first.Rank{A}(name),
        };
    }

    public async Task<bool> Load(string path)
    {
        try
        {
            using var reader = new StreamReader(path);
            while (await reader.ReadLineAsync() is { } line)
            {
                if (line.Length == 0)
                {
                    continue;
                }
                Add(line, await second.Total{B}(line.Length));
            }
            return true;
        }
        catch (IOException failure)
        {
            Console.WriteLine(failure.Message);
            return false;
        }
    }

    public void Add(string name, decimal price)
    {
        var id = Count + 1;
        for (var tries = 0; items.ContainsKey(id); tries++)
        {
            id += Rank{T}(name) + tries;
        }
        items[id] = new {T}Item(id, name, price, [id - 1]);
    }

    private decimal Discount(decimal total, string name)
    {
        switch (second.Rank{B}(name))
        {
            case < 0:
                return total;
            case 0:
                total -= 1;
                break;
            case > 10 when Count > 1:
                total *= 0.8m;
                break;
            default:
                total *= 0.9m;
                break;
        }
        return Math.Round(total, 2);
    }
}
`

// Generate writes a solution whose projects, P0 to P19, each use the two before them, and returns its file.
func Generate(dir string, lines int) (string, error) {
	files := map[string]string{"nuget.config": "<configuration><packageSources><clear /></packageSources></configuration>"}
	perProject := lines / projects / strings.Count(service, "\n")
	name := func(project, file int) (space, typ string) {
		return fmt.Sprintf("P%d.Area%d", project, file/10), fmt.Sprintf("Service%dx%d", project, file)
	}
	random := rand.New(rand.NewPCG(1, 2))
	solution := "Microsoft Visual Studio Solution File, Format Version 12.00\n"
	for p := range projects {
		project := fmt.Sprintf("P%d/P%d.csproj", p, p)
		files[project] = projectFile(p)
		solution += fmt.Sprintf("Project(\"{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}\") = \"P%d\", \"%s\", "+
			"\"{00000000-0000-0000-0000-%012d}\"\nEndProject\n", p, project, p+1)
		for f := range perProject {
			space, typ := name(p, f)
			spaceA, a := name(p, random.IntN(f+1))
			spaceB, b := name(max(0, p-1-random.IntN(2)), random.IntN(perProject))
			files[fmt.Sprintf("P%d/%s.cs", p, typ)] = strings.NewReplacer(
				"{NS}", space, "{T}", typ, "{A}", a, "{B}", b, "{IA}", spaceA+".I"+a, "{IB}", spaceB+".I"+b).Replace(service)
		}
	}
	files["Large.sln"] = solution + "Global\nEndGlobal\n"
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "Large.sln"), nil
}

func projectFile(p int) string {
	var references string
	for used := max(0, p-2); used < p; used++ {
		references += fmt.Sprintf(`<ProjectReference Include="../P%d/P%d.csproj" />`, used, used)
	}
	return `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>` +
		`<Nullable>enable</Nullable><ImplicitUsings>enable</ImplicitUsings></PropertyGroup><ItemGroup>` + references +
		`</ItemGroup></Project>`
}
