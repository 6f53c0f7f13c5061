using System.Collections.Immutable;
using System.Linq.Expressions;
using System.Reflection;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>
/// One session of Roslyn's Edit and Continue service. The service is internal, and its methods differ between SDKs. An SDK
/// whose service does not fit makes a call throw one of the exceptions that <see cref="IsUnknownSdk"/> accepts.
/// </summary>
internal sealed class DeltaCompiler
{
    private const string Contracts = "Contracts.EditAndContinue.";

    private readonly Type face = Reflected.TypeNamed("EditAndContinue.IEditAndContinueService");
    private readonly Reflected service;
    private readonly string[] capabilities;
    private readonly Func<string, string?> builtText;
    private RunningStatement[] statements = [];
    private object? session;
    private bool isPending;

    /// <summary>builtText gives a file's text as the program was built from it.</summary>
    public DeltaCompiler(string[] capabilities, Func<string, string?> builtText)
    {
        (this.capabilities, this.builtText) = (capabilities, builtText);
        var constructor = Reflected.TypeNamed("EditAndContinue.EditAndContinueService").GetConstructors().Single();
        service = new(constructor.Invoke(new object?[constructor.GetParameters().Length]));
    }

    public static bool IsUnknownSdk(Exception failure) =>
        failure is MissingMemberException or TypeLoadException or AmbiguousMatchException or InvalidCastException;

    public async Task Start(Solution built) =>
        session = (await Call(["StartDebuggingSessionAsync", "StartDebuggingSession"], built, default)).Value;

    /// <summary>Compiles the changes since the last commit. They stay pending until the next call of any method.</summary>
    public async Task<(List<Reflected> Updates, ImmutableArray<Diagnostic> Diagnostics)> Emit(
        Solution edited, RunningStatement[] running, CancellationToken cancel)
    {
        await Discard();
        statements = running;
        await Call(["BreakStateOrCapabilitiesChanged"], null, cancel);
        var results = await Call(["EmitSolutionUpdateAsync"], edited, cancel);
        isPending = results["ModuleUpdates"]["Status"].Value.ToString() == "Ready";
        var diagnostics = await results.Call(results.Value.GetType(), ["GetAllDiagnostics", "GetAllDiagnosticsAsync"],
            parameter => Argument(parameter, edited, cancel));
        return ([.. results["ModuleUpdates"]["Updates"].Items], (ImmutableArray<Diagnostic>)diagnostics.Value);
    }

    public Task Commit() => Settle("CommitSolutionUpdate");

    public Task Discard() => Settle("DiscardSolutionUpdate");

    public async Task End()
    {
        await Discard();
        await Call(["EndDebuggingSession"], null, default);
    }

    /// <summary>Translates one of the updates that <see cref="Emit"/> gives. Roslyn counts lines and columns from 0.</summary>
    public static ModuleUpdate Translate(Reflected update, int originalSize) => new(
        (Guid)update["Module"].Value, originalSize,
        update["MetadataDelta"].Bytes, update["ILDelta"].Bytes, update["PdbDelta"].Bytes,
        [.. update["UpdatedTypes"].Items.Select(token => token.Number)],
        [
            .. from file in update["SequencePoints"].Items
               let shifts = file["LineUpdates"].Items.Select(line =>
                   new LineShift(line["OldLine"].Number + 1, line["NewLine"].Number - line["OldLine"].Number))
               select new FileMoves((string)file["FileName"].Value, [.. shifts]),
        ],
        [
            .. from statement in update["ActiveStatements"].Items
               let method = statement["Method"]
               let span = statement["NewSpan"]
               select new MovedStatement(method["Token"].Number, method["Version"].Number, statement["ILOffset"].Number,
                   span["StartLine"].Number + 1, span["StartColumn"].Number + 1,
                   span["EndLine"].Number + 1, span["EndColumn"].Number + 1),
        ]);

    private static object New(string type, params object?[] arguments) =>
        Activator.CreateInstance(Reflected.TypeNamed(Contracts + type), arguments)!;

