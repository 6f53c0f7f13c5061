using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Editing;

/// <summary>From a line of a file on, statements have moved by a number of lines.</summary>
internal sealed record LineShift(int From, int By);

/// <summary>What one edit changes in one module, as the compiler has worked it out.</summary>
internal sealed class Delta(Json update)
{
    private MetadataReader? _reader;

    public Guid ModuleId { get; } = Guid.Parse(update.RequiredText("module"));

    /// <summary>
    /// The size of the metadata that the edits were made for. An assembly and the tracer's copy of it have the same id,
    /// but a delta fits only one of them.
    /// </summary>
    public int OriginalSize { get; } = update.RequiredNumber("original_size");

    public byte[] Metadata { get; } = Convert.FromBase64String(update.RequiredText("metadata"));

    public byte[] Pdb { get; } = Convert.FromBase64String(update.RequiredText("pdb"));

    /// <summary>The bodies. They are pinned, because a method's body is read in place.</summary>
    public byte[] Code { get; } = Pinned(Convert.FromBase64String(update.RequiredText("code")));

    public MetadataReader Reader => _reader ??=
        MetadataReaderProvider.FromMetadataImage(ImmutableCollectionsMarshal.AsImmutableArray(Metadata)).GetMetadataReader();

    /// <summary>How the statements of the methods that have not changed have moved, by file.</summary>
    public IEnumerable<(string File, List<LineShift> Shifts)> Moves => update.List<Json>("moves").Select(file =>
        (file.RequiredText("file"), file.List<Json>("shifts")
            .ConvertAll(shift => new LineShift(shift.RequiredNumber("from"), shift.RequiredNumber("by")))));

    /// <summary>Where the statements that were running lie in their methods' new code.</summary>
    public List<Json> Statements => update.List<Json>("statements");

    /// <summary>The methods that the edit adds or gives a new body, with their bodies.</summary>
    public IEnumerable<(MethodDefinitionHandle Handle, MethodBodyBlock? Body)> Methods() =>
        Reader.GetEditAndContinueMapEntries().Where(handle => handle.Kind == HandleKind.MethodDefinition)
            .Select((handle, index) => ((MethodDefinitionHandle)handle, BodyOf(MetadataTokens.MethodDefinitionHandle(index + 1))));

    private static byte[] Pinned(byte[] bytes)
    {
        byte[] pinned = GC.AllocateUninitializedArray<byte>(bytes.Length, pinned: true);
        bytes.CopyTo(pinned, 0);
        return pinned;
    }

    private unsafe MethodBodyBlock? BodyOf(MethodDefinitionHandle row)
    {
        int offset = Reader.GetMethodDefinition(row).RelativeVirtualAddress;
        fixed (byte* start = Code)
        {
            return offset == 0 ? null : MethodBodyBlock.Create(new BlobReader(start + offset, Code.Length - offset));
        }
    }
}
