namespace Flightdeck.Adapter.Control;

/// <summary>A call that the user wrote, or the one that takes the result of an await.</summary>
internal sealed record CallSite(Instruction Instruction, BoundMethod Callee)
{
    public bool IsAwait => Callee.Definition.Name == "GetResult" && IsPlumbing(Callee);

    public string Name => IsAwait ? "await" : Callee.Owner.Name + "." + TypeNames.SourceName(Callee.Definition);

    /// <summary>The calls in the frame's statement that have yet to be made.</summary>
    public static List<CallSite> Ahead(Frame frame)
    {
        int start = frame.Offset, end = frame.Method!.Symbols.EndOfStatement(start);
        var calls = new List<CallSite>();
        foreach (var instruction in frame.Method.Code)
        {
            if (instruction.IsCall && instruction.Offset >= start && instruction.Offset < end
                && frame.Signatures.Callee(instruction.Token) is { } callee && new CallSite(instruction, callee) is var call
                && (call.IsAwait || !IsPlumbing(callee)))
            {
                calls.Add(call);
            }
        }
        return calls;
    }

    private static bool IsPlumbing(BoundMethod callee) =>
        callee.Owner.Definition!.Namespace is "System.Runtime.CompilerServices" or "Flightdeck.Tracer.Hook"
            || callee.Definition.Name == "GetAwaiter"
        || (callee.Definition.IsAccessorOrOperator
            && callee.Definition is { Name: ['o', 'p', '_', ..], Module.IsUserCode: false })
        || (callee.Definition.Name == ".ctor"
            && (callee.Owner.Definition.IsGenerated || callee.Owner.Ancestor("System.Delegate") != null));
}