    /// <summary>The adapter reports every statement at its place in the newest code, so each is up to date.</summary>
    private static object Describe(RunningStatement statement)
    {
        var flags = $"MethodUpToDate, {(statement.Innermost ? "LeafFrame" : "NonLeafFrame")}"
            + (statement is { Innermost: true, Begun: true } ? ", PartiallyExecuted" : "");
        return New("ManagedActiveStatementDebugInfo",
            New("ManagedInstructionId", New("ManagedMethodId", statement.Module, statement.Token, statement.Version),
                statement.Offset),
            statement.File,
            New("SourceSpan", statement.Line - 1, statement.Column - 1, statement.EndLine - 1, statement.EndColumn - 1),
            Enum.Parse(Reflected.TypeNamed(Contracts + "ActiveStatementFlags"), flags));
    }

    /// <summary>An editor would say here where it has tracked the running statements to. Roslyn also finds them by itself.</summary>
    private static Delegate NoTrackedSpans(Type provider)
    {
        var invoke = provider.GetMethod("Invoke")!;
        var none = Reflected.ArrayOf(invoke.ReturnType.GenericTypeArguments[0].GenericTypeArguments[0], []);
        var parameters = invoke.GetParameters().Select(parameter => Expression.Parameter(parameter.ParameterType));
        return Expression.Lambda(provider, Expression.Constant(Reflected.Completed(invoke.ReturnType, none)), parameters)
            .Compile(preferInterpretation: true);
    }

    private async Task Settle(string how)
    {
        if (isPending)
        {
            isPending = false;
            await Call([how], null, default);
        }
    }

    private Task<Reflected> Call(string[] names, Solution? solution, CancellationToken cancel) =>
        service.Call(face, names, parameter => Argument(parameter, solution, cancel));

    private object? Argument(ParameterInfo parameter, Solution? solution, CancellationToken cancel) => parameter.Name switch
    {
        "sessionId" => session,
        "solution" => solution,
        "cancellationToken" => cancel,
        "debuggerService" or "sourceTextProvider" => Callbacks.For(parameter.ParameterType, Answer),
        "captureMatchingDocuments" => ImmutableArray<DocumentId>.Empty,
        "captureAllMatchingDocuments" or "reportDiagnostics" => false,
        "inBreakState" => true,
        "runningProjects" => parameter.ParameterType.GetField("Empty")?.GetValue(null) ?? ImmutableHashSet<ProjectId>.Empty,
        "activeStatementSpanProvider" => NoTrackedSpans(parameter.ParameterType),
        _ => throw new MissingMemberException(parameter.Member.Name, parameter.Name),
    };

    private object Answer(MethodInfo method, object?[] arguments) => method.Name switch
    {
        "PrepareModuleForUpdateAsync" => ValueTask.CompletedTask,
        _ => Reflected.Completed(method.ReturnType, method.Name switch
        {
            "GetActiveStatementsAsync" => Reflected.ArrayOf(
                Reflected.TypeNamed(Contracts + "ManagedActiveStatementDebugInfo"), statements.Select(Describe)),
            "GetAvailabilityAsync" => Activator.CreateInstance(method.ReturnType.GenericTypeArguments[0]),
            "GetCapabilitiesAsync" => capabilities.ToImmutableArray(),
            "TryGetMatchingSourceTextAsync" => builtText((string)arguments[0]!),
            _ => throw new MissingMethodException(nameof(DeltaCompiler), method.Name),
        }),
    };

    /// <summary>Implements one of Roslyn's internal interfaces. The runtime derives a class from this one.</summary>
    internal class Callbacks : DispatchProxy
    {
        private Func<MethodInfo, object?[], object> answer = null!;

        public static object For(Type face, Func<MethodInfo, object?[], object> answer)
        {
            var proxy = (Callbacks)Create(face, typeof(Callbacks));
            proxy.answer = answer;
            return proxy;
        }

        protected override object? Invoke(MethodInfo? targetMethod, object?[]? args) => answer(targetMethod!, args ?? []);
    }
}
