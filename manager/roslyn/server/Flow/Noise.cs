namespace Flightdeck.Roslyn.Flow;

/// <summary>Says which calls tell a reader little: logging, trivial getters and the framework's plumbing.</summary>
internal static class Noise
{
    public const string Logging = "logging";
    public const string Getter = "getter";
    public const string Plumbing = "plumbing";

    private static readonly string[] LoggingNamespaces = ["Microsoft.Extensions.Logging", "Serilog", "NLog", "log4net"];

    // The namespaces of values, collections and text. Those of files, networks, databases and serializers are not listed,
    // because such calls are the purpose of a method.
    private static readonly string[] PlumbingFamilies =
        ["System.Buffers", "System.Collections", "System.Globalization", "System.Linq", "System.Numerics",
        "System.Reflection", "System.Runtime"];

    private static readonly string[] PlumbingNamespaces =
        ["System", "System.Text", "System.Threading", "System.Threading.Tasks"];

    private static readonly string[] ChangingVerbs =
    [
        "Add", "Append", "Cancel", "Clear", "Commit", "CompareExchange", "CreateDirectory", "Decrement", "Delete", "Dequeue", "Exchange",
        "Execute", "GetOrAdd", "Increment", "Insert", "Move", "Pop", "Post", "Publish", "Put", "Release", "Remove", "Replace", "Save",
        "Send", "Set", "Start", "TryAdd", "TryDequeue", "TryPop", "TryRemove", "TrySet", "TryTake", "TryUpdate", "TryWrite", "Update",
        "Write",
    ];

    /// <summary>The kind of noise that a call from within a type is, or null if the call is worth showing.</summary>
    public static string? Of(ISymbol called, INamedTypeSymbol? within)
    {
        if (called.ContainingType is not { } type
            || called is IMethodSymbol { MethodKind: MethodKind.DelegateInvoke or MethodKind.LocalFunction })
        {
            return null;
        }
        var space = type.ContainingNamespace?.ToDisplayString() ?? "";
        if (IsLogging(called, type, space) && !(IsLogger(type.Name) && SymbolEqualityComparer.Default.Equals(type, within)))
        {
            return Logging;
        }
        if (type.Locations.Any(location => location.IsInSource))
        {
            return OfOwnCode(called);
        }
        var isPlumbing = PlumbingNamespaces.Contains(space) || PlumbingFamilies.Any(family => IsIn(family, space))
            || (space, type.Name) is ("System.IO", "Path") or ("System.Diagnostics", "Stopwatch");
        return isPlumbing && !ChangesState(called) ? Plumbing : null;
    }

    /// <summary>
    /// Whether a method of a library changes something. One that returns nothing has no other use, unless it only guards or
    /// disposes. The others are known by their verbs, except on a type that cannot be changed.
    /// </summary>
    public static bool ChangesState(ISymbol called)
    {
        if (called is not IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.ReducedExtension, ContainingType: { } type } method
            || type.Locations.Any(location => location.IsInSource) || type.Name is "Stopwatch" or "GC")
        {
            return false;
        }
        var isFixed = type.IsValueType || type.SpecialType == SpecialType.System_String || type.Name.Contains("Immutable")
            || (method.IsStatic || method.IsExtensionMethod)
                && type.Name is not ("Interlocked" or "CollectionExtensions" or "Directory" or "File" or "Process");
        return method.ReturnsVoid
            ? method.Name != "Dispose" && !method.Name.StartsWith("Throw", StringComparison.Ordinal)
            : !isFixed && ChangingVerbs.Any(verb => method.Name.StartsWith(verb, StringComparison.Ordinal));
    }

    public static bool IsLogger(string typeName) =>
        typeName is "Log" or "ILog" || typeName.EndsWith("Logger", StringComparison.Ordinal);

    /// <summary>Whether a member has code of its own, unlike an automatic or abstract property.</summary>
    public static bool HasBody(ISymbol member) => BodiesOf(member).Any();

    private static bool IsLogging(ISymbol called, INamedTypeSymbol type, string space) =>
        IsLogger(type.Name) || LoggingNamespaces.Any(family => IsIn(family, space))
        || (space, type.Name) is ("System.Diagnostics", "Debug" or "Trace")
        || ((space, type.Name) is ("System", "Console") && called.Name.StartsWith("Write", StringComparison.Ordinal))
        || Names.Definition(called)
            .GetAttributes()
            .Any(attribute => attribute.AttributeClass?.Name == "LoggerMessageAttribute");

    private static string? OfOwnCode(ISymbol called) => called switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } => DoesSomething(called) ? null : Plumbing,
        { IsImplicitlyDeclared: true } => Plumbing,
        IMethodSymbol { AssociatedSymbol: not null } or IMethodSymbol { MethodKind: MethodKind.Conversion }
            or IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator } => DoesSomething(called) ? null : Getter,
        IMethodSymbol { Parameters: [], IsVirtual: false }
            when called.Name.StartsWith("Get", StringComparison.Ordinal) && BodiesOf(called).Any(ReturnsAName) => Getter,
        _ => null,
    };

    private static bool DoesSomething(ISymbol member) =>
        BodiesOf(member).SelectMany(body => body.DescendantNodes()).Any(node =>
        node is InvocationExpressionSyntax or AwaitExpressionSyntax or ThrowStatementSyntax or ThrowExpressionSyntax
            or QueryExpressionSyntax
            or IfStatementSyntax or SwitchStatementSyntax or SwitchExpressionSyntax or CommonForEachStatementSyntax
            or ForStatementSyntax or WhileStatementSyntax);

    private static bool ReturnsAName(SyntaxNode body) =>
        (body is BlockSyntax { Statements: [ReturnStatementSyntax statement] }
            ? statement.Expression
            : (body as ArrowExpressionClauseSyntax)?.Expression)
            is IdentifierNameSyntax
                or MemberAccessExpressionSyntax { Expression: ThisExpressionSyntax or IdentifierNameSyntax };

    private static IEnumerable<SyntaxNode> BodiesOf(ISymbol member) =>
        Names.Definition(member).DeclaringSyntaxReferences.SelectMany(reference =>
            reference.GetSyntax() is ArrowExpressionClauseSyntax arrow
            ? [arrow]
            : reference.GetSyntax().ChildNodes().Where(child => child is BlockSyntax or ArrowExpressionClauseSyntax));

    private static bool IsIn(string family, string space) =>
        space.StartsWith(family, StringComparison.Ordinal) && (space.Length == family.Length || space[family.Length] == '.');
}
