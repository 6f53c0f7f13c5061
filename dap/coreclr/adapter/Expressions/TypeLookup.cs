namespace Flightdeck.Adapter.Expressions;

/// <summary>Finds a non-generic type by its name in a scope, when there is only one that the name could mean.</summary>
internal sealed class TypeLookup(Scope scope)
{
    private ModuleSet Modules => scope.Thread.Debuggee.Modules;

    public static string? Dotted(Syntax syntax) => syntax switch
    {
        NameSyntax { IsKeyword: false } name => name.Name,
        MemberSyntax member when Dotted(member.Receiver) is { } prefix => prefix + "." + member.Name,
        _ => null,
    };

    public static RuntimeType? Nested(RuntimeType outer, string name)
    {
        foreach (var owner in outer.Lineage)
        {
            if (owner.Definition!.Nested(name) is { } nested)
            {
                return nested.Instantiate(owner.Arguments);
            }
        }
        return null;
    }

    /// <summary>The scope's namespace and those around it, each ending in a dot, and lastly the global one.</summary>
    public IEnumerable<string> EnclosingNamespaces()
    {
        for (string space = scope.Namespace; space != ""; space = space[..Math.Max(space.LastIndexOf('.'), 0)])
        {
            yield return space + ".";
        }
        yield return "";
    }

    /// <summary>Whether the types of a namespace can be named without it.</summary>
    public bool IsInScope(string space) => EnclosingNamespaces().Contains(space == "" ? "" : space + ".")
        || scope.Imports.Exists(import => import.Alias == null && import.Namespace == space);

    public RuntimeType? Find(Syntax syntax) => syntax switch
    {
        NameSyntax { IsKeyword: true } keyword => TypeNames.FromKeyword(Modules, keyword.Name),
        NameSyntax name => Find(name.Name),
        MemberSyntax member when Find(member.Receiver) is { } outer => Accessible(Nested(outer, member.Name)),
        _ => Dotted(syntax) is { } dotted
            && !scope.Imports.Exists(import => dotted.StartsWith(import.Alias + ".", StringComparison.Ordinal))
            ? Only(EnclosingNamespaces().SelectMany(space => Named(space + dotted)), dotted.Split('.')[^1])
            : null,
    };

    public RuntimeType? Find(string name)
    {
        if (scope.TypeParameters.ContainsKey(name))
        {
            return null;
        }
        if (scope.EnclosingTypes(open: true).Select(outer => Nested(outer, name))
            .FirstOrDefault(type => type != null) is { } nested)
        {
            return Accessible(nested);
        }
        var candidates = EnclosingNamespaces().SelectMany(space => Named(space + name)).ToList<RuntimeType?>();
        foreach (var import in scope.Imports)
        {
            if (import.Alias == name || (import.Alias == null && import.Assembly != null))
            {
                candidates.Add(import.Type);
            }
            else if (import.Alias == null)
            {
                candidates.AddRange(import.Type == null
                    ? Named(import.Namespace + "." + name)
                    : Nested(import.Type, name) is { } inner ? [inner] : []);
            }
        }
        return Only(candidates, name);
    }

    private RuntimeType? Accessible(RuntimeType? type) =>
        type != null && scope.Access.Allows(type.Definition!) ? type : null;

    /// <summary>
    /// The compiler has to decide which of several candidates is nearest, and whether a file-local type of that name
    /// wins.
    /// </summary>
    private RuntimeType? Only(IEnumerable<RuntimeType?> candidates, string name) =>
        candidates.Distinct().ToList() is [{ Kind: not ElementKind.Unknown } only]
            && !scope.Access.FileLocalTypes(name).Any() ? only : null;

    /// <summary>The types of that full name which the scope's assembly could use with no extern alias.</summary>
    private IEnumerable<RuntimeType> Named(string fullName)
    {
        var home = scope.Access.Home;
        var build = BuildRecord.Of(home);
        foreach (var module in Modules.OfProgram)
        {
            if (module.TypesByName.GetValueOrDefault(fullName) is int row && scope.Access.Allows(module.Type(row))
                && (module == home || build.IsGlobal(module.AssemblyName, Modules.IsFramework(module.Path))))
            {
                yield return module.Type(row).Instantiate();
            }
        }
    }
}
