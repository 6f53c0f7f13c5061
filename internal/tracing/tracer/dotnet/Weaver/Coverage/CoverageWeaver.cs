using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Text.Json;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>
/// Puts probes into every method of one of the workspace's assemblies, and writes the map by which Flightdeck reads
/// the log of hits. The map's reader is internal/coverage/module.go. Generated methods have no statements, but their
/// calls are noted too, so that a change in any method leads to the tests that ran it.
/// </summary>
internal sealed class CoverageWeaver
{
    private const string Exclusion = "System.Diagnostics.CodeAnalysis.ExcludeFromCodeCoverageAttribute";

    private readonly AssemblyCopy _copy;
    private readonly MetadataReader _metadata;
    private readonly Describer _describer;
    private readonly Neighbours _neighbours;
    private readonly StandIns _standIns;
    private readonly Utf8JsonWriter _map;
    // The place of each own document in the map, by its row in the symbols.
    private readonly Dictionary<int, int> _documents = [];

    private CoverageWeaver(AssemblyCopy copy, Utf8JsonWriter map)
    {
        (_copy, _metadata, _map, _describer) = (copy, copy.Metadata, map, new Describer(copy.Metadata));
        _neighbours = new Neighbours(Path.GetDirectoryName(copy.OriginalPath)!, _metadata, _describer);
        _standIns = new StandIns(copy, _describer);
    }

    /// <summary>An assembly that has no source under the roots gets no map and no probes, but only the stand-ins.</summary>
    public static void Cover(string path, string target, string[] roots)
    {
        var text = new MemoryStream();
        AssemblyCopy.Make(path, target, copy =>
        {
            using var map = new Utf8JsonWriter(text);
            new CoverageWeaver(copy, map).Weave(roots);
        });
        if (text.Length > 0 && File.Exists(target))
        {
            File.WriteAllBytes(Path.Combine(Path.GetDirectoryName(target)!, HitLog.MapFile), text.ToArray());
        }
    }

    private void Weave(string[] roots)
    {
        if (_copy.Symbols?.Documents.Any(document => _copy.OwnFile(document, roots) != null) != true)
        {
            AddStandIns();
            return;
        }
        var tests = new TestClasses(_copy, _describer, _neighbours);
        var fingerprints = new Fingerprints(_copy, _describer, tests);
        var state = new StateUse(_metadata, _describer, _neighbours);
        _map.WriteStartObject();
        _map.WriteString("name", _metadata.GetString(_metadata.GetAssemblyDefinition().Name));
        _map.WriteNumber("shape", fingerprints.Shape());
        WriteDocuments(roots);
        _map.WriteStartArray("methods");
        foreach (var handle in _metadata.MethodDefinitions)
        {
            if (_copy.BodyOf(handle) is not { } body)
            {
                continue;
            }
            var points = StatementsOf(handle);
            var offsets = points.ConvertAll(point => point.Offset);
            ulong id = fingerprints.Of(handle, body, offsets);
            var probes = new StatementProbes(_copy, _standIns, id, offsets);
            _copy.Rewrite(handle, body, tests.RoleOf(handle) is { } role ? new ScopeProbes(_copy, probes, Describe(handle, role, tests)) : probes);
            WriteMethod(handle, id, points, state.Of(body.Instructions));
        }
        _map.WriteEndArray();
        _map.WriteEndObject();
    }

    private void AddStandIns()
    {
        foreach (var handle in _metadata.MethodDefinitions)
        {
            if (_copy.BodyOf(handle) is { } body && body.Instructions.Exists(_standIns.Replaces))
            {
                _copy.Rewrite(handle, body, _standIns);
            }
        }
    }

    private List<Statement> StatementsOf(MethodDefinitionHandle method)
    {
        List<Statement> statements = [];
        foreach (var point in _copy.Symbols!.GetMethodDebugInformation(method).GetSequencePoints())
        {
            if (!point.IsHidden && _documents.TryGetValue(MetadataTokens.GetRowNumber(point.Document), out int document))
            {
                statements.Add(new(point.Offset, [document, point.StartLine, point.StartColumn, point.EndLine, point.EndColumn]));
            }
        }
        return statements;
    }

    private ScopeMethod Describe(MethodDefinitionHandle handle, Role role, TestClasses tests)
    {
        var method = _metadata.GetMethodDefinition(handle);
        var types = _describer.TypesOf(method.Signature);
        return new(
            role, _describer.NameOf(method.GetDeclaringType()), role == Role.Test ? _metadata.GetString(method.Name) : "",
            method.Attributes.HasFlag(MethodAttributes.Static), tests.HasInstance(handle),
            Has(method.GetCustomAttributes(), "System.Runtime.CompilerServices.AsyncStateMachineAttribute"),
            types[0], role == Role.Test ? types[1..].ConvertAll(type => IsPlainValue(type) ? type.Bytes : null) : []);
    }

