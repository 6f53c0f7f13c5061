using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Text;

namespace Flightdeck.MetadataEditing;

/// <summary>Metadata as rows of numbers and heaps of bytes. Everything is added at the end, so every token stays what it was.</summary>
internal sealed class MetadataEditor
{
    private const int VersionLengthAt = 12, TablesHeader = 24, WideHeapsAt = 6, PresentAt = 8, PdbTablesAt = 24;
    private const int MaxUserStrings = 1 << 24;
    private const string CompressedTables = "#~", UncompressedTables = "#-";

    // In the delta of an edit, every index takes four bytes.
    private readonly bool _isDelta;
    private readonly byte[] _root, _tablesHeader;
    private readonly Dictionary<string, BlobBuilder> _streams = [];
    private readonly List<int[]>[] _tables = new List<int[]>[Schema.Tables];
    // A PDB's indexes also point into its assembly's tables.
    private readonly int[] _foreignRows = new int[Schema.Tables];

    public MetadataEditor(byte[] metadata)
    {
        var reader = new BinaryReader(new MemoryStream(metadata));
        _root = reader.ReadBytes(VersionLengthAt + sizeof(int) + BitConverter.ToInt32(metadata, VersionLengthAt) + sizeof(short));
        for (int count = reader.ReadInt16(); count > 0; count--)
        {
            int offset = reader.ReadInt32(), size = reader.ReadInt32();
            string name = "";
            while (!name.EndsWith('\0'))
            {
                name += Encoding.ASCII.GetString(reader.ReadBytes(sizeof(int)));
            }
            (_streams[name.TrimEnd('\0')] = new BlobBuilder()).WriteBytes(metadata, offset, size);
        }
        if (_streams.TryGetValue("#Pdb", out var pdb))
        {
            _foreignRows = ReadCounts(new BinaryReader(new MemoryStream(pdb.ToArray()[PdbTablesAt..])), 0);
        }
        _isDelta = _streams.ContainsKey("#JTD");
        byte[] tables = _streams[_isDelta ? UncompressedTables : CompressedTables].ToArray();
        _tablesHeader = tables[..TablesHeader];
        ReadTables(new BinaryReader(new MemoryStream(tables[PresentAt..])));
    }

    public List<int[]> this[TableIndex table]
    {
        get => _tables[(int)table];
        set => _tables[(int)table] = value;
    }

    public void SetHeap(string name, byte[] content) => (_streams[name] = new BlobBuilder()).WriteBytes(content);

    public int[] Row(EntityHandle handle) => _tables[(int)handle.Kind][MetadataTokens.GetRowNumber(handle) - 1];

    /// <summary>Gives the new row's number.</summary>
    public int Add(TableIndex table, params int[] row)
    {
        _tables[(int)table].Add(row);
        return _tables[(int)table].Count;
    }

    public int AddString(string text)
    {
        var heap = _streams["#Strings"];
        int offset = heap.Count;
        heap.WriteUTF8(text + "\0");
        return offset;
    }

    public int AddBlob(byte[] blob) => Append("#Blob", blob);

    /// <summary>Gives the token for ldstr.</summary>
    public int AddUserString(string text)
    {
        int offset = Append("#US", [.. Encoding.Unicode.GetBytes(text), 1]);
        return offset < MaxUserStrings ? MetadataTokens.GetToken(MetadataTokens.UserStringHandle(offset)) : throw new NotSupportedException("The assembly has no room for more strings.");
    }

    public byte[] ToArray()
    {
        // Only uncompressed metadata may have pointer tables.
        _streams.Remove(CompressedTables);
        _streams[this[TableIndex.MethodPtr].Count > 0 ? UncompressedTables : CompressedTables] = WriteTables();
        var whole = new BlobBuilder();
        whole.WriteBytes(_root);
        whole.WriteInt16((short)_streams.Count);
        int offset = whole.Count + _streams.Keys.Sum(name => (2 * sizeof(int)) + ((name.Length + sizeof(int)) & -sizeof(int)));
        foreach (var (name, stream) in _streams)
        {
            stream.Align(sizeof(int));
            whole.WriteInt32(offset);
            whole.WriteInt32(stream.Count);
            whole.WriteUTF8(name + "\0");
            whole.Align(sizeof(int));
            offset += stream.Count;
        }
        foreach (var stream in _streams.Values)
        {
            stream.WriteContentTo(whole);
        }
        return whole.ToArray();
    }

    private static int[] ReadCounts(BinaryReader reader, int gap)
    {
        long present = reader.ReadInt64();
        reader.ReadBytes(gap);
        return [.. Enumerable.Range(0, Schema.Tables).Select(table => (present >> table & 1) == 0 ? 0 : reader.ReadInt32())];
    }

    private int Append(string name, byte[] item)
    {
        if (!_streams.TryGetValue(name, out var heap))
        {
            (heap = _streams[name] = new BlobBuilder()).WriteByte(0);
        }
        int offset = heap.Count;
        heap.WriteCompressedInteger(item.Length);
        heap.WriteBytes(item);
        return offset;
    }

    private void ReadTables(BinaryReader reader)
    {
        int[] counts = ReadCounts(reader, sizeof(long));
        int[] all = [.. counts.Zip(_foreignRows, (own, foreign) => _isDelta ? int.MaxValue : Math.Max(own, foreign))];
        for (int table = 0; table < Schema.Tables; table++)
        {
            bool[] wide = counts[table] == 0 ? [] : Schema.WideColumns(table, all, _tablesHeader[WideHeapsAt]);
            _tables[table] = new(counts[table]);
            for (int row = 0; row < counts[table]; row++)
            {
                _tables[table].Add(Array.ConvertAll(wide, four => four ? reader.ReadInt32() : reader.ReadUInt16()));
            }
        }
    }

    private BlobBuilder WriteTables()
    {
        int[] counts = Array.ConvertAll(_tables, table => table.Count), all = [.. counts.Zip(_foreignRows, Math.Max)];
        _tablesHeader[WideHeapsAt] |= (byte)((_streams["#Strings"].Count > ushort.MaxValue ? 1 : 0) | (_streams["#Blob"].Count > ushort.MaxValue ? 4 : 0));
        int[] present = [.. Enumerable.Range(0, Schema.Tables).Where(table => counts[table] > 0)];
        BitConverter.TryWriteBytes(_tablesHeader.AsSpan(PresentAt), present.Sum(table => 1L << table));
        var stream = new BlobBuilder();
        stream.WriteBytes(_tablesHeader);
        Array.ForEach(present, table => stream.WriteInt32(counts[table]));
        foreach (int table in present)
        {
            bool[] wide = Schema.WideColumns(table, all, _tablesHeader[WideHeapsAt]);
            foreach (int[] row in _tables[table])
            {
                for (int column = 0; column < wide.Length; column++)
                {
                    stream.WriteReference(row[column], isSmall: !wide[column]);
                }
            }
        }
        stream.WriteInt32(0);
        return stream;
    }
}
