using Flightdeck.Adapter.Control;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Requests;

/// <summary>The requests that look at values and change them.</summary>
internal sealed class ValueRequests(Session session)
{
    // A client that does not page gets this many items. The rest are behind a last row.
    private const int PageSize = 1000;

    // How many items of a sequence the console writes on the line of its result.
    private const int ItemsOnOneLine = 10;

    /// <summary>How to show values for a request. With runCode set to false, none of the program's code runs.</summary>
    public static Display DisplayFor(DebugThread thread, Json arguments, Purpose purpose = Purpose.Watch) =>
        new(new Invoker(thread, thread.Debuggee.Options.Timeout, purpose)
        {
            Refusal = arguments.Flag("runCode", true)
                ? null
                : "Not evaluated, because this client may not run the program's code.",
        });

    public Json Scopes(Json arguments)
    {
        var scope = ScopeOf(arguments);
        var locals = new Branch(new RowsNode(_ => Locals(scope)), scope, new Style());
        Json description = new()
        {
            ["name"] = "Locals",
            ["presentationHint"] = "locals",
            ["variablesReference"] = session.References.Add(locals),
            ["expensive"] = false,
        };
        return new() { ["scopes"] = new[] { description } };
    }

    public Json Variables(Json arguments)
    {
        var branch = BranchOf(arguments);
        var display = DisplayFor(branch.Scope.Thread, arguments);
        string? filter = arguments.Text("filter");
        int start = Math.Max(arguments.Number("start") ?? 0, 0), count = arguments.Number("count") ?? 0;
        // Items whose number the client was not told can only reach it along with the named members.
        bool withItems = filter != "named" || branch.Node.KnownCount == null;
        int items = withItems ? branch.Node.Count(display) : 0;
        int end = (int)Math.Min(items, (long)start + (count > 0 ? count : PageSize));
        var rows = new List<Row>();
        for (int index = start; index < end; index++)
        {
            var item = branch.Node.Item(display, index);
            rows.Add(branch.Node.HasNamedItems ? Named(display, item) : item);
        }
        if (count <= 0 && end < items)
        {
            rows.Add(Row.Heading("[More]", new RestNode(branch.Node, end, items - end), $"{items - end} more items"));
        }
        if (filter != "indexed" && (count <= 0 || rows.Count < count))
        {
            var members = branch.Node.Members(display);
            int skipped = Math.Clamp(start - items, 0, members.Count);
            rows.AddRange(members.GetRange(
                skipped, Math.Min(members.Count - skipped, count > 0 ? count - rows.Count : int.MaxValue)));
        }
        branch.Shown.AddRange(rows);
        var style = Formatted(branch.Style, arguments);
        return new() { ["variables"] = rows.ConvertAll(row => Describe(display, branch.Scope, row, style)) };
    }

    public Json Evaluate(Json arguments)
    {
        var scope = ScopeOf(arguments);
        var style =
            Formatted(
                new Style { Limit = arguments.Text("context") == "clipboard" ? int.MaxValue - 1 : Style.DefaultLimit },
                arguments);
        string expression = Specifiers.Split(arguments.RequiredText("expression"), ref style);
        string? context = arguments.Text("context");
        var before = DisplayFor(scope.Thread, arguments, context is "watch" or "hover" ? Purpose.Watch : Purpose.Command);
        var value = Evaluator.Evaluate(context == "hover" ? before.Invoker : before.Asked, scope, expression);
        var display = DisplayFor(scope.Thread, arguments);
        var results = style.Results || (context == "repl" && !style.Raw && ResultsNode.IsLazy(value))
            ? ResultsNode.For(value)
            : null;
        string? items = results == null ? null : OneLine(display, results, style);
        string path = expression.All(c => Identifiers.IsPart(c) || c is '.' or '$') ? expression : "(" + expression + ")";
        var result = Describe(display, scope, new Row(expression, () => value, path) { Children = results }, style,
            lenient: false);
        result["result"] = value.Type.Kind == ElementKind.Void
            ? "Expression has been evaluated and has no value"
            : items ?? result["value"];
        result["name"] = result["value"] = result["evaluateName"] = null;
        return result;
    }

