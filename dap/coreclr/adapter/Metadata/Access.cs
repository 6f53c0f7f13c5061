using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using System.Text;

namespace Flightdeck.Adapter.Metadata;

/// <summary>C#'s accessibility rules, for code that is written in one type and one source file.</summary>
internal sealed record Access(TypeDef? Place, string? File)
{
    private static readonly ConditionalWeakTable<Module, HashSet<string>> s_friends = [];

    public Module? Home => Place?.Module;

    public bool SeesInternalsOf(Module module) =>
        module == Home || (Home != null && s_friends.GetValue(module, ReadFriends).Contains(Home.AssemblyName));

    /// <summary>The type that the code is in, the types around it, and the base classes of them all.</summary>
    public IEnumerable<TypeDef> Relatives()
    {
        for (var type = Place; type != null; type = type.Outer)
        {
            foreach (var ancestor in type.Instantiate().Lineage)
            {
                yield return ancestor.Definition!;
            }
        }
    }

    /// <summary>Whether the code may use a <see cref="BoundField"/> or a <see cref="BoundMethod"/>.</summary>
    public bool Allows(object member) => member switch
    {
        BoundField field => Allows(field.Definition.Owner, field.Definition.Visibility),
        _ => Allows(((BoundMethod)member).Definition),
    };

    public bool Allows(MethodDef method) =>
        Allows(method.Owner, method.Module.Reader.GetMethodDefinition(method.Handle).Attributes);

    public bool Allows(TypeDef owner, MethodAttributes member) => (member & MethodAttributes.MemberAccessMask) switch
    {
        MethodAttributes.Public => true,
        MethodAttributes.Assembly => SeesInternalsOf(owner.Module),
        MethodAttributes.Family => Relatives().Contains(owner),
        MethodAttributes.FamORAssem => SeesInternalsOf(owner.Module) || Relatives().Contains(owner),
        MethodAttributes.FamANDAssem => SeesInternalsOf(owner.Module) && Relatives().Contains(owner),
        _ => IsInside(owner),
    };

    public bool Allows(TypeDef type) => type.Visibility switch
    {
        TypeAttributes.Public or TypeAttributes.NestedPublic => true,
        TypeAttributes.NotPublic when type.IsFileLocal => IsInside(type) || (type.Module == Home && Declares(type)),
        TypeAttributes.NotPublic or TypeAttributes.NestedAssembly => SeesInternalsOf(type.Module),
        TypeAttributes.NestedFamily => Allows(type.Outer!, MethodAttributes.Family),
        TypeAttributes.NestedFamORAssem => Allows(type.Outer!, MethodAttributes.FamORAssem),
        TypeAttributes.NestedFamANDAssem => Allows(type.Outer!, MethodAttributes.FamANDAssem),
        _ => IsInside(type.Outer!),
    };

    /// <summary>The file-local types of the code's own file that have a name.</summary>
    public IEnumerable<TypeDef> FileLocalTypes(string name, int arity = 0) =>
        Home == null ? [] : Declarations.Of(Home).FileLocalTypes.Where(type =>
            type.SourceName == name && type.TypeParameters.Length == arity && Allows(type));

    private static HashSet<string> ReadFriends(Module module)
    {
        var friends = new HashSet<string>(StringComparer.OrdinalIgnoreCase);
        if (module.Image != null && module.Reader.IsAssembly)
        {
            foreach (var grant in Attributes.All(module, EntityHandle.AssemblyDefinition, "InternalsVisibleToAttribute"))
            {
                friends.Add((grant.Text() ?? "").Split(',')[0].Trim());
            }
        }
        return friends;
    }

    private bool IsInside(TypeDef owner)
    {
        var type = Place;
        while (type != null && type != owner)
        {
            type = type.Outer;
        }
        return type != null;
    }

    /// <summary>The compiler puts the hash of the file's path into the name of a file-local type.</summary>
    private bool Declares(TypeDef type) => File != null
        && type.Name.Contains(Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(File))), StringComparison.Ordinal);
}
