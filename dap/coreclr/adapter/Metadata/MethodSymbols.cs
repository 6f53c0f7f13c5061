using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// A sequence point. A point without a document is hidden, which means that the compiler added the code.
/// </summary>
internal sealed record Statement(
    MethodDef Method, int Offset, Document? Document, int Line, int Column, int EndLine, int EndColumn);

/// <summary>The IL offsets at which an await leaves its method, and comes back.</summary>
internal sealed record AwaitPoint(int Yield, int Resume);

/// <summary>What the PDB says about one method's code.</summary>
internal sealed class MethodSymbols
{
    private static readonly Guid s_asyncStepping = new("54FD2AC5-E925-401A-9C2A-F94F171072F8");

    private readonly MethodDef _method;
    private List<AwaitPoint>? _awaits;

    public MethodSymbols(MethodDef method, Symbols? symbols)
    {
        _method = method;
        Pdb = symbols;
        ModuleVersion = method.Module.Version;
        Row = symbols?.RowOf(method.Handle) ?? default;
        if (symbols == null || Row.IsNil)
        {
            return;
        }
        var information = symbols.Reader.GetMethodDebugInformation(Row);
        foreach (var point in information.GetSequencePoints())
        {
            var document = point.IsHidden ? null : symbols.Document(MetadataTokens.GetRowNumber(point.Document));
            int moved = document?.LinesMoved(point.StartLine, method.Version) ?? 0;
            Points.Add(new(method, point.Offset, document, point.StartLine + moved, point.StartColumn, point.EndLine + moved,
                point.EndColumn));
            First ??= document == null ? null : Points[^1];
        }
        Kickoff = information.GetStateMachineKickoffMethod() is { IsNil: false } kickoff
            ? method.Module.Method(kickoff)
            : null;
    }

    public Symbols? Pdb { get; }

    /// <summary>The handle by which <see cref="Pdb"/> knows the method. It is nil if that says nothing of the method.</summary>
    public MethodDefinitionHandle Row { get; }

    /// <summary>The version of the module for which the statements' lines hold.</summary>
    public int ModuleVersion { get; }

    /// <summary>The statements in the order of their offsets, including the hidden ones.</summary>
    public List<Statement> Points { get; } = [];

    public Statement? First { get; }

    public bool HasStatements => First != null;

    /// <summary>For a state machine's MoveNext, the method that the user wrote.</summary>
    public MethodDef? Kickoff { get; }

    public bool IsAsync => Kickoff != null && Pdb!.Custom(Row, s_asyncStepping).Length > 0;

    public List<AwaitPoint> Awaits => _awaits ??= ReadAwaits();

    /// <summary>The sequence point that holds an offset, which may be hidden.</summary>
    public Statement? PointAt(int offset) => Points.FindLast(point => point.Offset <= offset);

    /// <summary>The statement to show for an offset.</summary>
    public Statement? StatementAt(int offset) =>
        Points.FindLast(point => point.Offset <= offset && point.Document != null) ?? First;

    /// <summary>
    /// Where the next statement after an offset starts, counting hidden code as part of the one before.
    /// </summary>
    public int EndOfStatement(int offset) =>
        Points.Find(point => point.Offset > offset && point.Document != null)?.Offset ?? _method.Body!.GetILReader().Length;

    private List<AwaitPoint> ReadAwaits()
    {
        var awaits = new List<AwaitPoint>();
        if (IsAsync)
        {
            var blob = Pdb!.Custom(Row, s_asyncStepping);
            blob.ReadInt32();
            while (blob.RemainingBytes > 0)
            {
                awaits.Add(new(blob.ReadInt32(), blob.ReadInt32()));
                blob.ReadCompressedInteger();
            }
        }
        return awaits;
    }
}
