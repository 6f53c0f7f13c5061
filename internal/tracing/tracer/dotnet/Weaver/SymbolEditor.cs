using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving;

/// <summary>Updates a portable PDB for methods whose instructions have moved.</summary>
internal sealed class SymbolEditor
{
    private const int PointsColumn = 1, ScopeStartColumn = 4, ScopeLengthColumn = 5, ValueColumn = 2;

    private static readonly Guid s_asyncStepping = new("54FD2AC5-E925-401A-9C2A-F94F171072F8");
    private static readonly Guid s_hoistedScopes = new("6DA9A61E-F8C7-4874-BE62-68BC5630DF71");

    private readonly MetadataReader _reader;
    private readonly MetadataEditor _editor;

    public unsafe SymbolEditor(MetadataReader reader)
    {
        _reader = reader;
        _editor = new MetadataEditor(new ReadOnlySpan<byte>(reader.MetadataPointer, reader.MetadataLength).ToArray());
    }

    public byte[] ToArray() => _editor.ToArray();

    public bool IsAsync(MethodDefinitionHandle method) =>
        _reader.GetCustomDebugInformation(method).Any(handle => _reader.GetGuid(_reader.GetCustomDebugInformation(handle).Kind) == s_asyncStepping);

    /// <summary>Records a method's new offsets, and the row of its new signature of locals.</summary>
    public void Move(MethodDefinitionHandle method, int localsRow, Func<int, int> moved)
    {
        // A scope that covered the start covers the probe there too.
        (int Start, int Length) Range(int start, int length)
        {
            int from = start == 0 ? 0 : moved(start);
            return (from, length == 0 ? 0 : moved(start + length) - from);
        }

        var points = _reader.GetMethodDebugInformation(method);
        if (!points.SequencePointsBlob.IsNil)
        {
            _editor.Row(method.ToDebugInformationHandle())[PointsColumn] = _editor.AddBlob(MovedPoints(points, localsRow, moved));
        }
        foreach (var handle in _reader.GetLocalScopes(method))
        {
            int[] row = _editor.Row(handle);
            (row[ScopeStartColumn], row[ScopeLengthColumn]) = Range(row[ScopeStartColumn], row[ScopeLengthColumn]);
        }
        foreach (var handle in _reader.GetCustomDebugInformation(method))
        {
            var information = _reader.GetCustomDebugInformation(handle);
            var (kind, written) = (_reader.GetGuid(information.Kind), new BlobBuilder());
            var blob = _reader.GetBlobReader(information.Value);
            if (kind == s_asyncStepping)
            {
                MoveAwaits(ref blob, written, moved);
            }
            while (kind == s_hoistedScopes && blob.RemainingBytes > 0)
            {
                var (start, length) = Range(blob.ReadInt32(), blob.ReadInt32());
                written.WriteInt32(start);
                written.WriteInt32(length);
            }
            if (written.Count > 0)
            {
                _editor.Row(handle)[ValueColumn] = _editor.AddBlob(written.ToArray());
            }
        }
    }

    private static void MoveAwaits(ref BlobReader blob, BlobBuilder written, Func<int, int> moved)
    {
        int handlerPlusOne = blob.ReadInt32();
        written.WriteInt32(handlerPlusOne == 0 ? 0 : moved(handlerPlusOne - 1) + 1);
        while (blob.RemainingBytes > 0)
        {
            written.WriteInt32(moved(blob.ReadInt32()));
            written.WriteInt32(moved(blob.ReadInt32()));
            written.WriteCompressedInteger(blob.ReadCompressedInteger());
        }
    }

    /// <summary>The probe at the start becomes hidden code, which a debugger steps through.</summary>
    private byte[] MovedPoints(MethodDebugInformation method, int localsRow, Func<int, int> moved)
    {
        var blob = _reader.GetBlobReader(method.SequencePointsBlob);
        var written = new BlobBuilder();
        // Signed numbers have the same lengths as unsigned ones, so their bytes can be copied unread.
        int Copy()
        {
            int start = blob.Offset, value = blob.ReadCompressedInteger(), length = blob.Offset - start;
            blob.Offset = start;
            written.WriteBytes(blob.ReadBytes(length));
            return value;
        }

        blob.ReadCompressedInteger();
        written.WriteCompressedInteger(localsRow);
        if (method.Document.IsNil)
        {
            Copy();
        }
        written.WriteBytes(0, 3);
        for (int offset = -1, last = 0; blob.RemainingBytes > 0;)
        {
            int step = blob.ReadCompressedInteger();
            if (step == 0 && offset >= 0)
            {
                // Another document starts.
                written.WriteByte(0);
                Copy();
                continue;
            }
            offset = Math.Max(offset, 0) + step;
            written.WriteCompressedInteger(moved(offset) - last);
            last = moved(offset);
            if ((Copy() | Copy()) != 0)
            {
                Copy();
                Copy();
            }
        }
        return written.ToArray();
    }
}
