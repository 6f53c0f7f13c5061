using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Does the work that is slow the first time in advance, so that the first real request finds Roslyn loaded and jitted.
/// </summary>
internal static class WarmUp
{
    // Only short methods are rehearsed. Binding cannot be interrupted, so a long one could overrun the time limit.
    private const int RehearsedLength = 4000;
    private static readonly TimeSpan Rehearsal = TimeSpan.FromMilliseconds(600);

    private const string Code = """
        class Sample(ISource source) { async Task<int> Run(List<int> items)
        {
            if (items.Count == 0) { throw new ArgumentException($"{nameof(items)} is empty"); }
            foreach (var item in items.Where(i => i > 0).Select(i => i.ToString()))
            {
                try { using var reader = new StringReader(item); await source.Read(reader?.ReadLine() ?? ""); }
                catch (IOException) { continue; }
            }
            return items switch { [var one] => one, _ => items.Sum() };
        } }
        interface ISource { Task Read(string text); }
        class Source : ISource { public Task Read(string text) => Task.CompletedTask; }
        """;

    /// <summary>Maps a made-up member, while the projects are read.</summary>
    public static async Task Run(LiveSolution live)
    {
        var request = new FlowRequest("Scratch.cs", 2, 1);
        var snapshot = live.Scratch(Code);
        Json.Utf8(await FlowQuery.Run(snapshot, request, default));
        Content.Of(new byte[Content.MostText + 1]);
        Json.Utf8(await MemberErrors.At(snapshot, request, default));
    }

    /// <summary>
    /// Maps some of the solution's own methods, which reads in the references, imports and types that most others need.
    /// </summary>
    public static async Task Rehearse(LiveSolution live, RightOfWay way)
    {
        var snapshot = await live.Current(default);
        var documents = snapshot.Solution.Projects.SelectMany(project => project.Documents).ToArray();
        new Random(0).Shuffle(documents);
        using var over = new CancellationTokenSource(Rehearsal);
        foreach (var document in documents)
        {
            var root = (await document.GetSyntaxRootAsync(over.Token))!;
            if (root.DescendantNodes().OfType<MethodDeclarationSyntax>().FirstOrDefault() is { } method
                && method.Span.Length < RehearsedLength && snapshot.PlaceOf(method) is var at)
            {
                var request = new FlowRequest(at.File, at.Line, at.Column);
                await way.GiveWay(interrupted => FlowQuery.Run(snapshot, request, interrupted), over.Token);
            }
        }
    }

    /// <summary>The first completion indexes the framework. That takes seconds, so it is done here and not at a keystroke.</summary>
    public static async Task Completion(LiveSolution live, RightOfWay way)
    {
        var snapshot = live.Scratch(Code);
        await way.GiveWay(interrupted => new Editing.Completer().List(snapshot, new("Scratch.cs", 3, 46), interrupted), default);
    }
}
