namespace Flightdeck.Adapter.Expressions;

/// <summary>The part of C#'s expression grammar that the adapter interprets by itself.</summary>
internal abstract class Syntax;

internal sealed class LiteralSyntax(object? value) : Syntax
{
    public object? Value { get; } = value;
}

/// <summary>An identifier, this, or a type's keyword.</summary>
internal sealed class NameSyntax(string name, bool isKeyword = false) : Syntax
{
    public string Name { get; } = name;

    public bool IsKeyword { get; } = isKeyword;
}

internal sealed class MemberSyntax(Syntax receiver, string name) : Syntax
{
    public Syntax Receiver { get; } = receiver;

    public string Name { get; } = name;
}

/// <summary>A call, or with brackets an element access.</summary>
internal sealed class CallSyntax(Syntax target, List<Syntax> arguments, bool brackets) : Syntax
{
    public Syntax Target { get; } = target;

    public List<Syntax> Arguments { get; } = arguments;

    public bool Brackets { get; } = brackets;
}

/// <summary>
/// An operator and its operands. Besides C#'s own spellings there are "cast" (type, operand) and
/// "?." (receiver, then the rest of the chain, in which the name "?" stands for the receiver).
/// </summary>
internal sealed class OperatorSyntax(string symbol, params Syntax[] operands) : Syntax
{
    public string Symbol { get; } = symbol;

    public Syntax[] Operands { get; } = operands;
}
