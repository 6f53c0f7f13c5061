using Flightdeck.Adapter.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Flightdeck.Adapter.Compilation;

/// <summary>What an expression does with a variable, besides reading it.</summary>
[Flags]
internal enum Usage
{
    None = 0,
    Assigned = 1,

    /// <summary>The variable is used in a lambda or a query.</summary>
    Captured = 2,
}

internal sealed record Use(Value Value, Usage Usage);

/// <summary>
/// The expression is compiled outside the type that the user is stopped in, so this rewrites each use of that
/// type's members to say whose they are. It also notes which variables the expression uses, and how.
/// </summary>
internal sealed class MemberQualifier(Scope scope, SyntaxNode expression, Reading reading) : CSharpSyntaxRewriter
{
    public const string This = "__this";

    /// <summary>
    /// The names of lambda parameters, pattern variables and range variables, and where each is in scope.
    /// </summary>
    private readonly ILookup<string, SyntaxNode> _declared = expression.DescendantTokens()
        .Where(token => token.IsKind(SyntaxKind.IdentifierToken)
            && token.Parent is not (SimpleNameSyntax or TupleElementSyntax))
        .ToLookup(token => token.ValueText, token => token.Parent!.Ancestors().FirstOrDefault(OpensScope) ?? expression);

    /// <summary>The variables that the expression uses, by the names that they have in the compiled code.</summary>
    public SortedDictionary<string, Use> Used { get; } = new(StringComparer.Ordinal);

    public bool UsesBase { get; private set; }

    /// <summary>
    /// Whether a call may be of a static or an instance overload. C# considers both when a variable has the name of its
    /// own type, so <see cref="This"/> must then be an alias for the type as well.
    /// </summary>
    public bool NeedsThisAsType { get; private set; }

    public override SyntaxNode? VisitThisExpression(ThisExpressionSyntax node) =>
        scope.This == null ? node : SyntaxFactory.IdentifierName(Note(This, scope.This, node)).WithTriviaFrom(node);

    public override SyntaxNode? VisitBaseExpression(BaseExpressionSyntax node)
    {
        if (scope.This is { Type.IsValueType: false } self)
        {
            Note(This, self, node);
            UsesBase = true;
        }
        return node;
    }

    public override SyntaxNode? VisitIdentifierName(IdentifierNameSyntax node) => Qualify(node, node);

    public override SyntaxNode? VisitGenericName(GenericNameSyntax node) =>
        Qualify(node, (SimpleNameSyntax)base.VisitGenericName(node)!);

    /// <summary>The expression's own method cannot be async, so an await becomes a blocking wait.</summary>
    public override SyntaxNode? VisitAwaitExpression(AwaitExpressionSyntax node) =>
        node.Ancestors().OfType<AnonymousFunctionExpressionSyntax>().Any()
            ? base.VisitAwaitExpression(node)
            : SyntaxFactory.ParseExpression($"({Visit(node.Expression)}).GetAwaiter().GetResult()");

    /// <summary>A name may be rewritten with an extern alias, whose colons would start the hole's format.</summary>
    public override SyntaxNode? VisitInterpolation(InterpolationSyntax node)
    {
        var hole = (InterpolationSyntax)base.VisitInterpolation(node)!;
        return hole.WithExpression(SyntaxFactory.ParenthesizedExpression(hole.Expression));
    }

