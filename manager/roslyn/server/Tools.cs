using Flightdeck.Roslyn.Changes;
using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Editing;
using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Reloading;
using Flightdeck.Roslyn.Testing;

namespace Flightdeck.Roslyn;

/// <summary>The server's tools.</summary>
internal sealed class Tools(Sdk sdk)
{
    private readonly ChangeQueries changes = new();
    private readonly Completer completer = new();
    private readonly QuickFixes fixes = new();
    private readonly TestListing tests = new();
    private readonly RunningPrograms programs = new(sdk);
    private Session? session;

    private sealed record Nothing;

    private sealed record OpenArguments(string Root, string[] Projects, string Cache, Variant? Variant);

    private sealed record BufferArguments(OpenBuffer[] Buffers);

    private sealed record ChangeArguments(int Serial);

    private sealed record ProgramArguments(string Program);

    private sealed record CaughtUp(int Changes);

    private sealed record EdgeArguments(string From, string To, int Limit);

    private sealed record SearchArguments(string Query, int Limit);

    private sealed record ItemArguments(string File, int Line, int Column, string Id) : Position(File, Line, Column);

    private sealed record RenameArguments(string File, int Line, int Column, string Name) : Position(File, Line, Column);

    public IReadOnlyList<Tool> All => [.. Upkeep, .. Maps, .. Navigation, .. Editing, .. Reloading];

    private Session Session => session ?? throw new RefusalException("no solution is open: call open first");

    private Tool[] Upkeep =>
    [
        Command<OpenArguments>("open", "Starts to load projects.", a =>
            session ??= new Session(sdk, a.Root, a.Projects, a.Cache, a.Variant ?? new())),
        Query<Nothing>("variants", "The target frameworks and configurations that the projects have.", (s, _, _) =>
            Task.FromResult<object>(Variants.Of(s.Plans.Values))),
        Command<BufferArguments>(
            "set_buffers", "Sets the unsaved text of files. A file without text is read from disk again.",
            a => Session.Live.SetBuffers(a.Buffers)),
        Tool.Of<Nothing>("catch_up", "Reads what has changed on disk, and counts the changes so far.",
            async (_, c) => new CaughtUp(await Session.CatchUp(c))),
        Query<Nothing>("changes_on_disk", "Counts the changes on disk that have been reported so far.", (_, _, _) =>
            Task.FromResult<object>(new CaughtUp(Session.Live.ChangesOnDisk))),
        Tool.Of<ChangeArguments>("wait_for_change", "Gives the status once its serial number differs from the one given.",
            async (a, c) => await Session.Progress.After(a.Serial, c)),
    ];

    private Tool[] Maps =>
    [
        Query<FlowRequest>("flow", "The flow map of the member at a position.", async (s, a, c) => await (a switch
        {
            { EntryOnly: true } => Session.RightOfWay.GiveWay(interrupted => FlowQuery.Run(s, a, interrupted), c),
            // Only an agent asks for callers, and its query must not start again at each key that the person types.
            { Callers: true } => FlowQuery.Run(s, a, c),
            _ => Session.RightOfWay.Take(() => FlowQuery.Run(s, a, c)),
        })),
        Query<Position>("member", "The member at the cursor, and its errors that count.", async (s, a, c) =>
            await Session.RightOfWay.GiveWay(interrupted => MemberErrors.At(s, a, interrupted), c)),
        Tool.Of<Nothing>("structure", "Projects, namespaces, types and their dependencies.",
            async (_, c) => await Session.Background.Structure(c)),
        Tool.Of<EdgeArguments>("edge_references", "The references from one node of the structure to another.",
            async (a, c) => await Session.Background.EdgeReferences(a.From, a.To, a.Limit, c)),
        Tool.Of<ChangesRequest>("changes", "The members and dependencies that differ between two versions of some files.",
            (a, c) => changes.List(Session, a, c)),
        Tool.Of<DetailRequest>("change_detail", "The callers of a changed member, and its flow in both versions.",
            (a, c) => changes.Detail(Session, a, c)),
        Query<Structure.DependentsRequest>("dependents", "What depends on a member, nearest first.", async (s, a, c) =>
            await Structure.Dependents.Find(s, a, c)),
        Query<ExpressionsRequest>("check_expressions", "What is wrong with the expressions of a probe.", async (s, a, c) =>
            await ExpressionCheck.Of(s, a, c)),
        Tool.Of<Position>("check", "What a build would report of a file, or without one of the solution.",
            async (a, c) => await Session.Check(a.File, c)),
        Query<Position>("diagnostics", "The errors and warnings of a file, without waiting for analyzers.",
            async (s, a, c) => await Session.Background.Diagnostics(s.Absolute(a.File), c)),
        Tool.Of<Position>("hints", "Runs the analyzers on an open file, and gives their suggestions.",
            async (a, c) => await Session.Background.Hints(a.File, c)),
        Tool.Of<Nothing>("known_diagnostics", "The errors and warnings that background compilation has found so far.",
            async (_, c) => await Session.Background.KnownDiagnostics(c)),
    ];

