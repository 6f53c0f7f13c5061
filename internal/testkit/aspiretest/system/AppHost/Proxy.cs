using System.Net;
using System.Net.Sockets;

namespace AppHost;

/// <summary>Holds a launch profile's port, and passes each connection to the next replica that runs.</summary>
internal static class Proxy
{
    public static async Task Serve(int port, Resource[] replicas)
    {
        using var listener = new TcpListener(IPAddress.Loopback, port);
        listener.Start();
        for (int turn = 0; ; turn++)
        {
            var caller = await listener.AcceptTcpClientAsync();
            var running = Array.FindAll(replicas, replica => replica.State == "Running");
            _ = Pass(caller, running.Length == 0 ? 0 : running[turn % running.Length].Port);
        }
    }

    private static async Task Pass(TcpClient caller, int port)
    {
        using var closing = caller;
        using var callee = new TcpClient();
        await callee.ConnectAsync(IPAddress.Loopback, port);
        await Task.WhenAny(caller.GetStream().CopyToAsync(callee.GetStream()), callee.GetStream().CopyToAsync(caller.GetStream()));
    }
}
