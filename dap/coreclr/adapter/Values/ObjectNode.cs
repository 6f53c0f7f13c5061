using System.Diagnostics;
using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Values;

/// <summary>An object by its fields and properties, as DebuggerBrowsable directs.</summary>
internal sealed class ObjectNode(Value value, string? path, bool isProxy = false) : Node
{
    private List<Member>? _members;
    private List<Node>? _inlined;

    private List<Member> All => _members ??= ReadMembers();

    public override int Count(Display display) => Inlined(display).Sum(node => node.Count(display));

    public override Row Item(Display display, int index)
    {
        foreach (var node in Inlined(display))
        {
            if (index < node.Count(display))
            {
                return node.Item(display, index);
            }
            index -= node.Count(display);
        }
        return base.Item(display, index);
    }

    public override List<Row> Members(Display display)
    {
        var rows = Rows(display, member => member is { IsStatic: false, IsProminent: true, IsRootHidden: false });
        rows.AddRange(Inlined(display).SelectMany(node => node.Members(display)).Where(row => row.Read != null));
        if (isProxy)
        {
            return rows;
        }
        if (value.Actual.IsEmitted)
        {
            rows.AddRange(EmittedRows(display));
        }
        AddHeading(rows, "Static members", member => member.IsStatic);
        AddHeading(rows, "Non-Public members",
            member => member is { IsStatic: false, IsProminent: false, IsRootHidden: false });
        if (ResultsNode.For(value) is { } results)
        {
            rows.Add(results.AsHeading());
        }
        return rows;
    }

    /// <summary>
    /// The properties that an emitted class adds to its base, such as those of the interface that a mock implements.
    /// </summary>
    private List<Row> EmittedRows(Display display)
    {
        try
        {
            display.Invoker.RequirePermission();
            return Reflected.Properties(display.Invoker, value, name => All.Exists(member => member.Name == name));
        }
        catch (DebugException failure)
        {
            return [new("Emitted members", () => throw failure, null) { Kind = "virtual" }];
        }
    }

    private void AddHeading(List<Row> rows, string name, Predicate<Member> belongs)
    {
        if (All.Exists(belongs))
        {
            rows.Add(Row.Heading(name, new RowsNode(display => Rows(display, belongs))));
        }
    }

    private List<Row> Rows(Display display, Predicate<Member> wanted) =>
        All.FindAll(wanted).ConvertAll(member => ToRow(display, member));

    private Row ToRow(Display display, Member member) =>
        new(member.Name, () => member.Read(display.Invoker),
            Identifiers.IsValid(member.Name)
                ? Expansion.Member(member.IsStatic ? member.Owner.Name : path, member.Name)
                : null)
        {
            Kind = member.Getter == null ? "data" : "property",
            IsReadOnly = member.IsReadOnly,
        };

    /// <summary>The children of RootHidden members, which stand in for those members.</summary>
    private List<Node> Inlined(Display display)
    {
        if (_inlined == null)
        {
            _inlined = [];
            foreach (var row in Rows(display, member => member is { IsRootHidden: true, IsStatic: false }))
            {
                try
                {
                    var hidden = row.Read!();
                    bool isSelf = !hidden.IsConstant && hidden.Actual == value.Actual;
                    _inlined.AddRange(!isSelf && Expansion.Of(display, hidden, row.Path) is { } node ? [node] : []);
                }
                catch (DebugException failure)
                {
                    _inlined.Add(new RowsNode(_ => [row with { Read = () => throw failure }]));
                }
            }
        }
        return _inlined;
    }

    private List<Member> ReadMembers()
    {
        var members = new List<Member>();
        var seen = new HashSet<string>();
        void Add(Member member, EntityHandle handle, bool isPublic, bool isPrivate)
        {
            var module = member.Owner.Definition!.Module;
            // The compiler hides the field that keeps a parameter of a primary constructor, but the user sees that
            // field as part of the object's state.
            bool isParameter = member.Field is { } field && field.Definition.Name != member.Name;
            var state = isParameter
                ? null
                : (DebuggerBrowsableState?)Attributes.Find(module, handle, "DebuggerBrowsableAttribute")?.Number();
            bool isHidden = !seen.Add(member.Name);
            if (isHidden && member.Getter is not { Definition.IsOverridable: true })
            {
                // A base class's member that a derived one hides is still there, with a value of its own.
                member = member with { Name = $"{member.Name} ({member.Owner.Name})" };
                isHidden = false;
            }
            if (!member.Name.StartsWith('<') && !member.Name.EndsWith('@') && !isHidden
                && state != DebuggerBrowsableState.Never
                && !(isPrivate && isProxy && state == null))
            {
                members.Add(member with
                {
                    IsProminent = isPublic || isProxy || module.IsUserCode,
                    IsRootHidden = state == DebuggerBrowsableState.RootHidden,
                });
            }
        }

        foreach (var owner in value.Actual.Lineage)
        {
            foreach (var property in owner.Definition!.Properties)
            {
                var getter = new BoundMethod(owner, property.Getter, []);
                if (property.Getter.ParameterCount == 0 && property.Name != "EqualityContract"
                    && !getter.ReturnType.IsRefStruct)
                {
                    Add(new(property.Name, owner, value, null, getter) { IsReadOnly = !property.CanWrite },
                        property.Handle, property.Getter.IsPublic, property.Getter.IsPrivate);
                }
            }
            foreach (var field in owner.Definition.Fields.FindAll(field =>
                !owner.Definition.Properties.Exists(property => property.Name == field.SourceName)))
            {
                Add(new(field.SourceName, owner, value, new(owner, field), null) { IsReadOnly = field.IsLiteral },
                    field.Handle, field.IsPublic, !field.IsPublic);
            }
        }
        return members.OrderBy(member => member.Name, StringComparer.OrdinalIgnoreCase).ToList();
    }

    private sealed record Member(string Name, RuntimeType Owner, Value Receiver, BoundField? Field, BoundMethod? Getter)
    {
        public bool IsStatic => Field?.Definition.IsStatic ?? Getter!.Definition.IsStatic;

        /// <summary>
        /// Whether a member is public or the user's own. The private members of a library go under a heading.
        /// </summary>
        public bool IsProminent { get; init; }

        public bool IsRootHidden { get; init; }

        public bool IsReadOnly { get; init; }

        public Value Read(Invoker invoker) =>
            Getter != null ? invoker.Call(Getter, IsStatic ? [] : [Receiver]).AsResult()
            : IsStatic ? Statics.Read(invoker, Field!)
            : Receiver.Field(Field!);
    }
}