    private Tool[] Navigation =>
    [
        Query<Position>("definition", "Where the symbol at a position is declared.", async (s, a, c) =>
            await Definitions.Find(s, a, c)),
        Query<Position>("implementations", "What implements the symbol at a position.", async (s, a, c) =>
            await Definitions.Implementations(s, a, c)),
        Query<Position>("references", "The uses of the symbol at a position.", async (s, a, c) =>
            await References.Find(s, a, c)),
        Query<Position>("callers", "The calls of the member at a position.", async (s, a, c) =>
            await References.Callers(s, a, c)),
        Query<RelativesRequest>("relatives", "One level of a call or type hierarchy.", async (s, a, c) =>
            await Relatives.Find(s, a, c)),
        Query<Position>("outline", "The declarations of a file.", async (s, a, c) => await Outline.Of(s, a.File, c)),
        Query<SearchArguments>("symbols", "Types and members by name.", async (s, a, c) =>
            await SymbolSearch.Find(s, a.Query, a.Limit, c)),
        Tool.Of<TestRequest>("tests", "The tests of each test project.", async (a, c) =>
        {
            await (a.Settled ? Session.Settle(c) : Task.CompletedTask);
            return await Session.Ask(snapshot => tests.Of(snapshot, a, c), c);
        }),
    ];

    private Tool[] Editing =>
    [
        Tool.Of<Position>("complete", "What can be typed at a position.", async (a, c) =>
        {
            // Only a design-time build can add a new Razor file to its project.
            await ((await Session.Live.Current(c)).Knows(a.File) ? Task.CompletedTask : Session.Settle(c));
            return await Session.Ask(snapshot => completer.List(snapshot, a, c), c);
        }),
        Query<ItemArguments>("describe_completion", "The documentation of a completion.", async (_, a, c) =>
            await completer.Describe(a.Id, c)),
        Query<ItemArguments>("accept_completion", "The edits that insert a completion.", async (s, a, c) =>
            await completer.Accept(s, a, a.Id, c)),
        Query<Position>("signature_help", "The overloads of the call at a position.", async (s, a, c) =>
            await SignatureHelp.At(s, a, c)),
        Query<Position>("hover", "What the symbol at a position is.", async (s, a, c) => await Hover.At(s, a, c)),
        Query<Place>("classify", "What the names on some lines mean.", async (s, a, c) => await SemanticTokens.In(s, a, c)),
        Query<Place>("inlays", "The inlay hints of some lines.", async (s, a, c) =>
            await Session.RightOfWay.GiveWay(interrupted => InlayHints.In(s, a, interrupted), c)),
        Query<Position>("caret_marks", "The file's uses of the symbol at a position, and whether there are fixes.", async (s, a, c) =>
            await Session.RightOfWay.GiveWay(interrupted => CaretMarks.At(s, Session.Background.OpenFiles, a, interrupted), c)),
        Query<Position>("doc_tags", "The tags of a new documentation comment.", async (s, a, c) => await DocComment.Tags(s, a, c)),
        Query<RenameArguments>("rename", "The edits that rename a symbol.", async (s, a, c) =>
            await Renaming.Plan(s, a, a.Name, c)),
        Query<Place>("fixes", "Quick fixes and refactorings for a selection.", async (s, a, c) =>
            await fixes.List(s, Session.Background.OpenFiles, a, c)),
        Query<ItemArguments>("fix_edits", "The edits of a quick fix.", async (s, a, c) => await fixes.Edits(s, a.Id, c)),
        Query<Place>("format", "The edits that format a file, or a part of it.", async (s, a, c) =>
            await Formatting.Edits(s, a, c)),
    ];

    private Tool[] Reloading =>
    [
        Tool.Of<EditRequest>("prepare_edits", "Gets ready to compile edits for a running program.",
            async (a, c) => await programs.Prepare(Session, a, c)),
        Tool.Of<EditRequest>("compile_edit", "The deltas that bring a running program up to date.",
            async (a, c) => await programs.Compile(Session, a, c)),
        Step<ProgramArguments>("commit_edit", "Notes that the program has taken those deltas.", a => programs.Commit(a.Program)),
        Step<ProgramArguments>("end_edits", "Forgets a program that has ended.", a => programs.End(a.Program)),
    ];

    private static Tool Step<T>(string name, string description, Func<T, Task> run) =>
        Tool.Of<T>(name, description, async (arguments, _) =>
        {
            await run(arguments);
            return new Nothing();
        });

    private static Tool Command<T>(string name, string description, Action<T> run) =>
        Tool.Of<T>(name, description, (arguments, _) =>
        {
            run(arguments);
            return Task.FromResult<object>(new Nothing());
        }) with
        { InOrder = true };

    private Tool Query<T>(string name, string description, Func<Snapshot, T, CancellationToken, Task<object>> run) =>
        Tool.Of<T>(name, description, (arguments, cancel) =>
            Session.Ask(snapshot => run(snapshot, arguments, cancel), cancel));
}
