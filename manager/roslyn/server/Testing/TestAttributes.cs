namespace Flightdeck.Roslyn.Testing;

/// <summary>
/// Reads the attributes of xUnit, NUnit, MSTest and TUnit. It goes by their names alone, so that it also works before
/// the packages are restored.
/// </summary>
internal static class TestAttributes
{
    /// <summary>Says how a method is marked as a test, or returns null if it is not.</summary>
    public static AttributeData? Marker(IEnumerable<AttributeData> attributes) => attributes.FirstOrDefault(attribute =>
        Is(attribute, "Fact", "Theory", "Test", "TestCase", "TestCaseSource", "TestMethod", "DataTestMethod")
        || attribute.AttributeClass?.AllInterfaces.Any(face =>
            face.Name is "IFactAttribute" or "ITestBuilder" or "ISimpleTestBuilder") == true);

    /// <summary>MSTest needs its classes marked, and TUnit those that are to inherit tests.</summary>
    public static bool Runs(INamedTypeSymbol type, AttributeData marker, bool inherited) =>
        Is(marker, "TestMethod", "DataTestMethod") ? Has(type, "TestClass")
        : !inherited || marker.AttributeClass?.ContainingNamespace?.ToDisplayString() != "TUnit.Core"
            || Has(type, "InheritsTests");

    public static string? DisplayName(List<AttributeData> attributes)
    {
        var names =
            from attribute in attributes
            let name = Is(attribute, "DisplayName") ? Argument(attribute, 0)
                : Is(attribute, "TestMethod", "DataTestMethod") && FirstParameter(attribute) == "displayName"
                    ? Argument(attribute, 0)
                : Is(attribute, "TestCase") && attribute.ConstructorArguments is [] or [{ Kind: TypedConstantKind.Array, IsNull: false, Values: [] }]
                    ? Named(attribute, "TestName")
                : Marker([attribute]) is not null ? Named(attribute, "DisplayName")
                : null
            where name is not null
            select name;
        return names.FirstOrDefault();
    }

    public static IEnumerable<string> Traits(IEnumerable<AttributeData> attributes) =>
        from attribute in attributes
        let first = Argument(attribute, 0)
        let second = Argument(attribute, 1)
        let trait = first is null ? null
            : Is(attribute, "Category", "TestCategory") ? "Category=" + first
            : Is(attribute, "Trait", "Property", "TestProperty") && second is not null ? first + "=" + second
            : null
        where trait is not null
        select trait;

    /// <summary>Whether a test's rows may come from code or a file, and so can change while its assembly does not.</summary>
    public static bool ComputesRows(IMethodSymbol method, List<AttributeData> attributes)
    {
        static bool IsInline(AttributeData attribute) => Is(attribute, "InlineData", "DataRow", "TestCase", "Arguments");
        static bool IsSource(AttributeData attribute) => !IsInline(attribute)
            && NameOf(attribute.AttributeClass) is var name and not "DataTestMethod"
            && (name.Contains("Source") || name.Contains("Data"));
        return attributes.Any(IsSource) || (method.Parameters.Length > 0 && !attributes.Any(IsInline));
    }

    public static bool IsExplicit(List<AttributeData> attributes) => attributes.Any(attribute =>
        Is(attribute, "Explicit")
        || (Is(attribute, "Fact", "Theory")
            && attribute.NamedArguments.Any(argument => argument is { Key: "Explicit", Value.Value: true })));

    public static bool Has(INamedTypeSymbol type, string name) => type.GetAttributes().Any(attribute => Is(attribute, name));

    private static bool Is(AttributeData attribute, params string[] names)
    {
        for (var type = attribute.AttributeClass; type is not null; type = type.BaseType)
        {
            if (names.Contains(NameOf(type)))
            {
                return true;
            }
        }
        return false;
    }

    private static string NameOf(INamedTypeSymbol? type) =>
        type is null ? "" : type.Name.EndsWith("Attribute", StringComparison.Ordinal) ? type.Name[..^"Attribute".Length] : type.Name;

    private static string? FirstParameter(AttributeData attribute) => attribute.AttributeConstructor?.Parameters.FirstOrDefault()?.Name;

    private static string? Argument(AttributeData attribute, int index) =>
        attribute.ConstructorArguments.ElementAtOrDefault(index) is { Kind: TypedConstantKind.Primitive } constant
            ? constant.Value?.ToString()
            : null;

    private static string? Named(AttributeData attribute, string name) =>
        attribute.NamedArguments.FirstOrDefault(argument => argument.Key == name).Value is { Kind: TypedConstantKind.Primitive } constant
            ? constant.Value as string
            : null;
}
