using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;

namespace Flightdeck.Adapter.Compilation;

/// <summary>A compiled expression, with the changes that it needs before the program loads it.</summary>
internal sealed class ExpressionImage
{
    public ExpressionImage(byte[] bytes, HashSet<string> renamed)
    {
        Bytes = bytes;
        Replace(FrameCompilation.AssemblyName, Name);
        foreach (string name in renamed)
        {
            Replace(MetadataView.Speakable(name) + "\0", name);
        }
        if (bytes.AsSpan().IndexOf("CSharpArgumentInfo"u8) >= 0)
        {
            BindDynamicCallsAsTheFrame();
        }
    }

    public string Name { get; } = ModuleSet.ExpressionPrefix + Guid.NewGuid().ToString("N");

    public byte[] Bytes { get; }

    private void Replace(string old, string replacement)
    {
        byte[] wanted = Encoding.UTF8.GetBytes(old);
        for (int at = Bytes.AsSpan().IndexOf(wanted); at >= 0; at = Bytes.AsSpan().IndexOf(wanted))
        {
            Encoding.UTF8.GetBytes(replacement).CopyTo(Bytes, at);
        }
    }

    /// <summary>
    /// A dynamic operation tells the runtime's binder which type it is written in, and gets that type's access.
    /// This puts the frame's type in the place of the expression's class.
    /// </summary>
    private void BindDynamicCallsAsTheFrame()
    {
        using var image = new PEReader(new MemoryStream(Bytes));
        var reader = image.GetMetadataReader();
        var methods = reader.MethodDefinitions.Select(reader.GetMethodDefinition)
            .Where(method => method.RelativeVirtualAddress != 0).ToList();
        IEnumerable<Instruction> TypeLoads(MethodDefinition method) =>
            Instruction.Decode(image.GetMethodBody(method.RelativeVirtualAddress).GetILReader())
                .Where(step => step.Code == ILOpCode.Ldtoken);

        var context = methods.Single(method => reader.StringComparer.Equals(method.Name, ExpressionSource.ContextMethod));
        int frameType = (int)TypeLoads(context).Single().Operand;
        int ownClass = MetadataTokens.GetToken(context.GetDeclaringType());
        foreach (var method in methods)
        {
            image.PEHeaders.TryGetDirectoryOffset(new(method.RelativeVirtualAddress, 0), out int body);
            // A method's header takes one byte if it is tiny, which its two lowest bits say, and otherwise twelve.
            int code = body + ((Bytes[body] & 3) == 2 ? 1 : 12);
            foreach (var load in TypeLoads(method).Where(load => load.Operand == ownClass).ToList())
            {
                BitConverter.GetBytes(frameType).CopyTo(Bytes, code + load.Offset + 1);
            }
        }
    }
}
