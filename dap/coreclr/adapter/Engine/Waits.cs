using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Tells from its IL that a method cannot wait for anything. The usual ToString only formats a few fields, and calling
/// it then needs no <see cref="Rescuer"/>, whose start would be most of the time of a session's first list of locals.
/// </summary>
internal static class Waits
{
    // A ToString calls a few getters at most. Any deeper code, which includes a recursion, is taken as able to wait.
    private const int MaxDepth = 3;

    public static bool ArePossibleIn(BoundMethod method, int depth = 0)
    {
        var definition = method.Definition;
        if (definition.Module.IsFramework)
        {
            return !IsPlainFormatting(method);
        }
        // A static constructor may have to run first, and can do anything.
        bool initialises = (definition.IsStatic || definition.Name == ".ctor")
            && definition.Owner.Methods.Exists(other => other.Name == ".cctor");
        if (depth == MaxDepth || initialises || definition.Body == null)
        {
            return true;
        }
        var signatures = new Signatures(definition.Module, method.Owner.Arguments, method.TypeArguments);
        return definition.Code.Exists(instruction => instruction.IsCall
            ? signatures.Callee(instruction.Token) is not { } callee
                || (instruction.Code == ILOpCode.Callvirt && callee.Definition.IsOverridable)
                || ArePossibleIn(callee, depth + 1)
            : instruction.Code is ILOpCode.Calli or ILOpCode.Jmp or ILOpCode.Ldsfld or ILOpCode.Ldsflda or ILOpCode.Stsfld);
    }

    private static bool IsPlainFormatting(BoundMethod method) => Array.TrueForAll(method.Parameters, IsPlain)
        && (method.Owner.Key == "System.Runtime.CompilerServices.DefaultInterpolatedStringHandler"
            || (IsPlain(method.Owner) && method.Definition.Name is "ToString" or "Concat"));

    /// <summary>Whether formatting a value of the type runs none of the program's code.</summary>
    private static bool IsPlain(RuntimeType type) =>
        type.IsPrimitive || type.IsEnum || (type.IsNullable && IsPlain(type.Arguments[0]))
        || type.Key is "System.String" or "System.Decimal" or "System.DateTime" or "System.DateTimeOffset"
            or "System.TimeSpan" or "System.Guid";
}
