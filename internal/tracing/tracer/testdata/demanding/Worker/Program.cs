using System.Diagnostics;
using System.Net;
using System.Net.Http.Json;
using System.Net.WebSockets;
using System.Text;
using Demanding;

const string Unsampled = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00";
const string Sampled = "00-1bf7651916cd43dd8448eb211c80319c-c7ad6b7169203331-01";

string Setting(string name) => Environment.GetEnvironmentVariable(name)!;
var client = new HttpClient(new SocketsHttpHandler { AutomaticDecompression = DecompressionMethods.GZip })
{
    BaseAddress = new Uri("http://127.0.0.1:" + Setting("PORT")),
};
byte[] large = [.. Enumerable.Range(0, 100_000).Select(i => (byte)(i * 7 % 251))];

await Show("about", new(HttpMethod.Get, "/about"));
await Show("telemetry", new(HttpMethod.Get, "/telemetry"));
Console.WriteLine("the whole body: " + Surroundings.Digest(large));
foreach (string plan in Setting("READ_PLANS").Split(' '))
{
    await Show("read " + plan, Post("/read?plan=" + plan, new ByteArrayContent(large)));
    await Show("read chunks " + plan, Post("/read?chunks&plan=" + plan, new PieceContent(large)));
    await Show("read HTTP/2 " + plan, OverHttp2(Post("/read?plan=" + plan, new ByteArrayContent(large))));
}
foreach (string plan in Setting("WRITE_PLANS").Split(' '))
{
    Console.WriteLine($"write {plan}: {Surroundings.Digest(await client.GetByteArrayAsync("/write?plan=" + plan))}");
}
await Show("form", Post("/form", new FormUrlEncodedContent([new("name", "Zoë")])));
await Show("multipart", Post("/form", new MultipartFormDataContent("edge") { { new StringContent("Ada"), "name" }, { new ByteArrayContent(large), "file", "a.bin" } }));
await Show("synchronous read", Post("/synchronous", new StringContent("x")));
await Show("too large", Post("/limited", new StringContent("more than ten bytes")));

await Show("json", Post("/echo?json", JsonContent.Create(new { Name = "Ada" })));
await Show("stream", Post("/echo?stream", new StreamContent(new MemoryStream(large))));
await Show("memory", Post("/echo?memory", new ReadOnlyMemoryContent(large)));
await Show("sent twice", Post("/moved", new PieceContent(large)));
var disposed = new StreamContent(new MemoryStream(large));
disposed.Dispose();
await Show("disposed", Post("/echo?disposed", disposed));
using (var response = client.Send(Post("/echo?blocking", new StringContent("blocking"))))
{
    Console.WriteLine("blocking: " + new StreamReader(response.Content.ReadAsStream()).ReadToEnd());
}
await Duplex();
await Socket();

await Show("no header", new(HttpMethod.Get, "/echo"));
await Show("own header", With(Unsampled, "/echo?own"));
await Show("own header again", With(Unsampled, "/echo?again"));
await Show("own header, redirected", With(Unsampled, "/moved"));
await Show("forwarded without a header", new(HttpMethod.Get, "/forward"));
await Show("passed on", With(Unsampled, "/forward?passed"));
await Show("the server's own header", new(HttpMethod.Get, "/forward?header=" + Unsampled));
await Show("before listening", new(HttpMethod.Get, "/sampled"));
await Show("listen", Post("/listen", null));
await Show("a new trace", new(HttpMethod.Get, "/sampled?new"));
await Show("a sampled trace", With(Sampled, "/sampled?yes"));
using (new Activity("job").Start())
{
    Console.WriteLine("in an activity: " + await client.GetStringAsync("/flags?job"));
}
Console.WriteLine(string.Join('\n', Surroundings.Describe().Select(line => "worker " + line)));

HttpRequestMessage Post(string path, HttpContent? content) => new(HttpMethod.Post, path) { Content = content };

HttpRequestMessage With(string traceparent, string path) => new(HttpMethod.Get, path) { Headers = { { "traceparent", traceparent } } };

HttpRequestMessage OverHttp2(HttpRequestMessage request)
{
    request.RequestUri = new Uri($"http://127.0.0.1:{Setting("PORT2")}{request.RequestUri}");
    (request.Version, request.VersionPolicy) = (HttpVersion.Version20, HttpVersionPolicy.RequestVersionExact);
    return request;
}

async Task Show(string title, HttpRequestMessage request)
{
    try
    {
        using var response = await client.SendAsync(request);
        response.Headers.Date = null;
        Console.WriteLine($"{title}: {(int)response.StatusCode} {await response.Content.ReadAsStringAsync()}");
        Console.WriteLine($"    {request} {response}".ReplaceLineEndings(" "));
    }
    catch (Exception failure)
    {
        Console.WriteLine($"{title}: {failure.GetType().Name}");
    }
}

// Each piece is sent only after the answer to the one before has come.
async Task Duplex()
{
    var answered = new SemaphoreSlim(0);
    var request = OverHttp2(Post("/duplex", new PieceContent("abc"u8.ToArray(), 1, answered)));
    using var response = await client.SendAsync(request, HttpCompletionOption.ResponseHeadersRead);
    var (stream, heard, piece) = (await response.Content.ReadAsStreamAsync(), "", new byte[1]);
    while (await stream.ReadAsync(piece) > 0)
    {
        heard += (char)piece[0];
        answered.Release();
    }
    Console.WriteLine($"duplex: {heard} {response.TrailingHeaders.ToString().Trim()}");
}

async Task Socket()
{
    using var socket = new ClientWebSocket();
    await socket.ConnectAsync(new Uri($"ws://127.0.0.1:{Setting("PORT")}/socket"), default);
    await socket.SendAsync("hello"u8.ToArray(), WebSocketMessageType.Text, true, default);
    byte[] answer = new byte[100];
    int count = (await socket.ReceiveAsync(answer, default)).Count;
    Console.WriteLine("socket: " + Encoding.UTF8.GetString(answer, 0, count));
}

/// <summary>A content of unknown length that flushes each piece, and may then wait for its turn.</summary>
internal sealed class PieceContent(byte[] bytes, int size = 9000, SemaphoreSlim? turn = null) : HttpContent
{
    protected override async Task SerializeToStreamAsync(Stream stream, TransportContext? context)
    {
        foreach (byte[] piece in bytes.Chunk(size))
        {
            await stream.WriteAsync(piece);
            await stream.FlushAsync();
            await (turn?.WaitAsync() ?? Task.CompletedTask);
        }
    }

    protected override bool TryComputeLength(out long length)
    {
        length = 0;
        return false;
    }
}
