using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Flightdeck.Tracer.Hook;

internal enum ShapeKind
{
    /// <summary>A library's class, of which only the identity is kept.</summary>
    Library,
    Primitive,
    Class,
    Struct,
    Enum,
    Span,
    String,
    Array,
    List,
    Stack,
    Queue,
    Dictionary,
    Set,
}

/// <summary>Where a value lies, and how to read it. Code is the element type of ECMA-335.</summary>
internal readonly record struct Slot(int Offset, int Code, Shape? Struct)
{
    public const int Null = 0, Unknown = 1, Boolean = 2, Char = 3, SByte = 4, Byte = 5, Int16 = 6, UInt16 = 7, Int32 = 8, UInt32 = 9;
    public const int Int64 = 10, UInt64 = 11, Single = 12, Double = 13, String = 14, Pointer = 15, ValueType = 17, Class = 18;
    public const int IntPtr = 24, UIntPtr = 25, Object = 28;

    public static Slot Of(Type type, int offset = 0)
    {
        if (type.IsPointer || type.IsFunctionPointer || type.IsByRef)
        {
            return new(offset, type.IsByRef ? Unknown : IntPtr, null);
        }
        return !type.IsValueType ? new(offset, Class, null) : type.IsPrimitive ? new(offset, CodeOf(type), null) : new(offset, ValueType, Shape.Of(type));
    }

    // TypeCode lists the primitives in the same order, from Boolean to Double.
    private static int CodeOf(Type primitive) => primitive == typeof(nint) ? IntPtr : primitive == typeof(nuint) ? UIntPtr
        : Type.GetTypeCode(primitive) - TypeCode.Boolean + Boolean;
}

/// <summary>
/// How the values of one type lie in memory, so that they can be copied without running any code. Each shape is also
/// written as a line of the file of types, whose reader is internal/recording/module.go.
/// </summary>
[CompilerGenerated]
internal sealed unsafe class Shape
{
    private const int FirstId = 64;
    private const BindingFlags OwnFields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly Type s_runtimeType = typeof(object).GetType();
    private static readonly ConcurrentDictionary<nint, Shape> s_known = new();
    private static readonly ConditionalWeakTable<Type, Shape> s_collectible = [];
    private static HashSet<string> s_ownAssemblies = [];
    private static SafeFileHandle? s_file;
    private static long s_written;
    private static int s_lastId = FirstId - 1;

    private Shape(Type type, string label = "")
    {
        Id = Interlocked.Increment(ref s_lastId);
        var names = new StringBuilder(label);
        try
        {
            Kind = KindOf(type, out var collection);
            Fields = (Kind is ShapeKind.Library or ShapeKind.Span or ShapeKind.String) ? [] : ListFields(type, names);
            if (collection != null)
            {
                FindItems(collection);
            }
            if (Kind == ShapeKind.Enum)
            {
                ListConstants(type, names);
            }
        }
        catch (Exception failure) when (failure is TypeLoadException or IOException or BadImageFormatException or NotSupportedException or MissingFieldException)
        {
            (Kind, Fields) = (ShapeKind.Library, []);
            names.Clear();
        }
        byte[] line = Encoding.UTF8.GetBytes($"{Id}\t{Kind}\t{TypeNames.Of(type)}\t{TypeNames.Key(type)}{names}\n");
        try
        {
            if (s_file != null)
            {
                RandomAccess.Write(s_file, line, Interlocked.Add(ref s_written, line.Length) - line.Length);
            }
        }
        catch (IOException)
        {
            // On a full disk, the values of this type read as unknown.
        }
    }

    public int Id { get; }

    public ShapeKind Kind { get; }

    public Slot[] Fields { get; }

    public Slot Item { get; private set; }

    public int ItemSize { get; private set; }

    /// <summary>The offsets of a collection's array and of the number of its used items.</summary>
    public (int Items, int Count) Collection { get; private set; }

    /// <summary>The offset of a queue's head, or of a hash table's count of free entries.</summary>
    public int Extra { get; private set; }

    /// <summary>The offset, within an entry of a hash table, of the link that marks a free entry.</summary>
    public int Link { get; private set; }

    /// <summary>Reports whether this runtime keeps offsets and sizes where this class looks for them.</summary>
    public static bool FitsRuntime() =>
        Placed(typeof(KeyValuePair<long, int>).GetField("value", OwnFields)!) == (sizeof(long), Slot.Int32)
        && Placed(typeof(StrongBox<string>).GetField("Value")!) == (0, Slot.Class) && SizeOfItem(typeof(decimal[])) == sizeof(decimal);

    public static void Start(string folder)
    {
        s_ownAssemblies = [.. Array.ConvertAll(Directory.GetFiles(folder, "*.map"), file => Path.GetFileNameWithoutExtension(file) + ".dll")];
        s_file = File.OpenHandle(Path.Combine(folder, "types"), FileMode.CreateNew, FileAccess.Write, FileShare.ReadWrite | FileShare.Delete);
    }

    public static Shape Of(Type type) => s_known.TryGetValue(type.TypeHandle.Value, out var known) ? known
        : type.IsCollectible ? s_collectible.GetValue(type, static type => new Shape(type))
        : s_known.GetOrAdd(type.TypeHandle.Value, new Shape(type));

