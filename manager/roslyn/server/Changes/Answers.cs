using Flightdeck.Roslyn.Flow;

namespace Flightdeck.Roslyn.Changes;

/// <summary>A file's text in the base and now. A text is null where the file does not exist.</summary>
internal sealed record FileVersions(string File, string? Before, string? After);

/// <summary>The files that differ from the base. Project files are among them only if they were added or removed.</summary>
internal sealed record ChangesRequest(FileVersions[] Files, bool Callers = false);

/// <summary>Asks about one changed member. Key stands for the files, which can be left out while the server has them.</summary>
internal sealed record DetailRequest(string Key, string Id, FileVersions[]? Files);

/// <summary>A declaration in one version. Line and Column are those of its name, and its comments start at FirstLine.</summary>
internal sealed record Declared(string Symbol, string Signature, string File, int Line, int Column, int FirstLine, int LastLine);

/// <summary>A member or a type that has changed.</summary>
internal sealed record ChangedMember(string Id, string Label, string Kind, string Change, Declared? Before, Declared? After)
{
    /// <summary>The lesser changes beside the main one.</summary>
    public List<string> Also { get; init; } = [];

    /// <summary>What the text of the member does not show, such as a name that means something else now.</summary>
    public string? Note { get; init; }

    /// <summary>The lines of the present version that hold code which can run.</summary>
    public List<int> Statements { get; init; } = [];

    public List<Caller> Callers { get; set; } = [];
}

/// <summary>A member that calls or names another, with the first place at which it does so.</summary>
internal sealed record Caller(string Symbol, string Label, string File, int Line, int Column);

/// <summary>A change of a source file that lies outside its members.</summary>
internal sealed record ChangedFile(string File, bool Cosmetic, string Note);

/// <summary>A dependency between two types that was added or removed. The ids are those of the solution map.</summary>
internal sealed record ChangedDependency(string From, string To, string FromId, string ToId, string Change, bool Cycle);

/// <summary>What a change has done. Types has ids of the solution map, and Unknown the files that no project compiles.</summary>
internal sealed record ChangeList(
    List<ChangedMember> Members, List<ChangedFile> Files, List<ChangedDependency> Dependencies, List<string> Types,
    List<string> Unknown);

/// <summary>The flow of a member, an accessor, a local function or a handler in both versions.</summary>
internal sealed record FlowPair(FlowMap? Before, FlowMap? After);

/// <summary>Known is false if the request has to be repeated with the files.</summary>
internal sealed record ChangeDetail(bool Known, List<FlowPair> Flows, List<Caller> Callers);
