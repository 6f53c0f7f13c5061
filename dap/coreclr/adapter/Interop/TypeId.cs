using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Interop;

/// <summary>COR_TYPEID: the runtime's own name for a constructed type, by which it tells the type's layout.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly record struct TypeId(long First, long Second);

/// <summary>COR_TYPE_LAYOUT.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly record struct TypeLayout(TypeId Parent, int BoxedSize, int FieldCount, int BoxOffset, int Kind);

/// <summary>COR_FIELD.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly record struct FieldLayout(int Token, int Offset, TypeId Type, int Kind);