    /// <summary>A Type of the runtime's gets a shape of its own, which has its name. Any other object has its type's.</summary>
    public static Shape OfObject(object target) => target.GetType() == s_runtimeType
        ? new Shape(s_runtimeType, "\t" + target.ToString()!.ReplaceLineEndings(" ").Replace('\t', ' '))
        : Of(target.GetType());

    private static bool IsOwn(Type type) => s_ownAssemblies.Contains(type.Module.ScopeName);

    // The runtime's FieldDesc has a word with 27 bits of offset and 5 of element type. Asking for the field's type would
    // load that type's assembly, which the program may never need.
    private static (int Offset, int Code) Placed(FieldInfo field)
    {
        uint word = *(uint*)(field.FieldHandle.Value + sizeof(nint) + sizeof(int));
        return ((int)(word & 0x7FF_FFFF), (int)(word >> 27));
    }

    // An array's MethodTable starts with the size of one item.
    private static int SizeOfItem(Type array) => *(ushort*)array.TypeHandle.Value;

    private static ShapeKind KindOf(Type type, out Type? collection)
    {
        for (collection = type; collection != null; collection = collection.BaseType)
        {
            ShapeKind? kind = collection.IsArray ? ShapeKind.Array : TypeNames.Key(collection) switch
            {
                "System.Span`1" or "System.ReadOnlySpan`1" => ShapeKind.Span,
                "System.Collections.Generic.List`1" => ShapeKind.List,
                "System.Collections.Generic.Stack`1" => ShapeKind.Stack,
                "System.Collections.Generic.Queue`1" => ShapeKind.Queue,
                "System.Collections.Generic.Dictionary`2" => ShapeKind.Dictionary,
                "System.Collections.Generic.HashSet`1" => ShapeKind.Set,
                _ => null,
            };
            if (kind != null)
            {
                return kind.Value;
            }
        }
        if (type.IsValueType)
        {
            // The one field of an inline array or a fixed buffer is only its first item.
            bool isBuffer = type.GetFields(OwnFields).Length == 1
                && (type.Name.EndsWith("e__FixedBuffer", StringComparison.Ordinal) || type.IsDefined(typeof(InlineArrayAttribute), false));
            return type.IsPrimitive ? ShapeKind.Primitive : type.IsEnum ? ShapeKind.Enum : isBuffer ? ShapeKind.Library : ShapeKind.Struct;
        }
        bool isKept = (IsOwn(type) && !type.IsSubclassOf(typeof(Delegate))) || type.IsAssignableTo(typeof(Exception)) || IsTuple(type);
        return type == typeof(string) ? ShapeKind.String : isKept ? ShapeKind.Class : ShapeKind.Library;
    }

    private static bool IsTuple(Type type) => type.Namespace == "System" && type.Name.StartsWith("Tuple`", StringComparison.Ordinal);

    private static Slot[] ListFields(Type type, StringBuilder names)
    {
        const int MaxFields = 200;
        List<Slot> slots = [];
        for (var owner = type; owner != null; owner = owner.BaseType)
        {
            bool isWhole = IsOwn(owner) || owner.IsValueType || IsTuple(owner);
            foreach (var field in isWhole || owner == typeof(Exception) ? owner.GetFields(OwnFields) : [])
            {
                if ((isWhole || field.Name is "_message" or "_innerException") && slots.Count < MaxFields)
                {
                    var (offset, code) = Placed(field);
                    slots.Add(code == Slot.Class ? new(offset, code, null) : owner.IsPrimitive ? Slot.Of(owner) : Slot.Of(field.FieldType, offset));
                    names.Append('\t').Append(TypeNames.Key(owner)).Append(' ').Append(field.Name);
                }
            }
        }
        return [.. slots];
    }

    private static void ListConstants(Type type, StringBuilder names)
    {
        names.Append(type.IsDefined(typeof(FlagsAttribute), false) ? "\tflags" : "\tplain");
        foreach (var field in type.GetFields(BindingFlags.Static | BindingFlags.Public))
        {
            object? number = field.GetRawConstantValue();
            names.Append('\t').Append(number is ulong large ? large : (ulong)Convert.ToInt64(number, null)).Append(' ').Append(field.Name);
        }
    }

    private void FindItems(Type collection)
    {
        FieldInfo Field(Type owner, string name) => owner.GetField(name, OwnFields) ?? throw new MissingFieldException(name);
        int Offset(string name) => Placed(Field(collection, name)).Offset;

        bool isHashed = Kind is ShapeKind.Dictionary or ShapeKind.Set;
        string items = isHashed ? "_entries" : Kind == ShapeKind.List ? "_items" : "_array";
        var array = Kind == ShapeKind.Array ? collection
            : Kind == ShapeKind.Span ? collection.GenericTypeArguments[0].MakeArrayType() : Field(collection, items).FieldType;
        (Item, ItemSize) = (Slot.Of(array.GetElementType()!), SizeOfItem(array));
        if (Kind == ShapeKind.Span)
        {
            Collection = (0, Offset("_length"));
        }
        else if (Kind != ShapeKind.Array)
        {
            Collection = (Offset(items), Offset(isHashed ? "_count" : "_size"));
            Extra = isHashed ? Offset("_freeCount") : Kind == ShapeKind.Queue ? Offset("_head") : 0;
            Link = isHashed ? Placed(Field(array.GetElementType()!, Kind == ShapeKind.Set ? "Next" : "next")).Offset : 0;
        }
    }
}