    public Json SetVariable(Json arguments)
    {
        var branch = BranchOf(arguments);
        var display = DisplayFor(branch.Scope.Thread, arguments, Purpose.Command);
        string name = arguments.RequiredText("name");
        var row = branch.Shown.FindLast(shown => shown.Name == name)
            ?? branch.Node.Members(display).Find(member => member.Name == name)
            ?? (int.TryParse(name.Trim('[', ']'), out int index) && index >= 0 && index < branch.Node.Count(display)
                ? branch.Node.Item(display, index)
                : null);
        if (row?.Read == null || row.IsReadOnly)
        {
            throw new DebugException(row == null ? $"There is no variable {name} here." : $"{name} is read-only.");
        }
        Assignment.Assign(display.Asked, branch.Scope, row.Kind == "property" ? null : row.Read(), row.Path,
            arguments.RequiredText("value"));
        return Describe(DisplayFor(branch.Scope.Thread, arguments), branch.Scope, row, Formatted(branch.Style, arguments));
    }

    public Json SetExpression(Json arguments)
    {
        var scope = ScopeOf(arguments);
        string path = arguments.RequiredText("expression");
        var invoker = DisplayFor(scope.Thread, arguments, Purpose.Command).Asked;
        Assignment.Assign(invoker, scope, scope.Find(path.Trim()), path, arguments.RequiredText("value"));
        var row = new Row(path, () => Evaluator.Evaluate(invoker, scope, path), path);
        return Describe(DisplayFor(scope.Thread, arguments), scope, row, Formatted(new Style(), arguments));
    }

    public Json Completions(Json arguments)
    {
        var scope = ScopeOf(arguments);
        string[] lines = arguments.RequiredText("text").Split('\n');
        string line = lines[Math.Clamp(
            arguments.Member("line") == null ? 0 : session.Places.Line(arguments) - 1, 0, lines.Length - 1)];
        string typed = line[..Math.Clamp(session.Places.Column(arguments) - 1, 0, line.Length)];
        return new()
        {
            ["targets"] = Completion.For(
                DisplayFor(scope.Thread, arguments).WithoutCode.Invoker, scope, typed, 1 - session.Places.ColumnShift),
        };
    }

    /// <summary>Enumerates a sequence, and writes how many items it has and the first of them.</summary>
    private static string OneLine(Display display, ResultsNode results, Style style)
    {
        int count = results.Count(display);
        var first = Enumerable.Range(0, Math.Min(count, ItemsOnOneLine))
            .Select(i => display.Text(results.Item(display, i).Read!(), style.Nested));
        return $"Count {(results.IsCut ? ">" : "=")} {count} [{string.Join(", ", first)}{(count > ItemsOnOneLine ? ", ..." : "")}]";
    }

    /// <summary>
    /// An item may name itself through DebuggerDisplay, as the entries of the framework's dictionaries do.
    /// </summary>
    private static Row Named(Display display, Row item)
    {
        try
        {
            var value = item.Read!();
            return !value.IsNull && DebuggerAttributes.DisplayOf(value.Actual)?.Named("Name") is { } name
                ? item with { Name = display.Fill(name, value, new Style()) }
                : item;
        }
        catch (DebugException)
        {
            return item;
        }
    }

    private static Style Formatted(Style style, Json arguments) =>
        arguments.Object("format").Flag("hex") ? style with { Hexadecimal = true } : style;

    private Branch BranchOf(Json arguments)
    {
        _ = session.Stop;
        return session.References.Get<Branch>(arguments, "variablesReference");
    }

    /// <summary>
    /// A frame's scope with the debugger's own variables. A label has no frame, and sees only those and the statics.
    /// </summary>
    private Scope ScopeOf(Json arguments)
    {
        var stop = session.Stop;
        var frame = arguments.Number("frameId") is null or 0
            ? CallStack.Rows(stop.Thread, true).FirstOrDefault()?.Frame
            : session.References.Get<StackRow>(arguments, "frameId").Frame;
        var scope = frame?.Scope ?? new Scope(stop.Thread);
        if (scope.Thread.Exception is { IsNull: false } exception)
        {
            scope.Declare("$exception", exception.As(exception.Actual));
        }
        var returned = Returned(scope);
        if ((arguments.Text("expression") + arguments.Text("value") + arguments.Text("text")).Contains('$'))
        {
            for (int i = 0; i < returned.Count; i++)
            {
                DeclareResult(scope, returned[i], "$ReturnValue" + (i + 1).ToString(), i == returned.Count - 1);
            }
        }
        return scope;
    }

