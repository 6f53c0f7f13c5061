using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Finds the methods for which a module's code makes delegates.</summary>
internal static class DelegateTargets
{
    private static readonly ConditionalWeakTable<object, ILookup<TypeDef?, Made>> s_all = [];

    /// <summary>
    /// The methods that a delegate of a type may call. A type parameter on either side matches any type.
    /// </summary>
    public static List<MethodDef> Of(Module module, RuntimeType type) => s_all
        .GetValue(module.Edition, _ => Read(module))[type.Definition]
        .Where(made => MayBeSame(made.Type, type))
        .Select(made => made.Target)
        .ToList();

    private static bool MayBeSame(RuntimeType left, RuntimeType right) =>
        left.Kind == ElementKind.Unknown || right.Kind == ElementKind.Unknown
        || (left.Definition == right.Definition && left.Arguments.Zip(right.Arguments, MayBeSame).All(same => same));

    /// <summary>
    /// A delegate is made by ldftn or ldvirtftn, which the newobj of the delegate's type follows at once.
    /// </summary>
    private static ILookup<TypeDef?, Made> Read(Module module)
    {
        var made = new List<Made>();
        var tokens = new Signatures(module, [], []);
        foreach (var handle in module.Reader.MethodDefinitions)
        {
            // Few methods have these two opcodes, and looking for their bytes is much faster than decoding.
            ReadOnlySpan<byte> il = module.Method(handle).Body?.GetILBytes();
            if (il.IndexOf<byte>([0xFE, 0x06]) < 0 && il.IndexOf<byte>([0xFE, 0x07]) < 0)
            {
                continue;
            }
            var code = module.Method(handle).Code;
            foreach (var (load, create) in code.Zip(code.Skip(1)))
            {
                if (load.Code is ILOpCode.Ldftn or ILOpCode.Ldvirtftn && create.Code == ILOpCode.Newobj
                    && tokens.Callee(load.Token) is { } target && tokens.Callee(create.Token) is { } constructor)
                {
                    made.Add(new(constructor.Owner, target.Definition));
                }
            }
        }
        return made.ToLookup(entry => entry.Type.Definition);
    }

    private sealed record Made(RuntimeType Type, MethodDef Target);
}
