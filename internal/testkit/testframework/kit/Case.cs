using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Text;
using Xunit;

namespace Kit;

/// <summary>The end of one row of a case. Error is null if the row has passed.</summary>
internal sealed record Result(string Name, TimeSpan Duration, string Output, Exception? Error)
{
    public string? Message => Error is null or XunitException ? Error?.Message : $"{Error.GetType()} : {Error.Message}";
}

/// <summary>
/// A test. As in xUnit, each row of plain values is a case of its own, while rows that hold objects share one case.
/// </summary>
internal sealed record Case(Type Type, MethodInfo Method, FactAttribute Fact, string Name, List<object?[]> Rows)
{
    public string FullName => $"{Type.FullName}.{Method.Name}";

    public string Id => FullName + "/" + Name;

    public IEnumerable<TraitAttribute> Traits =>
        Method.GetCustomAttributes<TraitAttribute>().Concat(Type.GetCustomAttributes<TraitAttribute>());

    public static List<Case> In(Assembly assembly) =>
    [
        .. from type in assembly.GetExportedTypes()
           where !type.IsAbstract && !type.IsGenericType
           from method in type.GetMethods()
           let fact = method.GetCustomAttribute<FactAttribute>()
           where fact is not null
           from each in Of(type, method, fact)
           select each,
    ];

    /// <summary>Runs classes side by side, and the tests of one class in turn.</summary>
    public static void RunAll(IEnumerable<Case> cases, Action<Case> run) => Task.WaitAll(
    [
        .. from each in cases
           group each by each.Type into ofClass
           select Task.Factory.StartNew(() => ofClass.ToList().ForEach(run), TaskCreationOptions.LongRunning),
    ]);

    public static string Show(object? value) =>
        value is string text ? $"\"{text.ReplaceLineEndings("\\n")}\"" : Convert.ToString(value ?? "null", CultureInfo.InvariantCulture)!;

    public Result Run(object?[] row)
    {
        var (clock, output) = (Stopwatch.StartNew(), new Output());
        const BindingFlags Unwrapped = BindingFlags.DoNotWrapExceptions;
        Exception? error = null;
        try
        {
            var constructor = Type.GetConstructors()[0];
            var instance = constructor.Invoke(Unwrapped, null, constructor.GetParameters() is [] ? [] : [output], null);
            using (instance as IDisposable)
            {
                (Method.Invoke(instance, Unwrapped, null, row, null) as Task)?.GetAwaiter().GetResult();
            }
        }
        catch (Exception thrown)
        {
            error = thrown;
        }
        return new(NameOf(Fact.DisplayName ?? FullName, Method, row), clock.Elapsed, output.Text.ToString(), error);
    }

    private static IEnumerable<Case> Of(Type type, MethodInfo method, FactAttribute fact)
    {
        var name = fact.DisplayName ?? $"{type.FullName}.{method.Name}";
        var inline = method.GetCustomAttributes<InlineDataAttribute>().Select(row => row.Data);
        var computed = method.GetCustomAttributes<MemberDataAttribute>().SelectMany(member =>
            (IEnumerable<object?[]>)method.DeclaringType!.GetProperty(member.Name)!.GetValue(null)!);
        var rows = fact is TheoryAttribute ? inline.Concat(computed).ToList() : new List<object?[]> { Array.Empty<object?>() };
        return rows.All(row => row.All(value => value is null or IConvertible))
            ? rows.Select(row => new Case(type, method, fact, NameOf(name, method, row), [row]))
            : [new(type, method, fact, name, rows)];
    }

    private static string NameOf(string name, MethodInfo method, object?[] row) => row is []
        ? name
        : $"{name}({string.Join(", ", method.GetParameters().Zip(row, (parameter, value) => $"{parameter.Name}: {Show(value)}"))})";

    private sealed class Output : ITestOutputHelper
    {
        public StringBuilder Text { get; } = new();

        public void WriteLine(string message) => Text.Append(message).Append('\n');
    }
}
