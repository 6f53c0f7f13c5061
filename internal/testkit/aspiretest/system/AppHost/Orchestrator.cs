using System.Net.WebSockets;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace AppHost;

/// <summary>Asks the IDE for the projects of resources.txt, and serves a dashboard with their states and commands.</summary>
internal static class Orchestrator
{
    public static HttpClient Ide { get; private set; } = null!;

    public static async Task Run(int hostId)
    {
        using var signal = PosixSignalRegistration.Create(PosixSignal.SIGTERM, context => context.Cancel = true);
        var resources = JsonSerializer.Deserialize<Resource[]>(File.ReadAllText("resources.txt"))!;
        using var socket = await Connect();
        _ = Listen(socket, resources);
        var dashboard = await ServeDashboard(resources);
        foreach (var replicas in resources.Where(resource => resource.Proxy != 0).GroupBy(resource => resource.Proxy))
        {
            _ = Proxy.Serve(replicas.Key, [.. replicas]);
        }
        Array.ForEach(resources, resource => _ = resource.Start());

        while (File.Exists($"/proc/{hostId}/exe") && new FileInfo($"/proc/{hostId}/exe").LinkTarget != null)
        {
            await Task.Delay(50);
        }
        // As with the real one, the clean-up comes after the host has exited, and the socket is dropped with no Close.
        await Task.WhenAll(resources.Select(resource => resource.Stop()));
        await Task.Delay(200);
        File.WriteAllText("obj/containers-removed", "");
        socket.Abort();
        await dashboard.DisposeAsync();
    }

    private static async Task<ClientWebSocket> Connect()
    {
        static string Variable(string name) => Environment.GetEnvironmentVariable("DEBUG_SESSION_" + name)!;
        var handler = new SocketsHttpHandler();
        handler.SslOptions.RemoteCertificateValidationCallback = (_, certificate, _, _) =>
            Convert.ToBase64String(certificate!.GetRawCertData()) == Variable("SERVER_CERTIFICATE");
        Ide = new(handler) { BaseAddress = new("https://" + Variable("PORT")) };
        Ide.DefaultRequestHeaders.Authorization = new("Bearer", Variable("TOKEN"));
        if (!(await Ide.GetStringAsync("/info")).Contains("2025-10-01"))
        {
            throw new NotSupportedException("The IDE speaks no version that the orchestrator does.");
        }
        var socket = new ClientWebSocket();
        await socket.ConnectAsync(new($"wss://{Variable("PORT")}/run_session/notify?api-version=2025-10-01"), Ide, default);
        return socket;
    }

    private static async Task Listen(ClientWebSocket socket, Resource[] resources)
    {
        byte[] buffer = new byte[1 << 20];
        while (await socket.ReceiveAsync(buffer, default) is { MessageType: WebSocketMessageType.Text } frame)
        {
            var notification = JsonNode.Parse(buffer.AsSpan(0, frame.Count))!;
            foreach (var resource in resources)
            {
                await resource.Take(notification);
            }
        }
    }

    private static async Task<WebApplication> ServeDashboard(Resource[] resources)
    {
        var builder = WebApplication.CreateSlimBuilder();
        builder.Logging.ClearProviders();
        builder.Services.AddSingleton<IHostLifetime, NoLifetime>();
        var dashboard = builder.Build();
        Resource Named(string name) => resources.First(resource => resource.Name + resource.Replica == name);
        dashboard.MapGet("/state", () => resources.ToDictionary(resource => resource.Name + resource.Replica, resource => resource.Shown));
        dashboard.MapGet("/environment", () => Environment.GetEnvironmentVariables());
        dashboard.MapGet("/start/{name}", (string name) => Named(name).Start());
        dashboard.MapGet("/stop/{name}", (string name) => Named(name).Stop());
        dashboard.MapGet("/restart/{name}", async (string name) =>
        {
            await Named(name).Stop();
            await Named(name).Start();
        });
        await dashboard.StartAsync();
        Console.WriteLine($"      Now listening on: {dashboard.Urls.First()}");
        Console.WriteLine($"      Login to the dashboard at {dashboard.Urls.First()}/login?t=0123456789abcdef");
        return dashboard;
    }

    private sealed class NoLifetime : IHostLifetime
    {
        public Task WaitForStartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

        public Task StopAsync(CancellationToken cancellationToken) => Task.CompletedTask;
    }
}
