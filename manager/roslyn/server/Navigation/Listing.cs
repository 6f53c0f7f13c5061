using System.Text;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>Writes a read-only file with the declarations of a compiled type, to show when there is no source.</summary>
internal sealed class Listing
{
    private const string Indent = "    ";

    private static readonly SymbolDisplayFormat Format = new(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameOnly,
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters
            | SymbolDisplayGenericsOptions.IncludeTypeConstraints,
        memberOptions: SymbolDisplayMemberOptions.IncludeAccessibility | SymbolDisplayMemberOptions.IncludeModifiers
            | SymbolDisplayMemberOptions.IncludeType
            | SymbolDisplayMemberOptions.IncludeParameters | SymbolDisplayMemberOptions.IncludeConstantValue
            | SymbolDisplayMemberOptions.IncludeRef,
        delegateStyle: SymbolDisplayDelegateStyle.NameAndSignature,
        extensionMethodStyle: SymbolDisplayExtensionMethodStyle.StaticMethod,
        parameterOptions: SymbolDisplayParameterOptions.IncludeType | SymbolDisplayParameterOptions.IncludeName
            | SymbolDisplayParameterOptions.IncludeDefaultValue
            | SymbolDisplayParameterOptions.IncludeParamsRefOut | SymbolDisplayParameterOptions.IncludeExtensionThis,
        propertyStyle: SymbolDisplayPropertyStyle.ShowReadWriteDescriptor,
        kindOptions: SymbolDisplayKindOptions.IncludeMemberKeyword,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes
            | SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers
            | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier);

    private static readonly SymbolDisplayFormat Header = new(
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters | SymbolDisplayGenericsOptions.IncludeVariance);

    private readonly StringBuilder text = new();
    private readonly Dictionary<ISymbol, TextSpan> names = new(SymbolEqualityComparer.Default);

    public static Place? Of(Snapshot snapshot, ISymbol symbol)
    {
        var type = symbol as INamedTypeSymbol ?? symbol.ContainingType;
        while (type?.ContainingType is { } outer)
        {
            type = outer;
        }
        if (type is not { ContainingAssembly: not null, TypeKind: not TypeKind.Error })
        {
            return null;
        }
        var listing = new Listing();
        var assembly = type.ContainingAssembly.Identity;
        listing.text.Append($"// {assembly.Name} {assembly.Version}: declarations only, and read-only.\n\n");
        listing.text.Append(type.ContainingNamespace.IsGlobalNamespace ? "" : $"namespace {type.ContainingNamespace};\n\n");
        listing.Type(type, "");
        var content = listing.text.ToString();
        var file = Path.Combine(snapshot.Cache, "listings", Digest.Of([content]), $"{type.Name}.cs");
        LibraryCache.Save(file, Encoding.UTF8.GetBytes(content));
        return Lines.PlaceOf(file, SourceText.From(content), listing.names.GetValueOrDefault(symbol, listing.names[type]));
    }

    private void Type(INamedTypeSymbol type, string indent)
    {
        var modifier = type.TypeKind != TypeKind.Class
            ? ""
            : type.IsStatic ? "static " : type.IsAbstract ? "abstract " : type.IsSealed ? "sealed " : "";
        Declare(type, indent, $"public {modifier}{Names.Kind(type)} ", type.TypeKind == TypeKind.Delegate ? Format : Header);
        if (type.TypeKind == TypeKind.Delegate)
        {
            text.Append(";\n");
            return;
        }
        var bases = type.Interfaces.Prepend(type.TypeKind == TypeKind.Class ? type.BaseType : null)
            .Where(listed =>
                listed is { SpecialType: not SpecialType.System_Object, DeclaredAccessibility: Accessibility.Public })
            .Select(listed => Names.Signature(listed!))
            .ToList();
        text.Append(bases.Count > 0 ? " : " + string.Join(", ", bases) : "").Append($"\n{indent}{{\n");
        foreach (var member in type.GetMembers().Where(IsListed))
        {
            Member(member, indent + Indent);
        }
        text.Append($"{indent}}}\n");
    }

    private void Member(ISymbol member, string indent)
    {
        if (member is INamedTypeSymbol nested)
        {
            Type(nested, indent);
            return;
        }
        Declare(member, indent, "", Format);
        text.Append(member is IPropertySymbol ? "\n" : member.ContainingType.TypeKind == TypeKind.Enum ? ",\n" : ";\n");
    }

    private void Declare(ISymbol symbol, string indent, string prefix, SymbolDisplayFormat format)
    {
        if (Documentation.Of(symbol).Summary is { Length: > 0 } summary)
        {
            text.Append($"{indent}/// {summary}\n");
        }
        text.Append(indent).Append(prefix);
        var start = text.Length;
        foreach (var part in symbol.ToDisplayParts(format))
        {
            if (SymbolEqualityComparer.Default.Equals(part.Symbol, symbol))
            {
                names.TryAdd(symbol, new(text.Length, part.ToString().Length));
            }
            text.Append(part);
        }
        names.TryAdd(symbol, new(start, 0));
    }

    private static bool IsListed(ISymbol member) =>
        member.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal
        && member is { IsImplicitlyDeclared: false } and not IMethodSymbol { AssociatedSymbol: not null };
}
