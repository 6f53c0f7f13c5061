using System.Reflection;
using System.Reflection.Metadata;
using System.Text.Json;
using Flightdeck.Tracer.Hook;
using Flightdeck.Tracer.Weaving.Coverage;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>
/// Puts the flight recorder's probes into an assembly, and writes their map beside the copy. A method that has no source
/// of its own gets probes too, since it may write to the program's objects.
/// </summary>
internal sealed class RecordingWeaver
{
    private readonly string[] _roots;
    private readonly Describer _describer;
    private readonly ModuleMap _map;
    private readonly Dictionary<DocumentHandle, int> _files = [];
    private readonly Dictionary<EntityHandle, bool> _ownTypes = [];

    private RecordingWeaver(AssemblyCopy copy, string[] roots)
    {
        (Copy, _roots, Signatures, _describer) = (copy, roots, new(copy.Metadata), new(copy.Metadata));
        _map = new(BitConverter.ToUInt32(Metadata.GetGuid(Metadata.GetModuleDefinition().Mvid).ToByteArray()), [], [], [], []);
    }

    public AssemblyCopy Copy { get; }

    public MetadataReader Metadata => Copy.Metadata;

    public MetadataReader Symbols => Copy.Symbols!;

    public Signatures Signatures { get; }

    /// <summary>With followsRequests, the copy also has the probes of <see cref="ExecutionWeaver"/>.</summary>
    public static void Weave(string path, string target, string[] roots, bool followsRequests) => AssemblyCopy.Make(path, target, copy =>
    {
        if (copy.Symbols?.Documents.Any(document => copy.OwnFile(document, roots) != null) == true)
        {
            var map = new RecordingWeaver(copy, roots).Weave(followsRequests);
            File.WriteAllBytes(Path.Combine(Path.GetDirectoryName(target)!, HitLog.MapFile), JsonSerializer.SerializeToUtf8Bytes(map, MapJson.Default.ModuleMap));
        }
    });

    /// <summary>Gives a document's number in the map, or -1 if it is not the user's own.</summary>
    public int FileOf(DocumentHandle document)
    {
        if (!_files.TryGetValue(document, out int number))
        {
            string? path = Copy.OwnFile(document, _roots);
            _files[document] = number = path == null ? -1 : _map.Files.Count;
            _map.Files.AddRange(path == null ? [] : [new(path, Convert.ToHexString(Symbols.GetBlobBytes(Symbols.GetDocument(document).Hash)))]);
        }
        return number;
    }

    public MethodDefinitionHandle KickoffOf(TypeDefinitionHandle machine) => Metadata.GetTypeDefinition(machine).GetMethods()
        .Select(method => Symbols.GetMethodDebugInformation(method).GetStateMachineKickoffMethod()).FirstOrDefault(kickoff => !kickoff.IsNil);

    public string[] ParameterNames(MethodDefinition method)
    {
        string[] names = [.. method.DecodeSignature(Signatures, Signatures.ContextOf(method)).ParameterTypes.Select((_, position) => $"arg{position}")];
        foreach (var parameter in method.GetParameters().Select(Metadata.GetParameter).Where(parameter => parameter.SequenceNumber > 0 && !parameter.Name.IsNil))
        {
            names[parameter.SequenceNumber - 1] = Metadata.GetString(parameter.Name);
        }
        return names;
    }

    public CustomAttributeHandle Find(CustomAttributeHandleCollection attributes, string name) =>
        attributes.FirstOrDefault(attribute => _describer.NameOf(_describer.TypeOf(attribute)).EndsWith("." + name, StringComparison.Ordinal));

    public bool Has(CustomAttributeHandleCollection attributes, string name) => !Find(attributes, name).IsNil;

    /// <summary>Gives the type that stelem or a constrained call names. Compilers name no class there.</summary>
    public Sig TypeOf(EntityHandle type, TypeContext context) => type.Kind switch
    {
        HandleKind.TypeSpecification => Signatures.GetTypeFromSpecification(Metadata, context, (TypeSpecificationHandle)type, 0),
        _ when Enum.TryParse(_describer.NameOf(type).Replace("System.", "", StringComparison.Ordinal), out PrimitiveTypeCode code)
            && _describer.NameOf(type) == "System." + code => Signatures.GetPrimitiveType(code),
        HandleKind.TypeDefinition => Signatures.GetTypeFromDefinition(Metadata, (TypeDefinitionHandle)type, Slot.ValueType),
        _ => Signatures.GetTypeFromReference(Metadata, (TypeReferenceHandle)type, Slot.ValueType),
    };

