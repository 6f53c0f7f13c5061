namespace Flightdeck.Adapter.Values;

/// <summary>
/// Structs that were copied out of the program's memory, with handles that keep the objects that they refer to.
/// The runtime can only show a struct that is in the program, so they are put back into an array when they are looked at.
/// </summary>
internal sealed class StructCopy
{
    private readonly DebugThread _thread;
    private readonly RuntimeType _type;
    private readonly byte[] _bytes;
    private readonly int _count;
    private readonly List<(int Offset, CorValue Handle)> _references = [];

    /// <summary>Copies some items that lie one after another. The function takes over each handle.</summary>
    public StructCopy(DebugThread thread, RuntimeType type, nint address, int count, Func<CorValue, CorValue> own)
    {
        _thread = thread;
        _type = type;
        _count = count;
        var process = thread.Debuggee.Process;
        int size = MaxSize(type);
        _bytes = process.Read(address, size * count);
        foreach (int offset in Repeated(References(process, type), count, size))
        {
            nint referent = (nint)BitConverter.ToInt64(_bytes, offset);
            if (referent != 0)
            {
                _references.Add((offset, own(process.ObjectAt(referent).CreateHandle())));
            }
        }
    }

    /// <summary>
    /// A type's size in an array, rounded up to whole words. A type that holds references needs no rounding.
    /// </summary>
    public static int MaxSize(RuntimeType type) => !type.IsValueType ? nint.Size
        : Scalars.IsScalar(type) ? Scalars.SizeOf(type)
        : type.Modules.Core.Cor.Process.StructSize(type.Cor.Id);

    /// <summary>Makes an array of the items in the program. No code of the user's runs.</summary>
    public Value ToArray()
    {
        var array = new Invoker(_thread, 0).NewArray(_type, _count);
        if (_count > 0)
        {
            // The array is new, so the garbage collector needs no notice of the references that are written into it.
            _references.ForEach(reference =>
                BitConverter.GetBytes(reference.Handle.Referent).CopyTo(_bytes, reference.Offset));
            var first = array.Target.Element(0);
            _thread.Debuggee.Process.Write(first.Address, _bytes[..(first.Size * _count)]);
        }
        return array;
    }

    private static IEnumerable<int> Repeated(List<int> offsets, int count, int stride) =>
        Enumerable.Range(0, offsets.Count == 0 ? 0 : count)
            .SelectMany(i => offsets.Select(offset => (i * stride) + offset));

    /// <summary>The offsets of the references in a value of a type.</summary>
    private static List<int> References(CorProcess process, RuntimeType type)
    {
        if (type.Kind != ElementKind.Struct || Scalars.IsScalar(type))
        {
            return type.Kind == ElementKind.Unknown ? throw new DebugException($"The type {type.Name} is not loaded.")
                : type.IsValueType || type.Kind == ElementKind.Pointer ? [] : [0];
        }
        var offsets = new List<int>();
        foreach (var (token, offset) in process.FieldOffsets(type.Cor.Id))
        {
            var field = type.Definition!.Fields.Find(field => field.Token == token)!;
            offsets.AddRange(field.IsStatic ? [] : References(process, field.TypeIn(type)).Select(inner => offset + inner));
        }
        return type.Definition!.Attribute("InlineArrayAttribute")?.Number() is int length
            ? Repeated(offsets, length, MaxSize(type) / length).ToList()
            : offsets;
    }
}
