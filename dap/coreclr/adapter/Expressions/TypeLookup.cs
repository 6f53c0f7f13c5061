namespace Flightdeck.Adapter.Expressions;

/// <summary>Finds non-generic types by name, as C# would from a scope: nested, then by namespace, then through the usings.</summary>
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

    public RuntimeType? Find(Syntax syntax) => syntax switch
    {
        NameSyntax { IsKeyword: true } keyword => TypeNames.FromKeyword(Modules, keyword.Name),
        NameSyntax name => Find(name.Name),
        MemberSyntax member when Find(member.Receiver) is { } outer => Nested(outer, member.Name),
        _ => Dotted(syntax) is { } dotted ? InNamespaces(dotted) : null,
    };

    public RuntimeType? Find(string name)
    {
        var found = scope.TypeParameters.GetValueOrDefault(name);
        foreach (var outer in scope.EnclosingTypes())
        {
            found ??= Nested(outer, name);
        }
        found ??= InNamespaces(name);
        if (found != null || scope.Imports.Exists(import => import.Alias == name))
        {
            return found ?? scope.Imports.Find(import => import.Alias == name)!.Type;
        }
        var imported = scope.Imports.ConvertAll(import => import is { Alias: null, Namespace: { } space } ? Named(space + "." + name) : null).FindAll(type => type != null);
        return imported.Count > 0 && imported.TrueForAll(type => type == imported[0]) ? imported[0] : null;
    }

    private RuntimeType? InNamespaces(string name)
    {
        foreach (string space in EnclosingNamespaces())
        {
            if (Named(space + name) is { } type)
            {
                return type;
            }
        }
        return null;
    }

    private RuntimeType? Named(string fullName)
    {
        var home = scope.Type?.Definition?.Module;
        if (home?.Find(fullName) is { } own)
        {
            return own.Instantiate();
        }
        foreach (var module in Modules.All)
        {
            if (!module.IsExpression && module.Find(fullName) is { } type && (type.IsPublic || module.IsUserCode))
            {
                return type.Instantiate();
            }
        }
        return null;
    }
}
