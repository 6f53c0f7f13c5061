using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Editing;

/// <summary>
/// Moves a frame from a method's old code to its new code. The compiler says which new statement succeeds each statement
/// that is running. The runtime offers the move whenever old code is about to start a statement, and it ends the program
/// if it is told to make a move that it cannot make.
/// </summary>
internal static class Remapping
{
    /// <summary>Describes a running statement to the compiler, or gives null if the compiler need not consider it.</summary>
    public static Json? Describe(Frame frame)
    {
        if (frame.Method is not { Module.IsEditable: true } method
            || method.Symbols.PointAt(frame.Offset) is not { Document: not null } running
            || Successor(running) is not { } statement)
        {
            return null;
        }
        return new()
        {
            ["module"] = method.Module.VersionId.ToString(),
            ["token"] = MetadataTokens.GetToken(method.Handle),
            ["version"] = statement.Method.Version,
            ["offset"] = statement.Offset,
            ["file"] = statement.Document!.Path,
            ["line"] = statement.Line,
            ["column"] = statement.Column,
            ["end_line"] = statement.EndLine,
            ["end_column"] = statement.EndColumn,
            ["innermost"] = frame.Depth == 0,
            ["begun"] = frame.Offset != running.Offset,
        };
    }

    /// <summary>Notes the compiler's answer for a statement that <see cref="Describe"/> has reported.</summary>
    public static void Record(Module module, Json answer)
    {
        var newest = module.Method(answer.RequiredNumber("token"));
        var start = (answer.RequiredNumber("line"), answer.RequiredNumber("column"));
        var end = (answer.RequiredNumber("end_line"), answer.RequiredNumber("end_column"));
        var candidates = newest.Symbols.Points.FindAll(point => point.Document != null && (point.Line, point.Column) == start);
        var successor = candidates.Find(point => (point.EndLine, point.EndColumn) == end) ?? candidates.FirstOrDefault();
        if (successor != null && newest.Previous is { } old && old.Version == answer.RequiredNumber("version"))
        {
            old.Successors[answer.RequiredNumber("offset")] = successor.Offset;
        }
    }

    /// <summary>The statement of the newest code that takes a statement's place, or null if that is not known.</summary>
    public static Statement? Successor(Statement statement)
    {
        var (method, offset) = (statement.Method, statement.Offset);
        for (; method.Next != null; method = method.Next)
        {
            if (!method.Successors.TryGetValue(offset, out offset))
            {
                return null;
            }
        }
        return method.Symbols.PointAt(offset);
    }

    /// <summary>Where old code that is about to run an offset goes on in the newest code, or null if it must stay.</summary>
    public static Statement? Target(MethodDef old, int offset)
    {
        var points = old.Symbols.Points;
        int index = points.FindIndex(point => point.Offset == offset);
        var target = index < 0 ? null : Successor(points[index]);
        // A statement that had begun ends in the old code. What follows it in the new code may be a new statement.
        if (target == null && index > 0 && FallsThrough(points[index - 1]) && Successor(points[index - 1]) is { } ended
            && FallsThrough(ended))
        {
            target = ended.Method.Symbols.Points.Find(point => point.Offset > ended.Offset);
        }
        return target != null && CanEnter(old, target) ? target : null;
    }

    /// <summary>Whether a frame runs code that an edit has replaced, and is not going to move to the new code.</summary>
    public static bool IsOld(Frame frame) =>
        frame.Method is { Next: not null } method
        && !(method.Symbols.PointAt(frame.Offset) is { } running && !IsInHandler(running)
            && Successor(running) is { } successor && CanEnter(method, successor));

    /// <summary>
    /// A statement of old code as it is to be shown in today's source. One that has no successor keeps its distance from
    /// the nearest statement that has.
    /// </summary>
    public static Statement Shown(Statement statement)
    {
        var method = statement.Method;
        if (method.Next == null)
        {
            return statement;
        }
        var pairs = method.Symbols.Points.Where(point => point.Document == statement.Document)
            .Select(point => (Old: point, New: Successor(point))).Where(pair => pair.New != null).ToList();
        var (near, moved) = pairs.Count > 0
            ? pairs.MinBy(pair => Math.Abs(pair.Old.Line - statement.Line))
            : (method.Symbols.First!, method.Module.Method(method.Handle).Symbols.First);
        int lines = moved == null ? 0 : moved.Line - near.Line;
        return near == statement && pairs.Count > 0
            ? moved! with { Method = method, Offset = statement.Offset }
            : statement with { Line = statement.Line + lines, EndLine = statement.EndLine + lines };
    }

    public static bool CanEnter(MethodDef old, Statement target) =>
        !IsInHandler(target) && !AllocatesOnStack(old) && !AllocatesOnStack(target.Method)
        && LocalCount(target.Method) >= LocalCount(old);

    private static bool FallsThrough(Statement statement)
    {
        var method = statement.Method;
        int end = method.Symbols.Points.Find(point => point.Offset > statement.Offset)?.Offset ?? -1;
        return method.Code.Find(instruction => instruction.Next == end) is
        { Code: not (ILOpCode.Br or ILOpCode.Leave or ILOpCode.Ret or ILOpCode.Throw or ILOpCode.Rethrow) };
    }

    private static bool IsInHandler(Statement statement) => statement.Method.Body!.ExceptionRegions.Any(region =>
        statement.Offset >= (region.Kind == ExceptionRegionKind.Filter ? region.FilterOffset : region.HandlerOffset)
        && statement.Offset < region.HandlerOffset + region.HandlerLength);

    private static bool AllocatesOnStack(MethodDef method) =>
        method.Code.Exists(instruction => instruction.Code == ILOpCode.Localloc);

    private static int LocalCount(MethodDef method)
    {
        if (method.Body!.LocalSignature.IsNil)
        {
            return 0;
        }
        var reader = method.Module.Reader;
        var signature = reader.GetBlobReader(reader.GetStandaloneSignature(method.Body.LocalSignature).Signature);
        signature.ReadSignatureHeader();
        return signature.ReadCompressedInteger();
    }
}
