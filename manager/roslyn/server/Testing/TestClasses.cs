namespace Flightdeck.Roslyn.Testing;

/// <summary>A declaration: the line of its name, and its first and last line, with its attributes.</summary>
internal record TestPlace(string File, int Line, int FirstLine, int EndLine);

/// <summary>A test method. DeclaringType is set only if the method is inherited.</summary>
internal sealed record TestMethod(
    string Name, TestPlace Place, string? DeclaringType, string? DisplayName, List<string>? Traits, bool? HasParameters,
    bool? Explicit, bool? ComputesRows);

/// <summary>A class that a runner makes, under its metadata name. A partial class has several places.</summary>
internal sealed record TestClass(string Type, List<TestPlace> Places, List<TestMethod> Methods);

/// <summary>Finds the tests of one compilation.</summary>
internal sealed class TestClasses(Snapshot snapshot, Compilation compilation, CancellationToken cancel)
{
    /// <summary>Whether a test that was found is written in another project.</summary>
    public bool LookedOutside { get; private set; }

    public List<TestClass> Find() =>
    [
        .. from type in TypesIn(compilation.Assembly.GlobalNamespace)
           where type is { TypeKind: TypeKind.Class, IsAbstract: false } && (!IsGeneric(type) || HasFixtures(type))
           let methods = MethodsOf(type)
           where methods.Count > 0
           select new TestClass(MetadataName(type), [.. PlacesOf(type)], methods),
    ];

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol parent) =>
        (parent is INamespaceSymbol space ? space.GetMembers() : parent.GetTypeMembers()).SelectMany(member =>
            member is INamedTypeSymbol type ? TypesIn(type).Prepend(type) : TypesIn(member));

    private static bool IsGeneric(INamedTypeSymbol? type) => type is not null && (type.Arity > 0 || IsGeneric(type.ContainingType));

    private static bool HasFixtures(INamedTypeSymbol type) =>
        TestAttributes.Has(type, "TestFixture") || TestAttributes.Has(type, "TestFixtureSource");

    private static string MetadataName(INamedTypeSymbol type) =>
        type.ContainingType is { } outer ? MetadataName(outer) + "+" + type.MetadataName
        : type.ContainingNamespace.IsGlobalNamespace ? type.MetadataName
        : string.Join('.', NamesOf(type.ContainingNamespace).Append(type.MetadataName));

    private static IEnumerable<string> NamesOf(INamespaceSymbol space) =>
        space.IsGlobalNamespace ? [] : NamesOf(space.ContainingNamespace).Append(space.Name);

    private List<TestMethod> MethodsOf(INamedTypeSymbol type)
    {
        cancel.ThrowIfCancellationRequested();
        List<TestMethod> found = [];
        HashSet<string> names = []; // overloads count as rows of one test, and an override hides what it overrides
        var lineage = Lineage(type).ToList();
        var ofClass = new Lazy<List<AttributeData>>(() => [.. lineage.SelectMany(each => each.GetAttributes())]);
        foreach (var method in lineage.SelectMany(each => each.GetMembers()).OfType<IMethodSymbol>())
        {
            var attributes = AttributesOf(method).ToList();
            var inherited = !SymbolEqualityComparer.Default.Equals(method.ContainingType, type);
            if (TestAttributes.Marker(attributes) is not { } marker || !TestAttributes.Runs(type, marker, inherited)
                || (inherited && method.DeclaredAccessibility == Accessibility.Private) || !names.Add(method.Name))
            {
                continue;
            }
            LookedOutside |= !SymbolEqualityComparer.Default.Equals(method.ContainingAssembly, compilation.Assembly);
            var place = PlacesOf(method.PartialImplementationPart ?? method).Concat(PlacesOf(type)).FirstOrDefault();
            List<AttributeData> withClass = [.. attributes, .. ofClass.Value];
            List<string> traits = [.. TestAttributes.Traits(withClass).Distinct()];
            found.Add(new(
                method.Name, place ?? new("", 0, 0, 0), inherited ? MetadataName(method.ContainingType) : null,
                TestAttributes.DisplayName(attributes), traits.Count > 0 ? traits : null,
                method.Parameters.Length > 0 ? true : null,
                TestAttributes.IsExplicit(withClass) ? true : null, TestAttributes.ComputesRows(method, withClass) ? true : null));
        }
        return found;
    }

    private static IEnumerable<INamedTypeSymbol> Lineage(INamedTypeSymbol type)
    {
        for (var each = type; each is { SpecialType: SpecialType.None }; each = each.BaseType)
        {
            yield return each;
        }
    }

    private static IEnumerable<AttributeData> AttributesOf(IMethodSymbol? method) =>
        method is null ? [] : method.GetAttributes().Concat(AttributesOf(method.OverriddenMethod));

    private IEnumerable<TestPlace> PlacesOf(ISymbol symbol) =>
        from reference in symbol.DeclaringSyntaxReferences
        where snapshot.IsWritten(reference.SyntaxTree)
        let whole = snapshot.PlaceOf(reference.SyntaxTree, reference.Span)
        let name = symbol.Locations.First(at => at.SourceTree == reference.SyntaxTree && reference.Span.Contains(at.SourceSpan))
        select new TestPlace(reference.SyntaxTree.FilePath, snapshot.PlaceOf(name).Line, whole.Line, whole.EndLine);
}
