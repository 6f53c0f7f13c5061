using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// Says whether a project could break one of the two rules of the SDK's analyzers that are errors by default. Those
/// analyzers are large, so other projects do without them. CA1856 is a misuse of ConstantExpected, and CA2252 is a use
/// of something that is marked RequiresPreviewFeatures.
/// </summary>
internal static class DefaultErrors
{
    private const string Preview = "RequiresPreviewFeatures";

    private static readonly ConditionalWeakTable<PortableExecutableReference, string[]> PreviewNames = [];
    private static readonly ConditionalWeakTable<SourceText, StrongBox<bool>> Marked = [];

    public static bool ArePossible(Project project)
    {
        var solution = project.Solution;
        var referenced = solution.GetProjectDependencyGraph().GetProjectsThatThisProjectTransitivelyDependsOn(project.Id);
        if (referenced.Add(project.Id).SelectMany(id => TextsOf(solution.GetProject(id)!)).Any(HasAnAttribute))
        {
            return true;
        }
        var names = project.MetadataReferences.OfType<PortableExecutableReference>()
            .SelectMany(reference => PreviewNames.GetValue(reference, ReadPreviewNames))
            .ToHashSet();
        return names.Count > 0 && TextsOf(project).Select(text => text.ToString()).Any(text => names.Any(text.Contains));
    }

    private static IEnumerable<SourceText> TextsOf(Project project) => project.Documents.Select(DocumentEdits.TextOf);

    private static bool HasAnAttribute(SourceText text) => Marked.GetValue(text, _ =>
    {
        var source = text.ToString();
        return new(source.Contains(Preview) || source.Contains("ConstantExpected"));
    }).Value;

    /// <summary>The names of an assembly's preview features. Code cannot use a feature without naming one of them.</summary>
    private static string[] ReadPreviewNames(PortableExecutableReference reference)
    {
        try
        {
            var reader = ((AssemblyMetadata)reference.GetMetadata()).GetModules()[0].GetMetadataReader();
            return
            [
                .. from handle in reader.CustomAttributes
                   let attribute = reader.GetCustomAttribute(handle)
                   where reader.StringComparer.StartsWith(TypeNameOf(reader, attribute.Constructor), Preview)
                   from name in NamesOf(reader, attribute.Parent)
                   select reader.GetString(name).Split('`')[0],
            ];
        }
        catch (Exception e) when (e is BadImageFormatException or IOException or InvalidCastException)
        {
            return []; // The compiler reports a reference that it cannot read.
        }
    }

    private static StringHandle TypeNameOf(MetadataReader reader, EntityHandle member) => member.Kind switch
    {
        HandleKind.MethodDefinition =>
            reader.GetTypeDefinition(reader.GetMethodDefinition((MethodDefinitionHandle)member).GetDeclaringType()).Name,
        HandleKind.MemberReference
            when reader.GetMemberReference((MemberReferenceHandle)member).Parent is { Kind: HandleKind.TypeReference } type =>
            reader.GetTypeReference((TypeReferenceHandle)type).Name,
        _ => default,
    };

    private static IEnumerable<StringHandle> NamesOf(MetadataReader reader, EntityHandle marked) => marked.Kind switch
    {
        HandleKind.TypeDefinition => [reader.GetTypeDefinition((TypeDefinitionHandle)marked).Name],
        // A constructor, an operator or an accessor has no name in source, so its type's name stands for it.
        HandleKind.MethodDefinition =>
            [reader.GetMethodDefinition((MethodDefinitionHandle)marked).Name, TypeNameOf(reader, marked)],
        HandleKind.FieldDefinition => [reader.GetFieldDefinition((FieldDefinitionHandle)marked).Name],
        HandleKind.PropertyDefinition => [reader.GetPropertyDefinition((PropertyDefinitionHandle)marked).Name],
        HandleKind.EventDefinition => [reader.GetEventDefinition((EventDefinitionHandle)marked).Name],
        // The whole assembly is in preview. An extension method is called without its type's name.
        _ => reader.TypeDefinitions.Select(reader.GetTypeDefinition).SelectMany(type => IsStatic(type)
            ? type.GetMethods().Select(method => reader.GetMethodDefinition(method).Name).Append(type.Name)
            : [type.Name]),
    };

    private static bool IsStatic(TypeDefinition type) =>
        type.Attributes.HasFlag(System.Reflection.TypeAttributes.Abstract | System.Reflection.TypeAttributes.Sealed);
}
