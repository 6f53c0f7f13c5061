using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Reads the attributes by which code tells a debugger how to treat it.</summary>
internal static class DebuggerMarks
{
    public const string Hidden = "DebuggerHidden", StepThrough = "DebuggerStepThrough", NonUserCode = "DebuggerNonUserCode";

    /// <summary>
    /// The strongest of the three marks above on a method or on the types around it, or null. The compiler itself marks
    /// every async method StepThrough, and copies the author's marks to the state machine, so they are read there.
    /// </summary>
    public static string? Of(MethodDef method)
    {
        foreach (string mark in new[] { Hidden, StepThrough, NonUserCode })
        {
            bool found = Has(method.Module, (method.AsyncBody ?? method).Handle, mark);
            for (var type = method.Owner; type != null && !found; type = type.Outer)
            {
                found = Has(method.Module, type.Handle, mark);
            }
            if (found)
            {
                return mark;
            }
        }
        return null;
    }

    /// <summary>
    /// Whether a method, or the async method whose body it is, asks not to stop for the exceptions that it catches.
    /// </summary>
    public static bool DisablesUserUnhandled(MethodDef method)
    {
        const string Mark = "DebuggerDisableUserUnhandledExceptions";
        var siblings = method.Name == "MoveNext" ? method.Owner.Outer?.Methods : null;
        return Has(method.Module, method.Handle, Mark)
            || siblings?.Exists(kickoff => Has(method.Module, kickoff.Handle, Mark) && kickoff.AsyncBody == method) == true;
    }

    /// <summary>Finds the MoveNext of an async method by the compiler's attribute, which needs no symbols.</summary>
    public static MethodDef? AsyncBodyOf(MethodDef method)
    {
        if (Attributes.Find(method.Module, method.Handle, "AsyncStateMachineAttribute")?.Text() is not { } machine)
        {
            return null;
        }
        string name = machine[(machine.LastIndexOf('+') + 1)..].Replace("\\", "");
        return method.Owner.Nested(name)?.Methods.Find(candidate => candidate.Name == "MoveNext");
    }

    private static bool Has(Module module, EntityHandle owner, string mark) =>
        module.Reader.GetCustomAttributes(owner).Count > 0 && Attributes.Has(module, owner, mark + "Attribute");
}
