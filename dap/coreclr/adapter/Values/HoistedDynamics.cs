using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Flightdeck.Adapter.Values;

/// <summary>
/// Finds out which objects in a state machine's field were declared dynamic, which the compiler does not record there.
/// A parameter has the record in the method that the user wrote. For a local, its declaration is read from the source.
/// </summary>
internal static class HoistedDynamics
{
    private static readonly ConditionalWeakTable<FieldDef, string> s_declarations = [];

    public static bool[]? Marks(Frame frame, FieldDef field, RuntimeType type, out bool isKnown)
    {
        isKnown = true;
        var written = frame.Method!.Written;
        if (GeneratedNames.SourceName(field.Name) is not { } name)
        {
            return null;
        }
        for (int i = 0; i < written.ParameterCount; i++)
        {
            if (written.ParameterName(i) == field.Name)
            {
                return DynamicMarks.Of(written.Module, written.Parameter(i), type);
            }
        }
        string declared = s_declarations.GetValue(field, _ => DeclaredType(frame, field, name));
        bool[] marks = [.. Regex.Matches(declared, @"\b(dynamic|[Oo]bject)\b").Select(word => word.Value == "dynamic")];
        isKnown = marks.Length == DynamicMarks.Count(type);
        return isKnown && marks.Contains(true) ? marks : null;
    }

    /// <summary>The text before the variable's name in the statement that first stores it, or nothing.</summary>
    private static string DeclaredType(Frame frame, FieldDef field, string name)
    {
        var method = frame.Method!;
        var store = method.Code.Find(step =>
            step.Code == ILOpCode.Stfld && frame.Signatures.FieldOf(step.Token)?.Definition == field);
        if (store == null || method.Symbols.StatementAt(store.Offset) is not { Document: { } document } statement
            || frame.Thread.Debuggee.Sources.FileOf(document) is not { } file)
        {
            return "";
        }
        try
        {
            string line = File.ReadLines(file).ElementAtOrDefault(statement.Line - 1) ?? "";
            return Regex.Match(line[Math.Min(statement.Column - 1, line.Length)..],
                $@"^([^=]*?)\s@?{Regex.Escape(name)}\b").Groups[1].Value;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            return "";
        }
    }
}
