namespace Flightdeck.Adapter.Engine;

/// <summary>The arguments that launch and attach share.</summary>
internal sealed class Options(Json arguments)
{
    // This is long enough for a query over a large collection, and short enough that a hang is only a nuisance.
    private const int DefaultTimeout = 5000;

    // Getters and ToString run unasked, many at a time, so they get less time.
    private const int LongestImplicitTimeout = 1500;

    public bool JustMyCode { get; } = arguments.Flag("justMyCode", true);

    public bool StopAtEntry { get; } = arguments.Flag("stopAtEntry");

    public bool StepFiltering { get; } = arguments.Flag("enableStepFiltering", true);

    /// <summary>Whether the user's modules are loaded so that they can be edited.</summary>
    public bool AllowsEdits { get; } = arguments.Flag("flightdeckEdits");

    /// <summary>The file into which the program records itself, if it does.</summary>
    public string? Ring { get; } = arguments.Text("flightdeckRing");

    public bool RequireExactSource { get; } = arguments.Flag("requireExactSource", true);

    /// <summary>Milliseconds for a call that the user asked for.</summary>
    public int Timeout { get; } = arguments.Number("evaluationTimeout") is > 0 and int given ? given : DefaultTimeout;

    /// <summary>
    /// Whether getters and ToString methods may run to show values. The argument is that of VS Code's C# debugger.
    /// </summary>
    public bool ImplicitEvaluation { get; } = arguments.Object("expressionEvaluationOptions")
        .Flag("allowImplicitFuncEval", true);

    public int ImplicitTimeout => Math.Min(Timeout, LongestImplicitTimeout);

    /// <summary>Whether the client is on another machine, so that the files of this one are of no use to it.</summary>
    public bool ClientIsRemote { get; } = arguments.Flag("flightdeckClientIsRemote");

    public SourceMap Sources { get; } = new(arguments.Object("sourceFileMap"));

    /// <summary>A folder to search for source files that are not where their PDB says.</summary>
    public string? WorkspaceFolder { get; } = arguments.Text("workspaceFolder") ?? arguments.Text("cwd");

    public LibraryOptions Libraries { get; } = new(arguments);
}
