using System.Buffers;
using System.IO.Pipelines;

namespace Demanding;

/// <summary>Reads and writes bodies by a plan, in which each letter is one way to take or give a piece.</summary>
internal static class Bodies
{
    private const int Piece = 700;

    /// <summary>Gives what the plan has read, followed by the rest of the body.</summary>
    public static async Task<string> Read(HttpRequest request, string plan)
    {
        var read = new MemoryStream();
        byte[] piece = new byte[Piece];
        foreach (char step in plan)
        {
            switch (step)
            {
                case 'l':
                    var looked = await request.BodyReader.ReadAsync();
                    request.BodyReader.AdvanceTo(looked.Buffer.Start);
                    break;
                case 'p':
                    var taken = (await request.BodyReader.ReadAtLeastAsync(Piece)).Buffer.Slice(0, Piece);
                    read.Write(taken.ToArray());
                    request.BodyReader.AdvanceTo(taken.End);
                    break;
                case 's':
                    await request.Body.ReadExactlyAsync(piece);
                    read.Write(piece);
                    break;
                case 'z':
                    _ = await request.Body.ReadAsync(Memory<byte>.Empty);
                    break;
                case 'b':
                    request.EnableBuffering();
                    await request.Body.CopyToAsync(Stream.Null);
                    request.Body.Position = 0;
                    break;
                case 'P':
                    await request.BodyReader.CopyToAsync(read);
                    break;
                case 'S':
                    await request.Body.CopyToAsync(read);
                    break;
            }
        }
        return Surroundings.Digest(read.ToArray());
    }

    /// <summary>Writes one piece for each step, filled with the step's letter.</summary>
    public static async Task Write(HttpResponse response, string plan)
    {
        foreach (char step in plan)
        {
            byte[] piece = new byte[Piece];
            Array.Fill(piece, (byte)step);
            switch (step)
            {
                case 'a':
                    piece.CopyTo(response.BodyWriter.GetSpan(Piece));
                    response.BodyWriter.Advance(Piece);
                    break;
                case 'p':
                    await response.BodyWriter.WriteAsync(piece);
                    break;
                case 's':
                    await response.Body.WriteAsync(piece);
                    break;
                case 'o':
                    await Task.Factory.FromAsync(response.Body.BeginWrite, response.Body.EndWrite, piece, 0, Piece, null);
                    break;
                case 'r':
                    await WriteThroughMemory(response, piece);
                    break;
                case 'f':
                    string file = Path.GetTempFileName();
                    await File.WriteAllBytesAsync(file, piece);
                    await response.SendFileAsync(file);
                    File.Delete(file);
                    break;
            }
        }
    }

    /// <summary>Answers each piece as it arrives, as a duplex gRPC call does.</summary>
    public static async Task Duplex(HttpContext context)
    {
        await context.Response.Body.FlushAsync();
        ReadResult result;
        do
        {
            result = await context.Request.BodyReader.ReadAsync();
            await context.Response.BodyWriter.WriteAsync(result.Buffer.ToArray());
            context.Request.BodyReader.AdvanceTo(result.Buffer.End);
        }
        while (!result.IsCompleted);
        context.Response.AppendTrailer("grpc-status", "0");
    }

    /// <summary>Replaces the body for a while, as middleware that logs responses does.</summary>
    private static async Task WriteThroughMemory(HttpResponse response, byte[] piece)
    {
        var (original, writer, memory) = (response.Body, response.BodyWriter, new MemoryStream());
        response.Body = memory;
        await response.Body.WriteAsync(piece);
        response.Body = original;
        await response.Body.WriteAsync(response.BodyWriter == writer ? memory.ToArray() : []);
    }
}