    private static void DeclareResult(Scope scope, Returned result, string name, bool isLast)
    {
        try
        {
            scope.Declare(name, result.Value.Value);
            scope.Declare(isLast ? "$ReturnValue" : name, result.Value.Value);
        }
        catch (DebugException)
        {
            // The result's row among the locals gives the reason that it has no value.
        }
    }

    private List<Returned> Returned(Scope scope) =>
        session.Running.Returns is var returns && returns.ThreadId == scope.Thread.Id && scope.IsInnermost
            ? returns.Values
            : [];

    private List<Row> Locals(Scope scope)
    {
        var rows = new List<Row>();
        if (scope.Find("$exception") is { } exception)
        {
            rows.Add(new("$exception", () => exception, "$exception") { IsReadOnly = true });
        }
        var returned = Returned(scope);
        for (int i = 0; i < returned.Count; i++)
        {
            var result = returned[i];
            string path = "$ReturnValue" + (i == returned.Count - 1 ? "" : (i + 1).ToString());
            rows.Add(new(result.Name + " returned", () => result.Value.Value, path) { IsReadOnly = true });
        }
        if (scope.This is { } self)
        {
            rows.Add(new("this", () => self, "this") { IsReadOnly = true });
        }
        foreach (var variable in scope.Variables.FindAll(variable => !variable.Name.StartsWith('$')))
        {
            rows.Add(new(variable.Name, () => variable.Value, Identifiers.Escape(variable.Name))
            {
                IsReadOnly = variable.Value.IsConstant,
            });
        }
        return rows;
    }

    /// <summary>One value that cannot be read must not cost the client the others, so its row shows the reason.</summary>
    private Json Describe(Display display, Scope scope, Row row, Style style, bool lenient = true)
    {
        var description = new Json { ["name"] = row.Name, ["value"] = row.Remark, ["evaluateName"] = row.Path };
        var children = row.Children;
        try
        {
            if (row.Read?.Invoke() is { } value)
            {
                description["value"] = display.Text(value, style);
                description["type"] = Display.TypeOf(value);
                children ??= Expansion.Of(display, value, row.Path, style.Raw);
                description["memoryReference"] = children == null || value.IsConstant || value.Actual.IsValueType
                    || !session.ClientCapabilities.Flag("supportsMemoryReferences")
                    ? null
                    : "0x" + value.Address.ToString("x");
            }
        }
        catch (ThrownException thrown) when (lenient)
        {
            description["value"] = $"'{row.Name}' threw an exception of type '{thrown.Exception.Actual.Name}'";
            children = Expansion.Of(display, thrown.Exception, null);
        }
        catch (Exception failure) when (lenient)
        {
            description["value"] = "<" + failure.Message + ">";
        }
        var inherited = new Style { Hexadecimal = style.Hexadecimal };
        description["variablesReference"] = children == null
            ? 0
            : session.References.Add(new Branch(children, scope, inherited));
        description["indexedVariables"] = children?.KnownCount;
        description["namedVariables"] = children switch
        {
            CollectionNode or ResultsNode { KnownCount: not null } => children.Members(display).Count,
            ProxyNode { KnownCount: not null } => 1,
            _ => null,
        };
        description["presentationHint"] = row.Kind == null && !row.IsReadOnly ? null
            : new Json { ["kind"] = row.Kind, ["attributes"] = row.IsReadOnly ? new[] { "readOnly" } : null };
        return description;
    }

    /// <summary>What a variablesReference names.</summary>
    private sealed record Branch(Node Node, Scope Scope, Style Style)
    {
        /// <summary>The rows that the client has seen, and may ask to change by name.</summary>
        public List<Row> Shown { get; } = [];
    }
}
