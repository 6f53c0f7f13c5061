namespace Flightdeck.Roslyn.Reloading;

/// <summary>Asks for the deltas that bring a running program up to date with its source.</summary>
internal sealed record EditRequest
{
    /// <summary>Names the running program in every request about it.</summary>
    public string Program { get; init; } = "";

    /// <summary>Copies of the assemblies that the program runs, which no build overwrites.</summary>
    public string[] Assemblies { get; init; } = [];

    /// <summary>The source files that have changed or gone since the program started, as they were then.</summary>
    public OriginalFile[] Originals { get; init; } = [];

    /// <summary>Files that have just been written, which the server may not have noticed yet.</summary>
    public string[] Written { get; init; } = [];

    public DateTimeOffset Started { get; init; }

    /// <summary>The kinds of edit that the program's runtime allows.</summary>
    public string[] Capabilities { get; init; } = [];

    public RunningStatement[] Statements { get; init; } = [];

    /// <summary>Whether the program has taken an edit before, so that the request is void for a server that is new.</summary>
    public bool Edited { get; init; }

    /// <summary>Asks only what is wrong with the edits, including unsaved ones. No deltas are kept.</summary>
    public bool Trial { get; init; }
}

internal sealed record OriginalFile(string File, byte[] Content);

/// <summary>A statement that a frame is in, with lines and columns that count from 1.</summary>
internal sealed record RunningStatement(
    Guid Module, int Token, int Version, int Offset, string File, int Line, int Column, int EndLine, int EndColumn,
    bool Innermost, bool Begun);

/// <summary>Where a running statement lies in its method's new code.</summary>
internal sealed record MovedStatement(int Token, int Version, int Offset, int Line, int Column, int EndLine, int EndColumn);

internal sealed record LineShift(int From, int By);

internal sealed record FileMoves(string File, List<LineShift> Shifts);

/// <summary>The delta of one module. Types are the tokens of the types that it changes.</summary>
internal sealed record ModuleUpdate(
    Guid Module, int OriginalSize, byte[] Metadata, byte[] Code, byte[] Pdb, List<int> Types, List<FileMoves> Moves,
    List<MovedStatement> Statements);

/// <summary>Why an edit cannot be applied, or what it will not change.</summary>
internal sealed record Obstacle(string File, int Line, int Column, int EndLine, int EndColumn, string Id, string Message)
{
    public static Obstacle In(string file, string message) => new(file, 1, 1, 1, 1, "", message);

    public static Obstacle Of(Diagnostic diagnostic, string otherwise)
    {
        var at = diagnostic.Location.GetMappedLineSpan();
        var (start, end) = (at.StartLinePosition, at.EndLinePosition);
        return new(System.IO.File.Exists(at.Path) ? at.Path : otherwise,
            start.Line + 1, start.Character + 1, end.Line + 1, end.Character + 1, diagnostic.Id,
            diagnostic.GetMessage().Split('\n')[0].TrimEnd());
    }
}

internal sealed record ChangedFile(string File, string Text);

/// <summary>The answer to an <see cref="EditRequest"/>. If anything is blocked, there are no updates.</summary>
internal sealed class Edit
{
    public List<ModuleUpdate> Updates { get; } = [];

    public List<Obstacle> Blocked { get; } = [];

    /// <summary>Changes that are applied, but that show only after a restart, such as one in code that has run already.</summary>
    public List<Obstacle> Warnings { get; } = [];

    public List<ChangedFile> Files { get; } = [];

    public List<string> Members { get; } = [];
}
