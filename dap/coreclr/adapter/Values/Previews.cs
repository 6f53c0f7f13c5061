using System.Diagnostics;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Values;

/// <summary>Writes an object from its members, without running any of the program's code.</summary>
internal static class Previews
{
    // This many members tell objects apart on one line. Members that would have to run code are passed over, up to a
    // limit.
    private const int MaxShown = 4, MaxTried = 12;
    private const int MaxText = 60;

    /// <summary>
    /// Writes the first few members of an object that has no text of its own. Returns null if no member can be read.
    /// </summary>
    public static string? FirstMembers(Display display, Value value, Style style)
    {
        var members = Listed(value.Actual, member => IsPublic(member) && !IsHidden(member));
        members = members.Count > 0
            ? members
            : Listed(value.Actual, member => member is BoundField { Owner.Definition.Module.IsUserCode: true });
        var brief = style.Nested with { Limit = Math.Min(style.Limit, MaxText), IsBrief = true };
        var quiet = display.WithoutCode;
        var shown = new List<string>();
        foreach (var (name, member) in members.Take(MaxTried).TakeWhile(_ => shown.Count < MaxShown))
        {
            shown.AddRange(TryRead(value, member) is { } read ? [name + " = " + quiet.Text(read, brief)] : []);
        }
        return shown.Count == 0 ? null : "{ " + string.Join(", ", shown) + (shown.Count < members.Count ? ", ... }" : " }");
    }

    /// <summary>
    /// What the ToString that the compiler wrote for a record gives, or null for any other value. Running it would be
    /// slow, and for records that refer to each other it would recurse until the stack was nearly full.
    /// </summary>
    public static string? Record(Display display, Value value, BoundMethod toString, Style style)
    {
        var type = value.Actual.Declared;
        var printers = Members.Methods(type, "PrintMembers");
        if (printers.Count == 0 || toString.Owner != type || !printers.Append(toString).All(IsGenerated))
        {
            return null;
        }
        nint address = type.IsValueType ? 0 : value.Address;
        if (style.Depth >= Display.MaxDepth || (address != 0 && style.Enclosing.Contains(address)))
        {
            return type.Definition!.SourceName + " { ... }";
        }
        var inner = style.Nested with { NoQuotes = true, Hexadecimal = false, Enclosing = [.. style.Enclosing, address] };
        var parts = new List<string>();
        foreach (var (name, member) in Printed(printers))
        {
            var read = member is BoundField field
                ? value.Field(field)
                : TryRead(value, member) ?? display.Invoker.Call((BoundMethod)member, value);
            parts.Add(name + " = " + AsPrinted(display, read.Unwrapped, inner));
        }
        return type.Definition!.SourceName + (parts.Count == 0 ? " { }" : " { " + string.Join(", ", parts) + " }");
    }

    private static bool IsGenerated(BoundMethod method) =>
        Attributes.Has(method.Definition.Module, method.Definition.Handle, "CompilerGeneratedAttribute");

    private static bool IsPublic(object member) =>
        member is BoundField field ? field.Definition.IsPublic : ((BoundMethod)member).Definition.IsPublic;

    private static bool IsHidden(object member)
    {
        var (owner, handle) = member is BoundField field
            ? (field.Definition.Owner, (System.Reflection.Metadata.EntityHandle)field.Definition.Handle)
            : ((BoundMethod)member).Definition is var getter
                ? (getter.Owner, getter.Owner.Properties.Find(property => property.Getter == getter)!.Handle)
            : default;
        return Attributes.Find(
            owner.Module, handle, "DebuggerBrowsableAttribute")?.Number() == (int)DebuggerBrowsableState.Never;
    }

    /// <summary>
    /// The instance members that pass a test, with those of base classes first. If several have one name, the most
    /// derived is kept.
    /// </summary>
    private static List<(string Name, object Member)> Listed(RuntimeType type, Predicate<object> wanted)
    {
        var members = new List<(string Name, object Member)>();
        foreach (var owner in type.Lineage)
        {
            var own = new List<(string Name, object Member)>();
            foreach (var property in owner.Definition!.Properties)
            {
                if (property.Getter is { IsStatic: false, ParameterCount: 0 })
                {
                    own.Add((property.Name, new BoundMethod(owner, property.Getter, [])));
                }
            }
            foreach (var field in owner.Definition.Fields)
            {
                if (!field.IsStatic && Identifiers.IsValid(field.SourceName))
                {
                    own.Add((field.SourceName, new BoundField(owner, field)));
                }
            }
            members.InsertRange(0,
                own.FindAll(entry => wanted(entry.Member) && !members.Exists(known => known.Name == entry.Name)));
        }
        return members;
    }

    /// <summary>
    /// The members that a record prints, in order. Each name is in a string that its PrintMembers appends.
    /// </summary>
    private static IEnumerable<(string Name, object Member)> Printed(List<BoundMethod> printers)
    {
        for (int i = printers.Count - 1; i >= 0; i--)
        {
            var printer = printers[i].Definition;
            foreach (var step in printer.Code)
            {
                string label = step.Code != System.Reflection.Metadata.ILOpCode.Ldstr ? ""
                    : printer.Module.Reader.GetUserString(
                        System.Reflection.Metadata.Ecma335.MetadataTokens.UserStringHandle((int)step.Operand));
                string name = label.Trim(',', ' ', '=');
                if (name != "" && Members.FieldOrGetter(printers[i].Owner, name) is { } member)
                {
                    yield return (name, member);
                }
            }
        }
    }

    private static string AsPrinted(Display display, Value value, Style style)
    {
        if (value.IsNull || value.Scalar is bool)
        {
            return value.Scalar?.ToString() ?? "";
        }
        string text = display.Text(value, style with { IsBrief = true });
        return value.Actual.IsEnum
            ? text.Replace(" | ", ", ")
            : value.Actual.Kind != ElementKind.String && text is ['{', not ' ', .., '}'] ? text[1..^1] : text;
    }

    private static Value? TryRead(Value value, object member)
    {
        try
        {
            return member is BoundField field
                ? value.Field(field)
                : IlInterpreter.TryCall(value.Thread, (BoundMethod)member, [value]);
        }
        catch (DebugException)
        {
            return null;
        }
    }
}
