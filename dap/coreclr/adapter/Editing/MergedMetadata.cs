using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.InteropServices;
using Flightdeck.MetadataEditing;

namespace Flightdeck.Adapter.Editing;

/// <summary>
/// A module's metadata with its deltas merged in, so that the adapter and the compiler read an edited module like any
/// other. Every type and member keeps the token that the runtime knows it by. A member that was added to an existing type
/// then lies apart from the type's other members, so the result lists members through pointer tables.
/// </summary>
internal sealed class MergedMetadata
{
    private const int AttributeParentBits = 5;

    /// <summary>The lists of members, in the order of the operations that add to them in a delta's log.</summary>
    private static readonly MemberList[] s_lists =
    [
        new(TableIndex.TypeDef, 5, TableIndex.MethodDef, TableIndex.MethodPtr),
        new(TableIndex.TypeDef, 4, TableIndex.Field, TableIndex.FieldPtr),
        new(TableIndex.MethodDef, 5, TableIndex.Param, TableIndex.ParamPtr),
        new(TableIndex.PropertyMap, 1, TableIndex.Property, TableIndex.PropertyPtr),
        new(TableIndex.EventMap, 1, TableIndex.Event, TableIndex.EventPtr),
    ];

    /// <summary>
    /// The tables that readers search by a sorted column. A table comes after those whose rows it names. The tag is the
    /// one by which an attribute names a row of the table.
    /// </summary>
    private static readonly (TableIndex Table, int Column, int? Tag)[] s_sorted =
    [
        (TableIndex.InterfaceImpl, 0, 5), (TableIndex.DeclSecurity, 1, 8), (TableIndex.GenericParam, 2, 19),
        (TableIndex.GenericParamConstraint, 0, 20), (TableIndex.CustomAttribute, 0, null), (TableIndex.Constant, 1, null),
        (TableIndex.FieldMarshal, 0, null), (TableIndex.ClassLayout, 2, null), (TableIndex.FieldLayout, 1, null),
        (TableIndex.MethodSemantics, 2, null), (TableIndex.MethodImpl, 0, null), (TableIndex.ImplMap, 1, null),
        (TableIndex.FieldRva, 1, null), (TableIndex.NestedClass, 0, null),
    ];

    private static readonly (HeapIndex Index, string Name)[] s_heaps =
        [(HeapIndex.String, "#Strings"), (HeapIndex.Blob, "#Blob"), (HeapIndex.UserString, "#US")];

    private readonly MetadataEditor _editor;
    private readonly MemoryStream[] _heaps = [new(), new(), new()];

    /// <summary>For each list of members, the members' rows by the row of their owner, counted from 0.</summary>
    private readonly List<List<int>>[] _members;

    public MergedMetadata(MetadataReader original)
    {
        _editor = new(Bytes(original).ToArray());
        AppendHeaps(original);
        _members = Array.ConvertAll(s_lists, ReadMembers);
    }

    /// <summary>Merges the next delta, and gives a reader of the whole.</summary>
    public MetadataReader Add(MetadataReader delta)
    {
        AppendHeaps(delta);
        var changes = new MetadataEditor(Bytes(delta).ToArray());
        foreach (var handles in delta.GetEditAndContinueMapEntries().GroupBy(handle => (TableIndex)handle.Kind))
        {
            var rows = _editor[handles.Key];
            foreach (var (handle, row) in handles.Zip(changes[handles.Key]))
            {
                int number = MetadataTokens.GetRowNumber(handle);
                if (number > rows.Count)
                {
                    rows.Add(row);
                }
                else
                {
                    rows[number - 1] = row;
                }
            }
        }
        AddMembers(delta.GetEditAndContinueLogEntries().ToList());
        return MetadataReaderProvider.FromMetadataImage(ImmutableCollectionsMarshal.AsImmutableArray(Write()))
            .GetMetadataReader();
    }

