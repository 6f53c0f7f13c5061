using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>Sends spans to the collector from a thread of its own. What does not fit is counted and dropped.</summary>
internal static class Reporter
{
    private const int MaxQueued = 4 << 20;
    private const int BatchMs = 25;
    private const int TimeoutMs = 10_000;
    private const int ExitWaitMs = 300;

    private static readonly object s_lock = new();
    private static MemoryStream s_queued = new(), s_batch = new();
    private static int s_spans, s_dropped;
    private static bool s_started, s_sending;
    private static Socket? s_socket;

    public static void Add(byte[][] record)
    {
        long length = 0;
        Array.ForEach(record, part => length += part.Length);
        lock (s_lock)
        {
            if (s_queued.Length + length > MaxQueued)
            {
                s_dropped++;
                return;
            }
            Array.ForEach(record, part => s_queued.Write(part));
            if (s_spans++ == 0)
            {
                Monitor.Pulse(s_lock);
            }
            if (!s_started)
            {
                s_started = true;
                new Thread(Work) { IsBackground = true, Name = "Flightdeck hops" }.UnsafeStart();
                AppDomain.CurrentDomain.ProcessExit += (_, _) => SpinWait.SpinUntil(() => s_spans == 0 && !s_sending, ExitWaitMs);
            }
        }
    }

    private static void Work()
    {
        while (true)
        {
            lock (s_lock)
            {
                while (s_spans == 0)
                {
                    Monitor.Wait(s_lock);
                }
            }
            Thread.Sleep(BatchMs);
            int spans, dropped;
            lock (s_lock)
            {
                (s_sending, s_batch, s_queued, spans, dropped, s_spans) = (true, s_queued, s_batch, s_spans, s_dropped, 0);
            }
            bool delivered = Post(dropped);
            s_batch.SetLength(0);
            lock (s_lock)
            {
                s_dropped += delivered ? -dropped : spans;
                s_sending = false;
            }
        }
    }

    // These calls report a failure by a code: an exception would stop a debugger that breaks on all of them.
    private static bool Post(int dropped)
    {
        s_socket ??= Connect();
        byte[] head = Encoding.ASCII.GetBytes(
            $"POST /v1/hops HTTP/1.1\r\nHost: {Launch.Address}\r\nFlightdeck-Token: {Launch.Token}\r\nFlightdeck-Dropped: {dropped}\r\nContent-Length: {s_batch.Length}\r\n\r\n");
        byte[] answer = new byte[1024];
        if (s_socket?.Send([head, new(s_batch.GetBuffer(), 0, (int)s_batch.Length)], SocketFlags.None, out _) == head.Length + s_batch.Length
            && s_socket.Receive(answer, SocketFlags.None, out _) > 0 && Encoding.ASCII.GetString(answer, 0, 12) == "HTTP/1.1 200")
        {
            return true;
        }
        s_socket?.Dispose();
        s_socket = null;
        return false;
    }

    private static Socket? Connect()
    {
        Socket? socket = null;
        try
        {
            socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true, SendTimeout = TimeoutMs, ReceiveTimeout = TimeoutMs };
            socket.Connect(IPEndPoint.Parse(Launch.Address));
            return socket;
        }
        catch (SocketException)
        {
            socket?.Dispose();
            return null;
        }
    }
}
