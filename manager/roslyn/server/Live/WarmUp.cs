using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Maps a made-up member while the projects are read, so that the first real request finds Roslyn loaded and jitted.
/// </summary>
internal static class WarmUp
{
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

    public static async Task Run(LiveSolution live)
    {
        var request = new FlowRequest("Scratch.cs", 2, 1);
        var snapshot = live.Scratch(Code);
        Json.Utf8(await FlowQuery.Run(snapshot, request, default));
        Json.Utf8(await MemberErrors.At(snapshot, request, default));
    }

    /// <summary>
    /// The first completion indexes the framework, which takes seconds that should not fall on a keystroke.
    /// </summary>
    public static async Task Completion(LiveSolution live) =>
        await new Editing.Completer().List(live.Scratch(Code), new("Scratch.cs", 3, 46), default);
}
