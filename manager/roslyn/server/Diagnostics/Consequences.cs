namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// Tells which diagnostics of one file could follow from what its project lacks: a package, a project, generated code or
/// the right framework. The others are in the code, whatever is missing.
/// </summary>
internal sealed class Consequences(Snapshot snapshot, Project project, SemanticModel model)
{
    /// <summary>
    /// "Type or namespace not found", in its forms. Any use of something that is missing gives one of these.
    /// </summary>
    public static readonly HashSet<string> Unresolved =
        ["CS0012", "CS0234", "CS0246", "CS0400", "CS0430", "CS0518", "CS1069"];

    // A name that was not found or is ambiguous, a part that a generator would write, or a feature of the right framework.
    private static readonly HashSet<string> OfNames =
    [
        "CS0104", "CS0121", "CS0122", "CS0305", "CS0308", "CS0426", "CS0433", "CS0616", "CS0656", "CS0759",
        "CS1935", "CS1936", "CS7069", "CS8795", "CS9248", "CS9249",
    ];

    // A member that is not there or does not fit. A missing extension method could be the one that was meant.
    private static readonly HashSet<string> OfMembers =
    [
        "CS0117", "CS0176", "CS0311", "CS0411", "CS1061", "CS1501", "CS1503", "CS1593", "CS1660", "CS1739", "CS1929",
        "CS1955", "CS7036",
    ];

    // Patterns that an extension method can supply, and flow analysis, which a broken statement elsewhere upsets.
    private static readonly HashSet<string> OfWholeMember =
    [
        "CS0161", "CS0163", "CS0165", "CS0177", "CS1579", "CS1643", "CS8070", "CS8129", "CS8130", "CS8183", "CS8197",
        "CS8411",
    ];

    // Without the compiler's own arguments even the list of sources and the framework are guesses.
    private readonly bool isGuessed = snapshot.Plans.Values.Any(plan => plan.StandsIn || !plan.Description.HasArguments)
        && project.Solution.GetProjectDependencyGraph().GetProjectsThatThisProjectTransitivelyDependsOn(project.Id)
            .Append(project.Id)
            .Select(id => snapshot.Plans[id])
            .Any(plan => plan.StandsIn || !plan.Description.HasArguments);

    private readonly Dictionary<SyntaxNode, bool> touchesIncomplete = [];

    /// <summary>Whether a diagnostic of the file could be a consequence.</summary>
    public bool Include(Diagnostic diagnostic)
    {
        var id = diagnostic.Id;
        var isCompilers = diagnostic.Descriptor.CustomTags.Contains(WellKnownDiagnosticTags.Compiler);
        // A missing suppressor or attribute changes the compiler's warnings.
        if (Unresolved.Contains(id) || OfNames.Contains(id)
            || (isCompilers && diagnostic.DefaultSeverity != DiagnosticSeverity.Error))
        {
            return true;
        }
        var node = model.SyntaxTree.GetRoot().FindNode(diagnostic.Location.SourceSpan, getInnermostNodeForTie: true);
        if (id == "CS0103")
        {
            return MayBeDeclaredElsewhere(node);
        }
        var isInBody = node.Ancestors()
            .Any(each => each is StatementSyntax or ArrowExpressionClauseSyntax or EqualsValueClauseSyntax);
        if (isGuessed && isCompilers && (!isInBody || id is "CS0117" or "CS0619" or "CS1061"))
        {
            return true;
        }
        var holder = OfWholeMember.Contains(id)
            ? node.AncestorsAndSelf().FirstOrDefault(each => each is MemberDeclarationSyntax)
            : node.AncestorsAndSelf()
                .FirstOrDefault(each => each is StatementSyntax or MemberDeclarationSyntax or UsingDirectiveSyntax);
        return holder is null || (OfMembers.Contains(id) && MayMeanExtension(node)) || TouchesIncomplete(holder);
    }

    /// <summary>Whether the file has a using directive that names something missing.</summary>
    public bool HasBrokenUsing() => Usings().Any(IsBroken);

    private IEnumerable<UsingDirectiveSyntax> Usings() =>
        model.SyntaxTree.GetRoot().DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
            .OfType<UsingDirectiveSyntax>();

    private bool IsBroken(UsingDirectiveSyntax directive) =>
        model.Compilation.GetSemanticModel(directive.SyntaxTree).GetSymbolInfo(directive.NamespaceOrType).Symbol is null;

