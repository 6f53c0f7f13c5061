using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>
/// What a method's code does that can tie one test to another. A static field is named Type::field, and any other
/// Type|field. Opaque code may depend on code that runs no probe, as that of a child process does.
/// </summary>
internal sealed record Uses(HashSet<string> Reads, HashSet<string> Writes, bool IsOpaque);

/// <summary>
/// Finds the fields that a method reads, and those that it may change. One test can fill a cache that a second only
/// reads, and then an edit of the filling code concerns the second test too.
/// </summary>
internal sealed class StateUse(MetadataReader metadata, Describer describer, Neighbours neighbours)
{
    public const string VersionAttribute = "System.Reflection.AssemblyInformationalVersionAttribute";

    /// <summary>The environment's variables count as one static field.</summary>
    private const string Variables = "::environment";

    /// <summary>These start the names of members and libraries that run or read assemblies where no probe sees it.</summary>
    private static readonly string[] s_opaque =
    [
        "System.Diagnostics.Process::Start", "System.Reflection.Assembly::GetReferencedAssemblies",
        "System.Reflection.MethodBase::GetMethodBody", "System.Reflection.PortableExecutable.",
        "System.Diagnostics.FileVersionInfo", VersionAttribute, "Aspire.Hosting.Testing.", "CliWrap.", "SimpleExec.", "Medallion.Shell.",
        "DotNet.Testcontainers.Builders.ImageFromDockerfileBuilder", "NetArchTest.", "ArchUnitNET.", "Mono.Cecil.",
    ];

    /// <summary>These start the names of the caches of libraries, which together count as one static field.</summary>
    private static readonly string[] s_caches = ["Microsoft.Extensions.Caching.", "System.Runtime.Caching."];

    /// <summary>These start the names of library classes that keep nothing from one use for the next.</summary>
    private static readonly string[] s_stateless =
    [
        "System.Func`", "System.Action", "System.Predicate`", "System.Type", "System.Uri", "System.Version", "System.StringComparer",
        "System.Threading.Lock", "System.Globalization.", "System.Text.Encoding", "System.Text.RegularExpressions.", "System.Text.Json.JsonSerializerOptions",
        "System.Buffers.SearchValues", "System.Diagnostics.ActivitySource", "System.Diagnostics.Metrics.", "Microsoft.Extensions.Logging.ILogger",
    ];

    private static readonly HashSet<string> s_lookups =
    [
        "get_Item", "get_Count", "get_Length", "get_Keys", "get_Values", "get_IsEmpty", "TryGetValue", "GetValueOrDefault", "Contains",
        "ContainsKey", "IndexOf", "GetEnumerator", "Find", "Exists",
    ];

    private readonly Dictionary<int, Field?> _fields = [];
    private readonly Dictionary<int, Callee> _callees = [];

    /// <summary>Says whether code can change what a field holds without storing to one of the user's fields.</summary>
    private enum Content
    {
        Fixed,
        Collection,
        Changeable,
    }

    public Uses Of(List<Instruction> code)
    {
        var (reads, writes, isOpaque) = (new HashSet<string>(), new HashSet<string>(), false);
        for (int at = 0; at < code.Count; at++)
        {
            var instruction = code[at];
            if (instruction.Facts.OperandType == OperandType.InlineMethod)
            {
                var callee = CalleeOf(instruction);
                isOpaque |= callee.IsOpaque;
                reads.UnionWith(callee.Reads);
                writes.UnionWith(callee.Writes);
            }
            if (instruction.Facts.OperandType != OperandType.InlineField || FieldOf(instruction) is not { } field)
            {
                continue;
            }
            bool isStore = instruction.Code is ILOpCode.Stfld or ILOpCode.Stsfld;
            if (!isStore)
            {
                reads.Add(field.Name);
            }
            if (isStore || !OnlyReads(instruction, field.Content, code, at))
            {
                writes.Add(field.Name);
            }
        }
        return new(reads, writes, isOpaque);
    }

    private static bool StartsWithAny(string name, string[] starts) => Array.Exists(starts, start => name.StartsWith(start, StringComparison.Ordinal));

    private Callee CalleeOf(Instruction call)
    {
        if (!_callees.TryGetValue(call.Token, out var callee))
        {
            string name = describer.Of(call.Entity);
            string[] store = StartsWithAny(name, s_caches) ? ["::cache"] : [];
            _callees[call.Token] = callee = new(
                StartsWithAny(name, s_opaque),
                name.StartsWith("System.Environment::GetEnvironmentVariable", StringComparison.Ordinal) ? [Variables] : store,
                name.StartsWith("System.Environment::SetEnvironmentVariable", StringComparison.Ordinal) ? [Variables] : store);
        }
        return callee;
    }

