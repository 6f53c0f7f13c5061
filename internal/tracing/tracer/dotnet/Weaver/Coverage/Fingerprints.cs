using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>
/// Tells what an edit has changed. Each method has a fingerprint, which is also its id in the log of hits. Everything
/// else that a program can observe in the assembly has one fingerprint, the shape.
/// </summary>
internal sealed class Fingerprints(AssemblyCopy copy, Describer describer, TestClasses tests)
{
    // The constants of the hash function FNV-1a.
    private const ulong Basis = 14695981039346656037, Prime = 1099511628211;

    private readonly MetadataReader _metadata = copy.Metadata;
    private ulong _hash;

    /// <summary>The offsets of the statements count, because the log numbers the statements by them.</summary>
    public ulong Of(MethodDefinitionHandle method, BodyRewriter body, List<int> statements)
    {
        _hash = Basis;
        Add(_metadata.GetString(_metadata.GetAssemblyDefinition().Name), describer.Of(method), describer.Of(body.Original.LocalSignature));
        Add(string.Join(",", statements), tests.IsTest(method) ? describer.DeclarationOf(method) : "");
        foreach (var instruction in body.Instructions)
        {
            Add(instruction.Body.AsSpan(instruction.Offset..(instruction.HasToken ? instruction.Operand : instruction.End)));
            if (instruction.HasToken)
            {
                Add(instruction.Code == ILOpCode.Ldstr
                    ? _metadata.GetUserString(MetadataTokens.UserStringHandle(instruction.Token))
                    : describer.Of(instruction.Entity));
            }
        }
        foreach (var region in body.Original.ExceptionRegions)
        {
            Add($"{(int)region.Kind} {region.TryOffset} {region.TryLength} {region.HandlerOffset} {region.HandlerLength} {region.FilterOffset}");
            Add(describer.Of(region.CatchType));
        }
        return _hash;
    }

    public ulong Shape()
    {
        _hash = Basis;
        var assembly = _metadata.GetAssemblyDefinition();
        Add(_metadata.GetString(assembly.Name), assembly.Version.ToString(), describer.Hex(assembly.PublicKey));
        Add(describer.Of(assembly.GetCustomAttributes()), describer.Of(_metadata.GetModuleDefinition().GetCustomAttributes()));
        foreach (var handle in _metadata.TypeDefinitions)
        {
            if (!Describer.IsGenerated(describer.NameOf(handle)))
            {
                AddType(handle);
            }
        }
        foreach (var exported in _metadata.ExportedTypes)
        {
            Add(_metadata.GetString(_metadata.GetExportedType(exported).Name));
        }
        foreach (var resource in _metadata.ManifestResources)
        {
            Add(_metadata.GetString(_metadata.GetManifestResource(resource).Name));
        }
        var resources = copy.File.PEHeaders.CorHeader!.ResourcesDirectory;
        Add(resources.Size == 0 ? [] : copy.File.GetSectionData(resources.RelativeVirtualAddress).GetContent(0, resources.Size).AsSpan());
        return _hash;
    }

    private void AddType(TypeDefinitionHandle handle)
    {
        var type = _metadata.GetTypeDefinition(handle);
        Add(describer.Of(handle), $"{(int)type.Attributes} {type.GetLayout().Size} {type.GetLayout().PackingSize}", describer.Of(type.BaseType));
        Add(describer.Of(type.GetCustomAttributes()), describer.Of(type.GetGenericParameters()));
        foreach (var implemented in type.GetInterfaceImplementations())
        {
            Add(describer.Of(_metadata.GetInterfaceImplementation(implemented).Interface));
        }
        foreach (var implementation in type.GetMethodImplementations())
        {
            var pair = _metadata.GetMethodImplementation(implementation);
            Add(describer.Of(pair.MethodBody), describer.Of(pair.MethodDeclaration));
        }
        foreach (var member in type.GetFields())
        {
            var field = _metadata.GetFieldDefinition(member);
            Add(describer.Of(member), $"{(int)field.Attributes} {field.GetOffset()}", describer.Of(field.GetDefaultValue()));
            Add(describer.Of(field.GetCustomAttributes()), describer.Hex(field.GetMarshallingDescriptor()));
        }
        foreach (var member in type.GetProperties())
        {
            var property = _metadata.GetPropertyDefinition(member);
            Add(_metadata.GetString(property.Name), describer.Of(property.Signature), describer.Of(property.GetCustomAttributes()));
        }
        foreach (var member in type.GetEvents())
        {
            var declared = _metadata.GetEventDefinition(member);
            Add(_metadata.GetString(declared.Name), describer.Of(declared.Type), describer.Of(declared.GetCustomAttributes()));
        }
        foreach (var method in type.GetMethods())
        {
            // A test's declaration is in its own fingerprint, so a new test or a new row does not concern the other tests.
            bool isOwnAffair = _metadata.GetString(_metadata.GetMethodDefinition(method).Name).StartsWith('<') || tests.IsTest(method);
            if (!isOwnAffair)
            {
                Add(describer.DeclarationOf(method));
            }
        }
    }

    private void Add(params string[] texts)
    {
        foreach (string text in texts)
        {
            Add(System.Runtime.InteropServices.MemoryMarshal.AsBytes(text.AsSpan()));
        }
    }

    private void Add(ReadOnlySpan<byte> bytes)
    {
        foreach (byte value in bytes)
        {
            _hash = (_hash ^ value) * Prime;
        }
        _hash = (_hash ^ (uint)bytes.Length) * Prime;
    }
}