    public byte[] Write()
    {
        foreach (var (heap, merged) in s_heaps.Zip(_heaps))
        {
            _editor.SetHeap(heap.Name, merged.ToArray());
        }
        foreach (var (list, members) in s_lists.Zip(_members))
        {
            var pointers = _editor[list.Pointers] = [];
            foreach (var (owner, own) in _editor[list.Owners].Zip(members))
            {
                owner[list.Column] = pointers.Count + 1;
                pointers.AddRange(own.Select(row => new[] { row }));
            }
        }
        // Later deltas name rows in the order in which they were added, so only a copy is sorted.
        var unsorted = Array.ConvertAll(s_sorted, entry => _editor[entry.Table]);
        Array.ForEach(s_sorted, entry => _editor[entry.Table] = _editor[entry.Table].ConvertAll(row => (int[])row.Clone()));
        Array.ForEach(s_sorted, entry => Sort(entry.Table, entry.Column, entry.Tag));
        byte[] whole = _editor.ToArray();
        foreach (var (entry, rows) in s_sorted.Zip(unsorted))
        {
            _editor[entry.Table] = rows;
        }
        return whole;
    }

    private static unsafe ReadOnlySpan<byte> Bytes(MetadataReader reader) =>
        new(reader.MetadataPointer, reader.MetadataLength);

    /// <summary>A delta's heaps go on where the earlier ones end, and its rows count from the start of the first.</summary>
    private void AppendHeaps(MetadataReader reader)
    {
        foreach (var (heap, merged) in s_heaps.Zip(_heaps))
        {
            if (reader.GetHeapSize(heap.Index) is > 0 and int size)
            {
                merged.Write(Bytes(reader).Slice(reader.GetHeapMetadataOffset(heap.Index), size));
            }
        }
    }

    private List<List<int>> ReadMembers(MemberList list)
    {
        int[] starts = [.. _editor[list.Owners].Select(row => row[list.Column]), _editor[list.Members].Count + 1];
        return starts.Zip(starts.Skip(1), (start, end) => Enumerable.Range(start, end - start).ToList()).ToList();
    }

    /// <summary>In the log, an entry that names an owner is followed by one that names its new member.</summary>
    private void AddMembers(List<EditAndContinueLogEntry> log)
    {
        foreach (var (list, members) in s_lists.Zip(_members))
        {
            members.AddRange(_editor[list.Owners].Skip(members.Count).Select(_ => new List<int>()));
        }
        foreach (var (owner, member) in log.Zip(log.Skip(1)))
        {
            if (owner.Operation != EditAndContinueOperation.Default)
            {
                var members = _members[(int)owner.Operation - 1][MetadataTokens.GetRowNumber(owner.Handle) - 1];
                members.Remove(MetadataTokens.GetRowNumber(member.Handle));
                members.Add(MetadataTokens.GetRowNumber(member.Handle));
            }
        }
    }

    private void Sort(TableIndex table, int column, int? tag)
    {
        var rows = _editor[table];
        int[] order = [.. Enumerable.Range(0, rows.Count).OrderBy(index => rows[index][column])];
        _editor[table] = [.. order.Select(index => rows[index])];
        int[] moved = new int[rows.Count + 1];
        for (int index = 0; index < order.Length; index++)
        {
            moved[order[index] + 1] = index + 1;
        }
        foreach (int[] attribute in tag == null ? [] : _editor[TableIndex.CustomAttribute])
        {
            if ((attribute[0] & ((1 << AttributeParentBits) - 1)) == tag)
            {
                attribute[0] = (moved[attribute[0] >> AttributeParentBits] << AttributeParentBits) | tag.Value;
            }
        }
        if (table == TableIndex.GenericParam)
        {
            _editor[TableIndex.GenericParamConstraint].ForEach(constraint => constraint[0] = moved[constraint[0]]);
        }
    }

    /// <summary>A column of the owners' table that says where each owner's members start.</summary>
    private sealed record MemberList(TableIndex Owners, int Column, TableIndex Members, TableIndex Pointers);
}