    /// <summary>Gives null for a field of a library, and for one that only serves the compiler.</summary>
    private Field? FieldOf(Instruction instruction)
    {
        if (!_fields.TryGetValue(instruction.Token, out var field))
        {
            var member = describer.MemberOf(instruction.Entity);
            string owner = describer.NameOf(member.Type);
            bool isStatic = instruction.Code is ILOpCode.Ldsfld or ILOpCode.Ldsflda or ILOpCode.Stsfld;
            bool isCompilers = member.Name.StartsWith("<>", StringComparison.Ordinal) || Describer.IsStateMachine(owner) || (isStatic && Describer.IsGenerated(owner));
            var type = metadata.GetBlobReader(member.Signature);
            type.ReadSignatureHeader();
            field = isCompilers || !neighbours.IsOwn(member.Type) ? null : new(owner + (isStatic ? "::" : "|") + member.Name, ContentOf(ref type));
            _fields[instruction.Token] = field;
        }
        return field;
    }

    private Content ContentOf(ref BlobReader type)
    {
        switch ((SignatureTypeCode)type.ReadByte())
        {
            case SignatureTypeCode.RequiredModifier or SignatureTypeCode.OptionalModifier:
                type.ReadTypeHandle();
                return ContentOf(ref type);
            case SignatureTypeCode.SZArray:
                return ContentOf(ref type) == Content.Fixed ? Content.Collection : Content.Changeable;
            case SignatureTypeCode.GenericTypeParameter:
                type.ReadCompressedInteger();
                return Content.Fixed;
            case SignatureTypeCode.GenericTypeInstance:
                var content = ContentOf(ref type);
                for (int left = type.ReadCompressedInteger(); left > 0; left--)
                {
                    if (ContentOf(ref type) != Content.Fixed)
                    {
                        return Content.Changeable;
                    }
                }
                return content;
            case (SignatureTypeCode)SignatureTypeKind.ValueType:
                type.ReadTypeHandle();
                return Content.Fixed;
            case (SignatureTypeCode)SignatureTypeKind.Class:
                var handle = type.ReadTypeHandle();
                string name = describer.NameOf(handle);
                return neighbours.IsOwn(handle) || StartsWithAny(name, s_stateless) ? Content.Fixed
                    : name.StartsWith("System.Collections.", StringComparison.Ordinal) ? Content.Collection : Content.Changeable;
            case SignatureTypeCode.Array or SignatureTypeCode.Pointer or SignatureTypeCode.ByReference or SignatureTypeCode.FunctionPointer:
                return Content.Changeable;
            default:
                return Content.Fixed;
        }
    }

    private bool OnlyReads(Instruction load, Content content, List<Instruction> code, int at)
    {
        bool isAddress = load.Code is ILOpCode.Ldflda or ILOpCode.Ldsflda;
        if (!isAddress && content != Content.Collection)
        {
            return content == Content.Fixed;
        }
        var user = UserOf(code, at);
        if (user is not { IsCall: true })
        {
            return user?.Code is ILOpCode.Ldlen or ILOpCode.Ldelem or (>= ILOpCode.Ldelem_i1 and <= ILOpCode.Ldelem_ref);
        }
        var callee = describer.MemberOf(user.Entity);
        string type = describer.NameOf(callee.Type);
        // The structs directly in System, such as numbers and dates, have no method that changes them.
        return isAddress
            ? type.StartsWith("System.", StringComparison.Ordinal) && type.LastIndexOf('.') == "System".Length && HeaderOf(callee).IsInstance
            : type == "System.Linq.Enumerable" || (type.StartsWith("System.", StringComparison.Ordinal) && s_lookups.Contains(callee.Name));
    }

    private SignatureHeader HeaderOf(Member method) => metadata.GetBlobReader(method.Signature).ReadSignatureHeader();

    /// <summary>Gives the instruction that takes the value which another has pushed, or null if a branch comes first.</summary>
    private Instruction? UserOf(List<Instruction> code, int at)
    {
        for (int above = 0; ++at < code.Count && (code[at].IsCall || code[at].Facts.FlowControl is FlowControl.Next or FlowControl.Meta);)
        {
            var (pops, pushes) = StackUse(code[at]);
            if (pops > above)
            {
                return code[at];
            }
            above += pushes - pops;
        }
        return null;
    }

    private (int Pops, int Pushes) StackUse(Instruction instruction)
    {
        // The name of a behaviour has a part for each value, as in Popref_popi.
        static int Count(StackBehaviour behaviour) => behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Split('_').Length;

        if (!instruction.IsCall)
        {
            return (Count(instruction.Facts.StackBehaviourPop), Count(instruction.Facts.StackBehaviourPush));
        }
        var callee = describer.MemberOf(instruction.Entity);
        var types = describer.TypesOf(callee.Signature);
        return instruction.Code == ILOpCode.Newobj
            ? (types.Count - 1, 1)
            : (types.Count - (HeaderOf(callee).IsInstance ? 0 : 1), types[0].IsVoid ? 0 : 1);
    }

    private sealed record Callee(bool IsOpaque, string[] Reads, string[] Writes);

    private sealed record Field(string Name, Content Content);
}