    public override SyntaxNode? VisitInvocationExpression(InvocationExpressionSyntax node)
    {
        if (node is { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" }, ArgumentList.Arguments: [var named] }
            && named.DescendantNodes(part => part is not TypeArgumentListSyntax).OfType<SimpleNameSyntax>()
                .LastOrDefault() is { } last)
        {
            // The name is worked out here, because the compiler would give the name that this class rewrites the
            // argument to.
            return SyntaxFactory.ParseExpression(Scalars.Quote(last.Identifier.ValueText)).WithTriviaFrom(node);
        }
        var call = (InvocationExpressionSyntax)base.VisitInvocationExpression(node)!;
        foreach (var closure in (node.Expression is SimpleNameSyntax name ? Function(name)?.Closures : null) ?? [])
        {
            call = call.AddArgumentListArguments(
                SyntaxFactory.ParseArgumentList($"(ref {Hidden(closure, node)})").Arguments[0]);
        }
        return call;
    }

    private static bool OpensScope(SyntaxNode node) =>
        node is AnonymousFunctionExpressionSyntax or QueryExpressionSyntax or SwitchExpressionArmSyntax;

    /// <summary>Whether a name is looked up somewhere other than in the scope: after a dot, or as a label.</summary>
    private static bool IsQualified(SimpleNameSyntax node) => node.Parent switch
    {
        MemberAccessExpressionSyntax access => access.Name == node,
        QualifiedNameSyntax name => name.Right == node,
        MemberBindingExpressionSyntax or NameColonSyntax or NameEqualsSyntax or AliasQualifiedNameSyntax => true,
        AssignmentExpressionSyntax assignment => assignment.Left == node
            && assignment.Parent?.Kind() is SyntaxKind.ObjectInitializerExpression or SyntaxKind.WithInitializerExpression,
        _ => node.Ancestors().OfType<ExpressionColonSyntax>().Any(),
    };

    private static bool IsAssigned(SyntaxNode node) => node.Parent switch
    {
        AssignmentExpressionSyntax assignment => assignment.Left == node,
        PrefixUnaryExpressionSyntax or PostfixUnaryExpressionSyntax =>
            node.Parent.ChildTokens().Any(token => token.Text is "++" or "--"),
        ArgumentSyntax argument => !argument.RefKindKeyword.IsKind(SyntaxKind.None)
            || (argument.Parent is TupleExpressionSyntax tuple && IsAssigned(tuple)),
        ParenthesizedExpressionSyntax => IsAssigned(node.Parent),
        _ => false,
    };

    private static bool IsStatic(object member) =>
        member is BoundField field ? field.Definition.IsStatic : ((BoundMethod)member).Definition.IsStatic;

    /// <summary>
    /// Whether a member's name means the member's type, as Color does in Color.Red beside a property Color of type
    /// Color.
    /// </summary>
    private static bool MeansItsType(SimpleNameSyntax node, object member)
    {
        var type = member is BoundField field ? field.Type : ((BoundMethod)member).ReturnType;
        return type.Definition?.SourceName == node.Identifier.ValueText
            && node.Parent is MemberAccessExpressionSyntax { Name.Identifier.ValueText: var name }
            && (Members.FieldOrGetter(type, name) ?? Members.Methods(type, name).FirstOrDefault()) is { } accessed
            && IsStatic(accessed);
    }

    /// <summary>
    /// The first source of a query is the one part of it that is neither in a lambda nor in its variables' scope.
    /// </summary>
    private static bool IsWithin(SyntaxNode node, SyntaxNode outer) =>
        outer.Span.Contains(node.Span)
            && !(outer is QueryExpressionSyntax query && query.FromClause.Span.Contains(node.Span));

    private bool IsDeclared(SimpleNameSyntax node) =>
        _declared[node.Identifier.ValueText].Any(outer => IsWithin(node, outer));

    private LocalFunction? Function(SimpleNameSyntax node) =>
        IsDeclared(node) || Variable(node.Identifier.ValueText) != null
            ? null
            : LocalFunction.Find(scope, node.Identifier.ValueText);

    /// <summary>Passes a closure, or this, to the expression.</summary>
    private string Hidden(Value holder, SyntaxNode use) =>
        Note(holder == scope.This ? This : "__closure" + scope.Closures.IndexOf(holder).ToString(), holder, use);

    private string Note(string name, Value value, SyntaxNode use)
    {
        bool isCaptured = use.Ancestors()
            .Any(outer => outer is AnonymousFunctionExpressionSyntax or QueryExpressionSyntax && IsWithin(use, outer));
        var usage = (IsAssigned(use) ? Usage.Assigned : Usage.None) | (isCaptured ? Usage.Captured : Usage.None);
        Used[name] = new(value, usage | (Used.GetValueOrDefault(name)?.Usage ?? Usage.None));
        return name;
    }

    private SyntaxNode Qualify(SimpleNameSyntax node, SimpleNameSyntax rewritten)
    {
        string name = node.Identifier.ValueText;
        // After "is", a name may be a constant as well as a type.
        bool followsIs = node.Parent is BinaryExpressionSyntax test && test.IsKind(SyntaxKind.IsExpression)
            && test.Right == node;
        bool isType = SyntaxFacts.IsInTypeOnlyContext(node);
        if (IsQualified(node))
        {
            string? prefix = node.Parent is MemberAccessExpressionSyntax or QualifiedNameSyntax
                ? node.Parent.ChildNodes().First().ToString()
                : null;
            return FileLocal(node, rewritten, space =>
                prefix != null && ("." + space).EndsWith("." + prefix.Split("::")[^1], StringComparison.Ordinal));
        }
        if (IsDeclared(node) || (node.Arity == 0 && scope.TypeParameters.ContainsKey(name) && Variable(name) == null))
        {
            return rewritten;
        }
        if (node.Arity == 0 && Variable(name) is { } variable && (!isType || (followsIs && variable.IsLiteral)))
        {
            Note(name, variable, node);
            return rewritten;
        }
        if (!isType && Function(node) is { } function)
        {
            var owner = function.Method.Owner == scope.Type ? EnclosingTypes().First() : function.Method.Owner;
            string holder = function.Receiver == null ? TypeSpeller.Spell(owner) : Hidden(function.Receiver, node);
            var compiled = rewritten.WithIdentifier(
                SyntaxFactory.Identifier(MetadataView.Speakable(function.Method.Definition.Name)));
            return SyntaxFactory.ParseExpression(holder + "." + compiled).WithTriviaFrom(node);
        }
        if (!isType)
        {
            OuterVariables.RefuseIfHidden(scope, name);
        }
        foreach (var type in EnclosingTypes())
        {
            var nested = TypeLookup.Nested(type, node.Arity == 0 ? name : $"{name}`{node.Arity}")?.Definition;
            bool isConstant = followsIs && Members.FieldOrGetter(type, name) is BoundField { Definition.IsLiteral: true };
            if (isConstant || (nested != null && (reading.IsLenient || scope.Access.Allows(nested))))
            {
                return SyntaxFactory.ParseName(TypeSpeller.Spell(type) + "." + rewritten).WithTriviaFrom(node);
            }
            if (!isType && Owner(type, node) is { } owner)
            {
                return SyntaxFactory.ParseExpression(owner + "." + rewritten).WithTriviaFrom(node);
            }
        }
        return FileLocal(node, rewritten, new TypeLookup(scope).IsInScope);
    }

    private IEnumerable<RuntimeType> EnclosingTypes() =>
        scope.EnclosingTypes(open: !reading.IsClosed).Where(TypeSpeller.CanSpell);

    /// <summary>
    /// If a name means a file-local type in one of the given namespaces, this spells the name as the compiler knows it.
    /// </summary>
    private SimpleNameSyntax FileLocal(SimpleNameSyntax node, SimpleNameSyntax rewritten, Func<string, bool> isNamespace) =>
        scope.Access.FileLocalTypes(node.Identifier.ValueText, node.Arity)
            .FirstOrDefault(type => isNamespace(type.Namespace)) is { } found
            ? rewritten.WithIdentifier(SyntaxFactory.Identifier(TypeSpeller.SimpleName(found))).WithTriviaFrom(node)
            : rewritten;

    private Value? Variable(string name)
    {
        if (name.StartsWith(ExpressionSource.Dollar, StringComparison.Ordinal))
        {
            return scope.Find("$" + name[ExpressionSource.Dollar.Length..]);
        }
        return scope.Find(name) ?? PrimaryParameter(name);
    }

    /// <summary>A parameter of a primary constructor is kept in a field that C# cannot name.</summary>
    private Value? PrimaryParameter(string name)
    {
        if (scope.This is not { } self || Members.Field(self.Type, $"<{name}>P") is not { } field
            || field.Owner != self.Type.Declared)
        {
            return null;
        }
        var value = self.Field(field);
        return value.AsVariable(
            self.OpenType == null ? null : field.Definition.TypeIn(self.OpenType), value.DynamicMarks, false);
    }

    /// <summary>
    /// Returns the text that goes before the name of a type's member, which is this or the type. Returns null if the
    /// name is not a member's.
    /// </summary>
    private string? Owner(RuntimeType type, SimpleNameSyntax node)
    {
        string name = node.Identifier.ValueText;
        var call = node.Parent as InvocationExpressionSyntax;
        List<object> members =
            [.. node.Arity == 0 ? Members.FieldsAndGetters(type, name) : [], .. Members.Methods(type, name)];
        members.RemoveAll(member => !reading.IsLenient && !scope.Access.Allows(member));
        // Where a name is called, C# passes over the fields and properties that cannot be called.
        members.RemoveAll(member => call != null && !IsInvocable(member, name));
        if (members.Count == 0 || MeansItsType(node, members[0]))
        {
            return null;
        }
        bool isMethod = members[0] is BoundMethod method && method.Definition.Name == name;
        members = isMethod ? members : [members[0]];
        if (scope.This == null || type.Definition != scope.Type!.Definition || members.TrueForAll(IsStatic))
        {
            return TypeSpeller.Spell(type);
        }
        if (!members.Exists(IsStatic) || type.Arguments.Length == 0 || reading.IsClosed)
        {
            NeedsThisAsType |= members.Exists(IsStatic);
            return Note(This, scope.This, node);
        }
        // An alias cannot mention a type parameter, so in a generic type the number of arguments has to decide.
        var fitting = members.FindAll(member =>
            (member as BoundMethod)?.Definition.ParameterCount >= call?.ArgumentList.Arguments.Count);
        return !fitting.Exists(IsStatic) ? Note(This, scope.This, node)
            : fitting.TrueForAll(IsStatic) ? TypeSpeller.Spell(type)
            : throw new DebugException(
                $"{name} has static and instance overloads. Write this or the type's name before it.");
    }

    private static bool IsInvocable(object member, string name)
    {
        var type = member is BoundField field ? field.Type : ((BoundMethod)member).ReturnType;
        return (member as BoundMethod)?.Definition.Name == name || type.Ancestor("System.Delegate") != null
            || type.Kind is ElementKind.Object or ElementKind.IntPtr or ElementKind.Unknown;
    }
}
