using Flightdeck.Adapter.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// The expression is compiled outside the type that the user is stopped in, so this rewrites each use of that
/// type's members to say whose they are. It also notes which variables the expression uses and assigns.
/// </summary>
internal sealed class MemberQualifier(Scope scope, SyntaxNode expression) : CSharpSyntaxRewriter
{
    public const string This = "__this";

    /// <summary>Lambda parameters, pattern variables and range variables, which hide anything of the same name.</summary>
    private readonly HashSet<string> _declared = expression.DescendantTokens()
        .Where(token => token.IsKind(SyntaxKind.IdentifierToken) && token.Parent is not SimpleNameSyntax)
        .Select(token => token.ValueText)
        .ToHashSet();

    /// <summary>By the name that the compiled code uses.</summary>
    public SortedDictionary<string, Value> Used { get; } = new(StringComparer.Ordinal);

    public HashSet<string> Assigned { get; } = [];

    public override SyntaxNode? VisitThisExpression(ThisExpressionSyntax node) => scope.This == null ? node : Self(node).WithTriviaFrom(node);

    public override SyntaxNode? VisitBaseExpression(BaseExpressionSyntax node) => scope.This?.Type.Lineage is [_, var inherited, ..]
        ? SyntaxFactory.ParseExpression($"(({TypeSpeller.Spell(inherited)}){Self(node)})")
        : node;

    public override SyntaxNode? VisitIdentifierName(IdentifierNameSyntax node) => Qualify(node, node);

    public override SyntaxNode? VisitGenericName(GenericNameSyntax node) => Qualify(node, (SimpleNameSyntax)base.VisitGenericName(node)!);

    /// <summary>The expression's own method cannot be async, so it waits instead.</summary>
    public override SyntaxNode? VisitAwaitExpression(AwaitExpressionSyntax node) => node.Ancestors().OfType<AnonymousFunctionExpressionSyntax>().Any()
        ? base.VisitAwaitExpression(node)
        : SyntaxFactory.ParseExpression($"({Visit(node.Expression)}).GetAwaiter().GetResult()");

    public override SyntaxNode? VisitInvocationExpression(InvocationExpressionSyntax node)
    {
        var call = (InvocationExpressionSyntax)base.VisitInvocationExpression(node)!;
        foreach (var closure in (node.Expression is SimpleNameSyntax name ? Function(name)?.Closures : null) ?? [])
        {
            string variable = Hidden(closure);
            Assigned.Add(variable);
            call = call.AddArgumentListArguments(SyntaxFactory.ParseArgumentList($"(ref {variable})").Arguments[0]);
        }
        return call;
    }

    /// <summary>Whether a name is looked up somewhere other than in the scope: after a dot, or as a label.</summary>
    private static bool IsQualified(SimpleNameSyntax node) => node.Parent switch
    {
        MemberAccessExpressionSyntax access => access.Name == node,
        QualifiedNameSyntax name => name.Right == node,
        MemberBindingExpressionSyntax or NameColonSyntax or NameEqualsSyntax or AliasQualifiedNameSyntax => true,
        AssignmentExpressionSyntax assignment => assignment.Left == node && assignment.Parent?.Kind() is SyntaxKind.ObjectInitializerExpression or SyntaxKind.WithInitializerExpression,
        _ => node.Ancestors().OfType<ExpressionColonSyntax>().Any(),
    };

    private static bool IsAssigned(SyntaxNode node) => node.Parent switch
    {
        AssignmentExpressionSyntax assignment => assignment.Left == node,
        PrefixUnaryExpressionSyntax or PostfixUnaryExpressionSyntax => node.Parent.ChildTokens().Any(token => token.Text is "++" or "--"),
        ArgumentSyntax argument => !argument.RefKindKeyword.IsKind(SyntaxKind.None) || (argument.Parent is TupleExpressionSyntax tuple && IsAssigned(tuple)),
        ParenthesizedExpressionSyntax or MemberAccessExpressionSyntax => IsAssigned(node.Parent),
        _ => false,
    };

    private static bool IsStatic(object member) => member is BoundField field ? field.Definition.IsStatic : ((BoundMethod)member).Definition.IsStatic;

