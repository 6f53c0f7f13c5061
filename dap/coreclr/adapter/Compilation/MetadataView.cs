using System.Buffers.Binary;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;
using System.Text;
using Flightdeck.Adapter.Expressions;
using Microsoft.CodeAnalysis;
using Module = Flightdeck.Adapter.Metadata.Module;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// A module's metadata as the compiler is shown it. An expression is compiled outside the frame's type and assembly,
/// so whatever the frame's code may use is made public in a copy, and everything else stays as it is. The compiler
/// then chooses among overloads, extensions and namesakes as it did for the frame's own code.
/// </summary>
internal sealed class MetadataView
{
    // In a row of the method table, the flags follow the address and the implementation flags.
    private const int MethodFlagsOffset = 6;

    private readonly Module _module;
    private readonly MetadataReader _reader;
    private readonly Access _access;
    private readonly HashSet<string> _opened;
    private readonly byte[] _bytes;

    private unsafe MetadataView(Module module, Access access, HashSet<string> opened)
    {
        _module = module;
        _reader = module.Reader;
        _access = access;
        _opened = opened;
        _bytes = GC.AllocateUninitializedArray<byte>(_reader.MetadataLength, pinned: true);
        new ReadOnlySpan<byte>(_reader.MetadataPointer, _bytes.Length).CopyTo(_bytes);
    }

    /// <summary>
    /// C# cannot spell the names of anonymous and file-local types, closures and local functions. In a view they have
    /// the names that this method gives, which are of the same length. The names are changed back in what the compiler
    /// emits.
    /// </summary>
    public static string Speakable(string name) =>
        name.Replace('<', '_').Replace('>', '_').Replace('|', '_').Replace('$', '_').Replace('.', '_');

    /// <summary>Whether the frame's code sees the module differently from how an outsider does.</summary>
    public static bool IsNeeded(Module module, Access access) =>
        access.SeesInternalsOf(module)
        || access.Relatives().Any(type =>
            type.Module == module && type.FullName is not ("System.Object" or "System.ValueType"))
        || (!module.Set.IsFramework(module.Path) && (module.IsUserCode || Shadowed(module, access).Any()));

    /// <summary>
    /// Makes the view of a module. Types and members with the opened names become public too. The names that change are
    /// added to <paramref name="renamed"/>.
    /// </summary>
    public static unsafe ModuleMetadata Create(
        Module module, Access access, HashSet<string> opened, HashSet<string> renamed)
    {
        var view = new MetadataView(module, access, opened);
        view.ChangeVisibility();
        if (!module.Set.IsFramework(module.Path))
        {
            view.Rename(renamed);
        }
        byte[] bytes = view._bytes;
        // The callback is there to keep the copy alive for as long as the compiler has its address.
        return ModuleMetadata.CreateFromMetadata(
            (nint)Unsafe.AsPointer(ref bytes[0]), bytes.Length, () => GC.KeepAlive(bytes));
    }

    /// <summary>
    /// The rows of a library's types that are hidden, because the frame's assembly declares a type of the same name.
    /// </summary>
    private static IEnumerable<int> Shadowed(Module module, Access access) =>
        access.Home == null || module == access.Home || module.Set.IsFramework(module.Path) ? []
        : module.TypesByName.Where(entry =>
            entry.Key[0] != '<' && access.Home.TypesByName.GetValueOrDefault(entry.Key) is int)
            .Select(entry => entry.Value).OfType<int>();

