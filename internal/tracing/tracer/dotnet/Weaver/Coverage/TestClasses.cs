using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>
/// Says which methods begin a scope. A mistake is safe in both directions: what runs in no scope, or in a scope that
/// names no test, counts as shared by all tests.
/// </summary>
internal sealed class TestClasses
{
    private static readonly string[] s_testEndings =
    [
        "FactAttribute", "TheoryAttribute", "TestAttribute", "TestMethodAttribute", "TestCaseAttribute", "TestCaseSourceAttribute",
        "FsCheck.NUnit.PropertyAttribute",
    ];

    private readonly AssemblyCopy _copy;
    private readonly Describer _describer;
    private readonly Neighbours _neighbours;
    private readonly HashSet<int> _tests = [];
    private readonly HashSet<string> _classes = [];

    public TestClasses(AssemblyCopy copy, Describer describer, Neighbours neighbours)
    {
        (_copy, _describer, _neighbours) = (copy, describer, neighbours);
        var metadata = copy.Metadata;
        Dictionary<int, bool> marksTest = [];
        HashSet<string> declaring = [];
        foreach (var handle in metadata.CustomAttributes)
        {
            var attribute = metadata.GetCustomAttribute(handle);
            if (attribute.Parent.Kind != HandleKind.MethodDefinition)
            {
                continue;
            }
            int constructor = MetadataTokens.GetToken(attribute.Constructor);
            if (!marksTest.TryGetValue(constructor, out bool marks))
            {
                marksTest[constructor] = marks = neighbours.Lineage(describer.TypeOf(handle)).Exists(IsTestAttribute);
            }
            if (marks)
            {
                _tests.Add(MetadataTokens.GetToken(attribute.Parent));
                declaring.Add(describer.NameOf(describer.MemberOf(attribute.Parent).Type));
            }
        }
        if (declaring.Count > 0)
        {
            AddRelatives(declaring);
        }
    }

    public bool IsTest(MethodDefinitionHandle method) => _tests.Contains(MetadataTokens.GetToken(method));

    /// <summary>Gives null for a method that begins no scope.</summary>
    public Role? RoleOf(MethodDefinitionHandle handle)
    {
        var method = _copy.Metadata.GetMethodDefinition(handle);
        string name = _copy.Metadata.GetString(method.Name);
        if (IsTest(handle))
        {
            return Role.Test;
        }
        if (name == ".cctor" || StartsHost(handle))
        {
            return Role.Shared;
        }
        bool isOfInstance = !method.Attributes.HasFlag(MethodAttributes.Static) && !name.StartsWith('<');
        return isOfInstance && _classes.Contains(_describer.NameOf(method.GetDeclaringType())) && HasInstance(handle) ? Role.Class : null;
    }

    /// <summary>Reports whether a method's first argument is an object.</summary>
    public bool HasInstance(MethodDefinitionHandle handle)
    {
        var method = _copy.Metadata.GetMethodDefinition(handle);
        var baseType = _copy.Metadata.GetTypeDefinition(method.GetDeclaringType()).BaseType;
        return !method.Attributes.HasFlag(MethodAttributes.Static) && _describer.NameOf(baseType) != "System.ValueType";
    }

    private static bool IsTestAttribute(string name) => Array.Exists(s_testEndings, ending => name.EndsWith(ending, StringComparison.Ordinal));

    /// <summary>Adds the classes that have tests, declared or inherited, with their base classes.</summary>
    private void AddRelatives(HashSet<string> declaring)
    {
        foreach (var type in _copy.Metadata.TypeDefinitions)
        {
            var lineage = _neighbours.Lineage(type);
            if (lineage.Exists(declaring.Contains))
            {
                _classes.UnionWith(lineage);
            }
        }
    }

    /// <summary>WebApplicationFactory runs a server's Main during the first test that needs it, and later tests use that server.</summary>
    private bool StartsHost(MethodDefinitionHandle method)
    {
        var metadata = _copy.Metadata;
        return MetadataTokens.GetToken(method) == _copy.File.PEHeaders.CorHeader!.EntryPointTokenOrRelativeVirtualAddress
            && metadata.AssemblyReferences.Select(reference => metadata.GetString(metadata.GetAssemblyReference(reference).Name)).Any(name =>
                name.StartsWith("Microsoft.AspNetCore", StringComparison.Ordinal) || name.StartsWith("Microsoft.Extensions.Hosting", StringComparison.Ordinal));
    }
}
