namespace Flightdeck.Adapter.Control;

/// <summary>Finds the statements that a line of a file, or the name of a function, stands for.</summary>
internal static class Placement
{
    /// <summary>
    /// The module's documents for a file. From now on the client is shown those documents under that path.
    /// </summary>
    public static List<Document> Documents(Module module, string path, SourceFinder sources)
    {
        var found = module.Symbols?.Named(SourceMap.FileName(path))
            .FindAll(document => sources.IsFileOf(document, path)) ?? [];
        if (found.Count > 0 && File.Exists(path))
        {
            found.ForEach(document => document.LocalPath = path);
            module.Symbols!.IsInUse = true;
        }
        return found;
    }

    public static bool HasChanged(Document document, string path) =>
        Files.TryRead(path) is { } text && !document.Matches(text);

    /// <summary>
    /// Finds the first statement that starts on the line. If there is none, it takes the statement that the line is
    /// part of, or else the next statement. There are several results when the same text is compiled into several
    /// methods, as a field initialiser is.
    /// </summary>
    public static List<Statement> At(Document document, int line, int column)
    {
        Statement? starting = null, covering = null, next = null;
        foreach (var statement in document.Statements)
        {
            if (statement.Line == line)
            {
                starting = starting == null || IsBetter(statement, starting, column) ? statement : starting;
            }
            else if (statement.Line > line)
            {
                next = next == null || Precedes(statement, next) ? statement : next;
            }
            else if (statement.EndLine >= line)
            {
                covering = covering == null || Precedes(covering, statement) ? statement : covering;
            }
        }
        // A blank line in a lambda's body is covered by the statement around the lambda, but belongs to the lambda.
        bool inLambda = covering != null && next != null && next.Line <= covering.EndLine
            && next.Method.Symbols.First!.Line < line;
        var chosen = starting ?? (inLambda ? next : covering) ?? next;
        var found = new List<Statement>();
        foreach (var statement in document.Statements)
        {
            if (statement.Line == chosen?.Line && statement.Column == chosen.Column
                && !found.Exists(other => other.Method == statement.Method))
            {
                found.Add(statement);
            }
        }
        return found;
    }

    /// <summary>
    /// The first statements of the methods called Method, Type.Method or Namespace.Type.Method, with or without
    /// (types).
    /// </summary>
    public static List<Statement> In(Module module, string function)
    {
        var found = new List<Statement>();
        string[] parts = function.Replace(" ", "").Split('(', 2);
        string wanted = "." + WithoutTypeArguments(parts[0]);
        foreach (var handle in module.Symbols == null ? [] : module.Reader.MethodDefinitions.ToArray())
        {
            var method = module.Method(handle);
            string name = "." + TypeNames.Qualified(method.Owner.Written, []) + ".", source = TypeNames.SourceName(method);
            bool named = (name + source).EndsWith(wanted, StringComparison.Ordinal)
                || (name + method.Name).EndsWith(wanted, StringComparison.Ordinal);
            if (named && (parts.Length == 1 || Takes(method, parts[1].TrimEnd(')')))
                && method.Implementation.Symbols.First is { } first && !found.Contains(first))
            {
                found.Add(first);
            }
        }
        return found;
    }

    private static bool Takes(MethodDef method, string parameters)
    {
        static string Short(string types) => System.Text.RegularExpressions.Regex.Replace(types, @"(\w+\.)+|\s", "");
        var types = method.Signature([], [])[1..];
        return Short(parameters) == Short(string.Join(",", types.Select(type => type.Name)))
            || Short(parameters) == Short(string.Join(",", types.Select(type => type.Key)));
    }

    private static string WithoutTypeArguments(string name) =>
        name.LastIndexOf('<') is > 0 and var open && name.IndexOf('>', open) is > 0 and var close
            ? WithoutTypeArguments(name.Remove(open, close - open + 1))
            : name;

    private static bool Precedes(Statement a, Statement b) => a.Line < b.Line || (a.Line == b.Line && a.Column < b.Column);

    /// <summary>
    /// Among the statements of one line, this chooses the last that starts at or before the column, or else the first.
    /// </summary>
    private static bool IsBetter(Statement candidate, Statement best, int column) =>
        candidate.Column <= column
            ? best.Column > column || candidate.Column > best.Column
            : candidate.Column < best.Column;
}