    private void ChangeVisibility()
    {
        var shadowed = BuildRecord.Of(_access.Home).IsGlobal(_module.AssemblyName, false)
            ? Shadowed(_module, _access).ToHashSet()
            : [];
        bool isWhole = _opened.Count > 0 || _access.SeesInternalsOf(_module);
        var relatives = _access.Relatives().Where(type => type.Module == _module).ToHashSet();
        foreach (var handle in _reader.TypeDefinitions)
        {
            var type = _module.Type(handle);
            if (shadowed.Contains(MetadataTokens.GetRowNumber(handle)) && !_opened.Contains(type.SourceName))
            {
                SetVisibility(TableIndex.TypeDef, handle, 0, (int)TypeAttributes.NotPublic);
            }
            else if ((_access.Allows(type) && !IsPolyfill(type)) || _opened.Contains(Speakable(type.Name).Split('`')[0]))
            {
                var visibility = type.Outer == null ? TypeAttributes.Public : TypeAttributes.NestedPublic;
                SetVisibility(TableIndex.TypeDef, handle, 0, (int)visibility);
            }
            if (isWhole || relatives.Contains(type))
            {
                OpenMembers(type, _reader.GetTypeDefinition(handle));
            }
        }
    }

    /// <summary>A library for old frameworks may have its own copy of a type that the runtime has too.</summary>
    private bool IsPolyfill(TypeDef type) => type.Outer == null && _module != _module.Set.Core
        && _module.Set.Core.Find(type.FullName) is { IsPublic: true };

    private void OpenMembers(TypeDef type, TypeDefinition row)
    {
        var events = row.GetEvents().Select(handle => _reader.GetEventDefinition(handle).Name).ToList();
        foreach (var handle in row.GetFields())
        {
            var field = _reader.GetFieldDefinition(handle);
            var visibility = (MethodAttributes)(field.Attributes & FieldAttributes.FieldAccessMask);
            // An event's field has the event's name, and would be ambiguous with it.
            if (!events.Contains(field.Name) && (_access.Allows(type, visibility) || IsOpened(field.Name)))
            {
                SetVisibility(TableIndex.Field, handle, 0, (int)FieldAttributes.Public);
            }
        }
        foreach (var handle in row.GetMethods())
        {
            var method = _reader.GetMethodDefinition(handle);
            bool isExplicitImplementation =
                (method.Attributes & (MethodAttributes.MemberAccessMask | MethodAttributes.Virtual))
                == (MethodAttributes.Private | MethodAttributes.Virtual);
            if (!isExplicitImplementation && (_access.Allows(type, method.Attributes) || IsOpened(method.Name)))
            {
                SetVisibility(TableIndex.MethodDef, handle, MethodFlagsOffset, (int)MethodAttributes.Public);
            }
        }
    }

    private bool IsOpened(StringHandle name) => _opened.Count > 0 && _opened.Contains(Speakable(_reader.GetString(name)));

    /// <summary>In all three tables, the visibility is the lowest three bits of the flags.</summary>
    private void SetVisibility(TableIndex table, EntityHandle row, int flagsOffset, int visibility)
    {
        const int Mask = 7;
        int start = _reader.GetTableMetadataOffset(table)
            + ((MetadataTokens.GetRowNumber(row) - 1) * _reader.GetTableRowSize(table));
        var flags = _bytes.AsSpan(start + flagsOffset);
        BinaryPrimitives.WriteUInt16LittleEndian(
            flags, (ushort)((BinaryPrimitives.ReadUInt16LittleEndian(flags) & ~Mask) | visibility));
    }

    private void Rename(HashSet<string> renamed)
    {
        var types = _reader.TypeDefinitions.Select(_module.Type)
            .Where(type => type.IsClosure || type.IsAnonymous || type.IsFileLocal)
            .Select(type => _reader.GetTypeDefinition(type.Handle).Name);
        var functions = _reader.MethodDefinitions.Select(handle => _reader.GetMethodDefinition(handle).Name)
            .Where(name => _reader.StringComparer.StartsWith(name, "<")
                && _reader.GetString(name).Contains(LocalFunction.Mark));
        int heap = _reader.GetHeapMetadataOffset(HeapIndex.String);
        foreach (var handle in types.Concat(functions))
        {
            string name = _reader.GetString(handle);
            renamed.Add(name);
            Encoding.UTF8.GetBytes(Speakable(name), _bytes.AsSpan(heap + MetadataTokens.GetHeapOffset(handle)));
        }
    }
}
