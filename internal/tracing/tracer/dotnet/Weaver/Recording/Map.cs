using System.Text.Json.Serialization;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>Says what the records of one assembly's probes mean. internal/recording/module.go reads it and explains it.</summary>
internal sealed record ModuleMap(uint Id, List<FileMap> Files, List<MethodMap> Methods, Dictionary<string, TypeMap> Types, List<ConstantMap> Constants);

internal sealed record ConstantMap(string Name, string Type, string Key, string? Literal, int File, int[] Span);

internal sealed record FileMap(string Path, string Checksum);

internal sealed record TypeMap(string Base, string? Display, bool Record, bool HasEquality, List<MemberMap> Members, Dictionary<string, string> Constants);

/// <summary>A field, or a property that only gives a field. A property that runs code has no field.</summary>
internal sealed record MemberMap(string Name, string? Field, string Type, bool Public);

internal sealed record MethodMap(string Name, string Title, string Owner, bool Async, List<VariableMap> Variables, List<StatementMap> Statements, List<SiteMap> Sites);

internal sealed record VariableMap(string Name, string Type, int From, int To)
{
    /// <summary>The argument's position from 1, where an instance is the first.</summary>
    public int Argument { get; init; }

    /// <summary>The code of the value that the variable has before it is assigned, or 1 if that is not known.</summary>
    public int Zero { get; init; }

    public bool Alias { get; set; }

    public bool Result { get; init; }
}

internal sealed record StatementMap(int File, int[] Span, [property: JsonIgnore] int Offset)
{
    public List<int> Lends { get; } = [];

    public List<CallMap> Calls { get; } = [];
}

internal sealed record CallMap(string Name, bool Own, string[][][] Arguments);

internal enum SiteKind
{
    Write,
    Argument,
    Look,
}

internal sealed record SiteMap(SiteKind Kind, int Variable, string? Field, string[][]? From);

[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase, DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault)]
[JsonSerializable(typeof(ModuleMap))]
internal sealed partial class MapJson : JsonSerializerContext;