    private bool MayBeDeclaredElsewhere(SyntaxNode name)
    {
        // A name that begins with a capital and is followed by a dot may be that of any missing type or namespace.
        var text = name.GetFirstToken().ValueText;
        var mayBeType = text is [var first, ..] && char.IsUpper(first) && name.Parent is not InvocationExpressionSyntax;
        var globals = model.Compilation.SyntaxTrees.SelectMany(tree => ((CompilationUnitSyntax)tree.GetRoot()).Usings)
            .Where(directive => directive.GlobalKeyword != default);
        var around = name.Ancestors().OfType<TypeDeclarationSyntax>().Select(type => model.GetDeclaredSymbol(type));
        return mayBeType || (isGuessed && !char.IsLower(text.FirstOrDefault('A')))
            || around.Any(type => IsIncomplete(type, 0))
            || Usings().Concat(globals).Any(directive => directive.StaticKeyword != default && IsBroken(directive));
    }

    /// <summary>
    /// Whether a node is part of a call or an await whose target is a value, rather than a type or nothing.
    /// </summary>
    private bool MayMeanExtension(SyntaxNode node) =>
        node.AncestorsAndSelf().TakeWhile(each => each is not StatementSyntax).Any(each => each switch
        {
            InvocationExpressionSyntax { Expression: MemberAccessExpressionSyntax access } =>
                model.GetSymbolInfo(access.Expression).Symbol is not ITypeSymbol,
            InvocationExpressionSyntax { Expression: MemberBindingExpressionSyntax } or AwaitExpressionSyntax => true,
            InitializerExpressionSyntax initializer => initializer.IsKind(SyntaxKind.CollectionInitializerExpression),
            ArgumentSyntax { Expression: MemberAccessExpressionSyntax group } => group.Name == node, // a method group
            _ => false,
        });

    /// <summary>
    /// Whether a statement, or a declaration without the members in it, involves a type that is not known in full.
    /// </summary>
    private bool TouchesIncomplete(SyntaxNode holder)
    {
        if (!touchesIncomplete.TryGetValue(holder, out var touches))
        {
            var declaring = holder is MemberDeclarationSyntax
                ? holder.AncestorsAndSelf().OfType<BaseTypeDeclarationSyntax>().Take(1)
                : [];
            var expressions = holder.DescendantNodes(node => node == holder || node is not MemberDeclarationSyntax)
                .OfType<ExpressionSyntax>();
            touchesIncomplete[holder] = touches = declaring.Any(type => IsIncomplete(model.GetDeclaredSymbol(type), 0))
                || expressions.SelectMany(TypesIn).Any(type => IsIncomplete(type, 0));
        }
        return touches;
    }

    private IEnumerable<ITypeSymbol?> TypesIn(ExpressionSyntax expression)
    {
        var (types, symbols) = (model.GetTypeInfo(expression), model.GetSymbolInfo(expression));
        var methods = symbols.CandidateSymbols.Prepend(symbols.Symbol).OfType<IMethodSymbol>();
        // An expression that does not compile has an error type without a name, which says nothing of what is missing.
        return new[] { types.Type, types.ConvertedType }.Where(type => type is not IErrorTypeSymbol { Name: "" or "?" })
            .Concat(methods.SelectMany(method =>
                method.Parameters.Select(parameter => parameter.Type).Append(method.ReturnType)));
    }

    /// <summary>
    /// Whether a type is missing, is built from one that is, or is partial and so may lack a generated part.
    /// </summary>
    private static bool IsIncomplete(ITypeSymbol? type, int depth)
    {
        // A type can be its own base's argument, so the search must end somewhere.
        const int MaxDepth = 4;
        var parts = type switch
        {
            IArrayTypeSymbol array => [array.ElementType],
            ITypeParameterSymbol parameter => parameter.ConstraintTypes,
            INamedTypeSymbol { SpecialType: SpecialType.None } named =>
                named.TypeArguments.Concat<ITypeSymbol?>(named.Interfaces)
                    .Append(named.BaseType)
                    .Append(named.DelegateInvokeMethod?.ReturnType),
            _ => Enumerable.Empty<ITypeSymbol?>(),
        };
        return type is IErrorTypeSymbol || IsPartial(type)
            || (depth < MaxDepth && parts.Any(part => IsIncomplete(part, depth + 1)));
    }

    private static bool IsPartial(ITypeSymbol? type) =>
        type?.DeclaringSyntaxReferences is [var first, ..]
        && first.GetSyntax() is TypeDeclarationSyntax declaration && declaration.Modifiers.Any(SyntaxKind.PartialKeyword);
}
