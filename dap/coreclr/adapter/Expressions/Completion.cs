namespace Flightdeck.Adapter.Expressions;

/// <summary>Suggests names for the debug console. It runs nothing in the debuggee.</summary>
internal sealed class Completion
{
    // Nobody would read more suggestions than this, and the client asks again at the next letter.
    private const int MaxTargets = 300;

    private readonly SortedDictionary<string, string> _kinds = new(StringComparer.Ordinal);
    private readonly Scope _scope;
    private readonly string _prefix;

    private Completion(Scope scope, string prefix)
    {
        _scope = scope;
        _prefix = prefix;
    }

    private ModuleSet Modules => _scope.Thread.Debuggee.Modules;

    /// <summary>The protocol's completion items for the text before the cursor.</summary>
    public static List<Json> For(Invoker invoker, Scope scope, string typed, int firstColumn)
    {
        int start = typed.Length;
        while (start > 0 && (Identifiers.IsPart(typed[start - 1]) || typed[start - 1] == '$'))
        {
            start--;
        }
        var completion = new Completion(scope, typed[start..]);
        if (typed[..start].TrimEnd() is [.. var before, '.'])
        {
            completion.AddMembersOf(invoker, Receiver(before.TrimEnd('?', '!')));
        }
        else
        {
            completion.AddVisibleNames();
        }
        return completion._kinds.OrderBy(entry => entry.Value is "class" or "module").Take(MaxTargets)
            .Select(entry => new Json
            {
                ["label"] = entry.Key,
                ["type"] = entry.Value,
                ["start"] = start + firstColumn,
                ["length"] = completion._prefix.Length,
            }).ToList();
    }

    /// <summary>The chain of names, calls and indexes that ends the text.</summary>
    private static string Receiver(string text)
    {
        int start = text.Length;
        bool quoted = false;
        for (int depth = 0; start > 0; start--)
        {
            char c = text[start - 1];
            quoted ^= c == '"';
            depth += quoted ? 0 : c is ')' or ']' ? 1 : c is '(' or '[' ? -1 : 0;
            if (depth < 0 || (depth == 0 && !quoted && !Identifiers.IsPart(c)
                && c is not ('.' or '(' or '[' or '"' or '$' or '@') && !text.AsSpan(start - 1).StartsWith("?.")))
            {
                break;
            }
        }
        return text[start..];
    }

    private void AddMembersOf(Invoker invoker, string receiver)
    {
        var syntax = Parser.Parse(receiver);
        if (syntax != null && new Binder(invoker, _scope).Bind(syntax) is { } value)
        {
            AddMembers(_scope.Close(value.Type), statics: false);
            AddQueryOperators(_scope.Close(value.Type));
            if (syntax is NameSyntax name && _scope.Find(name.Name) is { Type.IsTuple: true } tuple)
            {
                Tuples.Elements(tuple).ForEach(element => Add(element.Name, "field"));
            }
        }
        else if (syntax != null && new TypeLookup(_scope).Find(syntax) is { } type)
        {
            AddMembers(type, statics: true);
        }
        else if (syntax != null && TypeLookup.Dotted(syntax) is { } space)
        {
            AddTypes([space + "."], namespaces: true);
        }
    }

    private void AddVisibleNames()
    {
        _scope.Variables.ForEach(variable => Add(variable.Name, "variable"));
        foreach (string function in LocalFunction.Names(_scope))
        {
            Add(function, "function");
        }
        if (_scope.This != null)
        {
            Add("this", "keyword");
            AddMembers(_scope.This.Type, statics: false);
        }
        foreach (var type in _scope.EnclosingTypes())
        {
            AddMembers(type, statics: true);
        }
        if (_prefix != "")
        {
            AddTypes(new TypeLookup(_scope).EnclosingNamespaces().ToList(), namespaces: true);
            AddTypes(_scope.Imports.Where(import => import is { Alias: null, Namespace: not null })
                .Select(import => import.Namespace + ".").ToList(), namespaces: false);
        }
    }

    private void AddMembers(RuntimeType type, bool statics)
    {
        foreach (var owner in Members.Owners(type).Select(owner => owner.Definition!))
        {
            bool Shown(bool isStatic, bool isPublic) => isStatic == statics && (isPublic || owner.Module.IsUserCode);
            owner.Fields.FindAll(field => Shown(field.IsStatic, field.IsPublic) && field.Name != "value__")
                .ForEach(field => Add(field.SourceName, "field"));
            owner.Properties.FindAll(property =>
                Shown(property.Getter.IsStatic, property.Getter.IsPublic) && property.Getter.ParameterCount == 0)
                .ForEach(property => Add(property.Name, "property"));
            owner.Methods.FindAll(method => Shown(method.IsStatic, method.IsPublic) && !method.IsAccessorOrOperator)
                .ForEach(method => Add(method.Name, "method"));
        }
    }

    private void AddQueryOperators(RuntimeType type)
    {
        if (type.IsArray || type.Key == "System.Collections.Generic.IEnumerable`1"
            || type.Interfaces.Exists(other => other.Key == "System.Collections.IEnumerable"))
        {
            // The names come from the adapter's own copy of LINQ, since the program may not have loaded LINQ.
            foreach (var method in typeof(Enumerable).GetMethods()
                .Where(method => method.IsDefined(typeof(System.Runtime.CompilerServices.ExtensionAttribute), false)))
            {
                Add(method.Name, "method");
            }
        }
    }

    private void AddTypes(List<string> spaces, bool namespaces)
    {
        foreach (var module in Modules.OfProgram)
        {
            foreach (string fullName in module.TypesByName.Keys)
            {
                foreach (string space in spaces.Where(space =>
                    fullName.StartsWith(space + _prefix, StringComparison.OrdinalIgnoreCase)))
                {
                    string[] parts = fullName[space.Length..].Split('.');
                    if ((parts.Length == 1 || namespaces) && module.TypesByName[fullName] is int row
                        && (module.IsUserCode || module.Type(row).IsPublic))
                    {
                        Add(parts[0].Split('`')[0], parts.Length == 1 ? "class" : "module");
                    }
                }
            }
        }
    }

    private void Add(string name, string kind)
    {
        if (name.StartsWith(_prefix, StringComparison.OrdinalIgnoreCase) && Identifiers.IsValid(name.TrimStart('$')))
        {
            _kinds.TryAdd(name, kind);
        }
    }
}
