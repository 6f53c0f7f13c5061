using System.Data.Common;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>Records SQL from the diagnostic events that EF Core and SqlClient write for each command.</summary>
[CompilerGenerated]
internal sealed class CommandEvents(Call caller)
{
    public const string EfListener = "Microsoft.EntityFrameworkCore", SqlClientListener = "SqlClientDiagnosticListener";

    private const string Ef = "Microsoft.EntityFrameworkCore.Database.Command.Command";

    /// <summary>EF Core writes a command's first event from the method that then calls the driver.</summary>
    private static readonly AsyncLocal<CommandEvents?> s_ef = new();

    /// <summary>SqlClient may end a command on any thread.</summary>
    private static readonly ConditionalWeakTable<object, CommandEvents> s_sqlClient = new();

    private readonly Call _caller = caller;
    private readonly long _start = Stopwatch.GetTimestamp();
    private volatile bool _ended;

    /// <summary>Whether EF Core is running a command. The driver's own report of that command is then left out.</summary>
    public static bool IsInEfCore => s_ef.Value is { _ended: false };

    public static bool IsOfEf(string name) => name is Ef + "Executing" or Ef + "Executed" or Ef + "Error" or Ef + "Canceled";

    /// <summary>The names start with Microsoft.Data.SqlClient or with System.Data.SqlClient.</summary>
    public static bool IsOfSqlClient(string name) => name.Contains(".SqlClient.WriteCommand", StringComparison.Ordinal);

    public static void OnEf(string name, object payload)
    {
        if (Probe.Running is not { } caller)
        {
            return;
        }
        if (name == Ef + "Executing")
        {
            s_ef.Value = new(caller);
            return;
        }
        if (s_ef.Value is { } begun)
        {
            begun._ended = true;
        }
        var command = Listeners.Property<DbCommand>(payload, "Command");
        var duration = Listeners.Property<object>(payload, "Duration") as TimeSpan?;
        Query.Record(caller, command?.CommandText, command, duration ?? default, name == Ef + "Canceled" ? "cancelled" : ErrorOf(payload));
    }

    public static void OnSqlClient(string name, object payload)
    {
        if (Listeners.Property<DbCommand>(payload, "Command") is not { } command)
        {
            return;
        }
        if (name.EndsWith("Before", StringComparison.Ordinal))
        {
            if (Probe.Running is { } caller && !IsInEfCore)
            {
                s_sqlClient.AddOrUpdate(command, new(caller));
            }
        }
        else if (s_sqlClient.TryGetValue(command, out var begun) && s_sqlClient.Remove(command))
        {
            Query.Record(begun._caller, command.CommandText, command, Stopwatch.GetElapsedTime(begun._start), ErrorOf(payload));
        }
    }

    private static string? ErrorOf(object payload) =>
        Listeners.Property<Exception>(payload, "Exception") is { } failure ? $"{failure.GetType().Name}: {failure.Message}" : null;
}