    /// <summary>Leaves out whatever might be a ref struct or a pointer, which cannot be a type argument.</summary>
    private bool IsPlainValue(SignatureType type)
    {
        var blob = type.Blob;
        var code = (SignatureTypeCode)blob.ReadByte();
        return code is (>= SignatureTypeCode.Boolean and <= SignatureTypeCode.String) or SignatureTypeCode.Object
            || type.Name == "System.Decimal" || (type.Name.StartsWith("System.Nullable`1[", StringComparison.Ordinal) && code == SignatureTypeCode.GenericTypeInstance)
            || (code == (SignatureTypeCode)SignatureTypeKind.ValueType && _neighbours.Lineage(blob.ReadTypeHandle()).Contains("System.Enum"));
    }

    private void WriteDocuments(string[] roots)
    {
        _map.WriteStartArray("documents");
        foreach (var handle in _copy.Symbols!.Documents)
        {
            if (_copy.OwnFile(handle, roots) is { } path)
            {
                _documents.Add(MetadataTokens.GetRowNumber(handle), _documents.Count);
                _map.WriteStartObject();
                _map.WriteString("path", path);
                _map.WriteBase64String("checksum", _copy.Symbols.GetBlobBytes(_copy.Symbols.GetDocument(handle).Hash));
                _map.WriteEndObject();
            }
        }
        _map.WriteEndArray();
    }

    private void WriteMethod(MethodDefinitionHandle handle, ulong id, List<Statement> statements, Uses uses)
    {
        var kickoff = _copy.Symbols!.GetMethodDebugInformation(handle).GetStateMachineKickoffMethod();
        var written = kickoff.IsNil ? handle : kickoff;
        var member = _describer.MemberOf(handle);
        string type = _describer.NameOf(member.Type);
        bool isOfClass = _describer.NameOf(_metadata.GetTypeDefinition((TypeDefinitionHandle)member.Type).BaseType) != "System.ValueType";
        _map.WriteStartObject();
        _map.WriteNumber("id", id);
        _map.WriteString("name", Names.Of(_metadata, written));
        _map.WriteString("type", type);
        _map.WriteBoolean("constructs", member.Name == ".ctor" && isOfClass);
        _map.WriteBoolean("opaque", uses.IsOpaque);
        _map.WriteBoolean("excluded", statements.Count > 0 && IsExcluded(written));
        WriteNames("reads", uses.Reads);
        WriteNames("writes", uses.Writes);
        _map.WriteStartArray("spans");
        statements.ForEach(statement => Array.ForEach(statement.Span, _map.WriteNumberValue));
        _map.WriteEndArray();
        _map.WriteEndObject();
    }

    private void WriteNames(string property, HashSet<string> names)
    {
        _map.WriteStartArray(property);
        foreach (string name in names)
        {
            _map.WriteStringValue(name);
        }
        _map.WriteEndArray();
    }

    /// <summary>Reports whether the user has asked to leave a method out of reports, itself or through what it is declared in.</summary>
    private bool IsExcluded(MethodDefinitionHandle handle)
    {
        var method = _metadata.GetMethodDefinition(handle);
        string name = _metadata.GetString(method.Name);
        bool isExcluded = Has(method.GetCustomAttributes(), Exclusion) || Has(_metadata.GetAssemblyDefinition().GetCustomAttributes(), Exclusion);
        for (var outer = method.GetDeclaringType(); !outer.IsNil && !isExcluded; outer = _metadata.GetTypeDefinition(outer).GetDeclaringType())
        {
            var type = _metadata.GetTypeDefinition(outer);
            // A lambda has the name of its method in brackets, and an accessor ends with the name of its property.
            isExcluded = Has(type.GetCustomAttributes(), Exclusion)
                || (name.StartsWith('<') && type.GetMethods().Select(_metadata.GetMethodDefinition).Any(owner =>
                    name.StartsWith($"<{_metadata.GetString(owner.Name)}>", StringComparison.Ordinal) && Has(owner.GetCustomAttributes(), Exclusion)))
                || (name.Contains("et_", StringComparison.Ordinal) && type.GetProperties().Select(_metadata.GetPropertyDefinition).Any(property =>
                    (property.GetAccessors().Getter == handle || property.GetAccessors().Setter == handle) && Has(property.GetCustomAttributes(), Exclusion)));
        }
        return isExcluded;
    }

    private bool Has(CustomAttributeHandleCollection attributes, string type)
    {
        foreach (var attribute in attributes)
        {
            if (_describer.Of(_describer.TypeOf(attribute)) == type)
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>The span is the document's place in the map, and the line and column of the start and of the end.</summary>
    private sealed record Statement(int Offset, int[] Span);
}