    public bool IsRefStruct(Sig type) => type.Code == Slot.ValueType && (type.Key is "System.Span`1" or "System.ReadOnlySpan`1"
        || (type.Handle.Kind == HandleKind.TypeDefinition && !type.Handle.IsNil
            && Has(Metadata.GetTypeDefinition((TypeDefinitionHandle)type.Handle).GetCustomAttributes(), "IsByRefLikeAttribute")));

    /// <summary>Reports whether a static field is the user's own, and has one value for the whole program.</summary>
    public bool IsSharedStatic(EntityHandle handle, Use field) => IsOwn(field.Owner) && field.Owner.Arguments.IsEmpty && !Describer.IsGenerated(field.Owner.Key)
        && !(handle.Kind == HandleKind.FieldDefinition && Has(Metadata.GetFieldDefinition((FieldDefinitionHandle)handle).GetCustomAttributes(), "ThreadStaticAttribute"));

    public Reach ReachOf(EntityHandle handle, Use callee)
    {
        bool isNative = handle.Kind == HandleKind.MethodDefinition
            && Metadata.GetMethodDefinition((MethodDefinitionHandle)handle).Attributes.HasFlag(MethodAttributes.PinvokeImpl);
        return isNative || callee.Name == "Invoke" ? Reach.Anything : IsOwn(callee.Owner) ? Reach.Own : Libraries.ReachOf(callee);
    }

    /// <summary>Another project's assembly has its symbols beside it, which a package's has not.</summary>
    private bool IsOwn(Sig type)
    {
        if (type.Handle.IsNil || _ownTypes.ContainsKey(type.Handle))
        {
            return !type.Handle.IsNil && _ownTypes[type.Handle];
        }
        var scope = type.Handle;
        while (scope.Kind == HandleKind.TypeReference)
        {
            scope = Metadata.GetTypeReference((TypeReferenceHandle)scope).ResolutionScope;
        }
        return _ownTypes[type.Handle] = scope.Kind != HandleKind.AssemblyReference || File.Exists(Path.Combine(
            Path.GetDirectoryName(Copy.OriginalPath)!, Metadata.GetString(Metadata.GetAssemblyReference((AssemblyReferenceHandle)scope).Name) + ".pdb"));
    }

    private ModuleMap Weave(bool followsRequests)
    {
        var files = Symbols.Documents.ToDictionary(handle => handle, handle => Copy.OwnFile(handle, _roots));
        var kickoffs = Symbols.MethodDebugInformation.Select(handle => Symbols.GetMethodDebugInformation(handle).GetStateMachineKickoffMethod()).ToHashSet();
        foreach (var handle in Metadata.MethodDefinitions)
        {
            // A state machine records what the method that starts it has given it.
            if (!kickoffs.Contains(handle) && Copy.BodyOf(handle) is { } body && new WovenMethod(this, handle, body) is var method && NeedsProbes(method))
            {
                Weave(method, followsRequests ? ExecutionWeaver.For(Copy, handle, body, files) : null);
            }
        }
        foreach (var type in Metadata.TypeDefinitions.Where(type => _describer.NameOf(type) is var name && (!Describer.IsGenerated(name) || name.Contains("AnonymousType"))))
        {
            var definition = Metadata.GetTypeDefinition(type);
            _map.Types[_describer.NameOf(type)] = TypeMapper.Map(this, definition, _describer.NameOf(definition.BaseType));
        }
        return _map;
    }

    private static bool NeedsProbes(WovenMethod method)
    {
        var code = method.Body.Instructions;
        bool writes = code.Exists(instruction => instruction.Facts.Name!.StartsWith("st", StringComparison.Ordinal) && Variables.SlotOf(instruction).Slot < 0);
        if (code.Exists(instruction => instruction.Code == ILOpCode.Jmp) || method.Owner.Key.StartsWith("<Private", StringComparison.Ordinal))
        {
            return false;
        }
        if (method.Statements.Count == 0)
        {
            return !Describer.IsStateMachine(method.Owner.Key) && !method.Owner.Key.EndsWith("<>c", StringComparison.Ordinal)
                && (writes || code.Exists(instruction => instruction.Code is ILOpCode.Ldflda or ILOpCode.Ldsflda or ILOpCode.Ldelema));
        }
        // A debugger reads such a property without running it.
        return TypeMapper.FieldOf(method.Module, method.Definition) == null;
    }

    private void Weave(WovenMethod method, ExecutionWeaver? execution)
    {
        var variables = new Variables(method);
        var plan = new Plan(method, variables);
        Copy.Rewrite(method.Handle, method.Body, new RecordingProbes(method, variables, plan, ((ulong)_map.Id << 32) | (uint)_map.Methods.Count, execution));
        _map.Methods.Add(new(Metadata.GetString(method.Written.Name), method.Title(), method.Owner.Key, method.IsAsync, variables.Maps, method.Statements, plan.Sites));
        _map.Constants.AddRange(Constants.Of(method));
    }
}