    /// <summary>In Color.Red beside a property Color of type Color, the name means the type.</summary>
    private static bool MeansItsType(SimpleNameSyntax node, object member)
    {
        var type = member is BoundField field ? field.Type : ((BoundMethod)member).ReturnType;
        return type.Definition?.SourceName == node.Identifier.ValueText && node.Parent is MemberAccessExpressionSyntax { Name.Identifier.ValueText: var name }
            && (Members.FieldOrGetter(type, name) ?? Members.Methods(type, name).FirstOrDefault()) is { } accessed && IsStatic(accessed);
    }

    private IdentifierNameSyntax Self(SyntaxNode use) => SyntaxFactory.IdentifierName(Use(This, scope.This!, use));

    private LocalFunction? Function(SimpleNameSyntax node) =>
        node.Identifier.ValueText is var name && (_declared.Contains(name) || Variable(name) != null) ? null : LocalFunction.Find(scope, name);

    /// <summary>Passes a closure, or this, to the expression.</summary>
    private string Hidden(Value holder)
    {
        string name = holder == scope.This ? This : "__closure" + scope.Closures.IndexOf(holder).ToString();
        Used[name] = holder;
        return name;
    }

    private string Use(string name, Value value, SyntaxNode use)
    {
        Used[name] = value;
        // Assigning to a member of a class changes the object, not the variable.
        if (IsAssigned(use) && (value.Type.IsValueType || (name != This && use.Parent is not MemberAccessExpressionSyntax)))
        {
            Assigned.Add(name);
        }
        return name;
    }

    private SyntaxNode Qualify(SimpleNameSyntax node, SimpleNameSyntax rewritten)
    {
        string name = node.Identifier.ValueText;
        bool typeOnly = SyntaxFacts.IsInTypeOnlyContext(node) && node.Parent is not BinaryExpressionSyntax;
        if (IsQualified(node) || _declared.Contains(name))
        {
            return rewritten;
        }
        if (!typeOnly && Variable(name) is { } variable)
        {
            Use(name, variable, node);
            return rewritten;
        }
        if (!typeOnly && Function(node) is { } function)
        {
            string holder = function.Receiver == null ? TypeSpeller.Spell(function.Method.Owner) : Hidden(function.Receiver);
            var compiled = rewritten.WithIdentifier(SyntaxFactory.Identifier(ReferenceSet.Speakable(function.Method.Definition.Name)));
            return SyntaxFactory.ParseExpression(holder + "." + compiled).WithTriviaFrom(node);
        }
        foreach (var type in scope.EnclosingTypes().Where(TypeSpeller.CanSpell))
        {
            if (TypeLookup.Nested(type, node.Arity == 0 ? name : $"{name}`{node.Arity}") != null)
            {
                return SyntaxFactory.ParseName(TypeSpeller.Spell(type) + "." + rewritten).WithTriviaFrom(node);
            }
            if (!SyntaxFacts.IsInTypeOnlyContext(node) && Owner(type, node) is { } owner)
            {
                return SyntaxFactory.ParseExpression(owner + "." + rewritten).WithTriviaFrom(node);
            }
        }
        return rewritten;
    }

    private Value? Variable(string name) =>
        scope.Find(name) ?? (name.StartsWith(ExpressionSource.Dollar, StringComparison.Ordinal) ? scope.Find("$" + name[ExpressionSource.Dollar.Length..]) : null)
        ?? (scope.This is { } self && Members.Field(self.Type, $"<{name}>P") is { } parameter ? self.Field(parameter) : null);

    private string? Owner(RuntimeType type, SimpleNameSyntax node)
    {
        string name = node.Identifier.ValueText;
        List<object> members = Members.FieldOrGetter(type, name) is { } member ? [member] : [.. Members.Methods(type, name)];
        if (members.Count == 0 || MeansItsType(node, members[0]))
        {
            return null;
        }
        if (node.Parent is InvocationExpressionSyntax call && members.FindAll(other => (other as BoundMethod)?.Definition.ParameterCount == call.ArgumentList.Arguments.Count) is [_, ..] fitting)
        {
            members = fitting;
        }
        return scope.This != null && type == scope.Type && !members.TrueForAll(IsStatic) ? Self(node).ToString() : TypeSpeller.Spell(type);
    }
}
