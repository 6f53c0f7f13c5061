using System.Collections.Immutable;
using System.Reflection;
using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;
using Flightdeck.Tracer.Weaving.Coverage;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>What the recorder's weaver has read about one method.</summary>
internal sealed class WovenMethod
{
    private readonly Dictionary<int, Use> _uses = [];

    public WovenMethod(RecordingWeaver module, MethodDefinitionHandle handle, BodyRewriter body)
    {
        (Module, Handle, Body, Definition) = (module, handle, body, module.Metadata.GetMethodDefinition(handle));
        Context = module.Signatures.ContextOf(Definition);
        Owner = module.Signatures.OwnerOf(Definition, Context);
        var signature = Definition.DecodeSignature(module.Signatures, Context);
        Sig[] instance = !signature.Header.IsInstance ? [] : [Owner.Code == Slot.Class ? Owner : module.Signatures.GetByReferenceType(Owner)];
        (Returns, Arguments) = (signature.ReturnType, [.. instance, .. signature.ParameterTypes]);
        Locals = body.Original.LocalSignature.IsNil ? []
            : module.Metadata.GetStandaloneSignature(body.Original.LocalSignature).DecodeLocalSignature(module.Signatures, Context);

        var information = module.Symbols.GetMethodDebugInformation(handle);
        var kickoff = Describer.IsStateMachine(Owner.Key) ? module.KickoffOf(Definition.GetDeclaringType()) : default;
        (IsInMachine, WrittenHandle) = (!kickoff.IsNil && signature.Header.IsInstance, kickoff.IsNil ? handle : kickoff);
        IsMoveNext = !information.GetStateMachineKickoffMethod().IsNil;
        IsAsync = module.Copy.IsAsync(handle);
        IsUnsafe = body.Instructions.Exists(instruction => instruction.IsCall
            && UseOf(instruction).Owner.Key is "System.Runtime.CompilerServices.Unsafe" or "System.Runtime.InteropServices.MemoryMarshal");

        // An automatic property is part of the statement that uses it.
        bool isAutomatic = Definition.Attributes.HasFlag(MethodAttributes.SpecialName) && module.Has(Definition.GetCustomAttributes(), "CompilerGeneratedAttribute")
            && !Definition.Attributes.HasFlag(MethodAttributes.RTSpecialName);
        foreach (var point in information.GetSequencePoints())
        {
            if (!point.IsHidden && !isAutomatic && module.FileOf(point.Document) is >= 0 and var file)
            {
                Statements.Add(new(file, [point.StartLine, point.StartColumn, point.EndLine, point.EndColumn], point.Offset));
            }
        }
    }

    public RecordingWeaver Module { get; }

    public MethodDefinitionHandle Handle { get; }

    public MethodDefinition Definition { get; }

    /// <summary>The method as it stands in the source, which differs for the methods of a state machine.</summary>
    public MethodDefinitionHandle WrittenHandle { get; }

    public MethodDefinition Written => Module.Metadata.GetMethodDefinition(WrittenHandle);

    public BodyRewriter Body { get; }

    public TypeContext Context { get; }

    public Sig Owner { get; }

    public Sig Returns { get; }

    public Sig[] Arguments { get; }

    public ImmutableArray<Sig> Locals { get; }

    public List<StatementMap> Statements { get; } = [];

    public bool IsInMachine { get; }

    public bool IsMoveNext { get; }

    public bool IsAsync { get; }

    public bool IsUnsafe { get; }

    public Use UseOf(Instruction instruction) => _uses.TryGetValue(instruction.Token, out var known) ? known
        : _uses[instruction.Token] = Module.Signatures.UseOf(instruction.Entity, Context);

    /// <summary>Gives the name of the builder's method by which an instruction ends an async method, or null.</summary>
    public string? Completes(Instruction instruction) =>
        IsAsync && instruction.IsCall && UseOf(instruction) is { Name: "SetResult" or "SetException" } use
        && use.Owner.Key.Contains("MethodBuilder", StringComparison.Ordinal) ? use.Name : null;

    /// <summary>Gives the method's name in a call stack.</summary>
    public string Title()
    {
        var types = Written.DecodeSignature(Module.Signatures, Module.Signatures.ContextOf(Written)).ParameterTypes;
        var parameters = types.Zip(Module.ParameterNames(Written)).Where(pair => !pair.First.IsClosure).Select(pair => $"{pair.First.Name} {pair.Second}");
        return $"{Names.Of(Module.Metadata, WrittenHandle)}({string.Join(", ", parameters)})";
    }
}
