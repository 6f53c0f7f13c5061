using System.Diagnostics;

namespace Api;

/// <summary>Reports commands as EF Core, Npgsql and SqlClient do, and runs none.</summary>
internal static class Database
{
    private const string Ef = "Microsoft.EntityFrameworkCore.Database.Command.Command";
    private const string SqlClient = "Microsoft.Data.SqlClient.WriteCommand";

    private static readonly DiagnosticListener s_ef = new("Microsoft.EntityFrameworkCore");
    private static readonly DiagnosticListener s_sqlClient = new("SqlClientDiagnosticListener");
    private static readonly ActivitySource s_npgsql = new("Npgsql");

    public static async Task ThroughEf(Command command)
    {
        Write(s_ef, Ef + "Executing", new { Command = command });
        ThroughDriver(command.CommandText);
        ThroughSqlClient(command, null);
        await Task.Yield();
        Write(s_ef, Ef + "Executed", new { Command = command, Duration = TimeSpan.FromMilliseconds(4) });
    }

    /// <summary>Gives the activity that the program sees while it reads the rows.</summary>
    public static string ThroughDriver(string sql)
    {
        using var activity = s_npgsql.StartActivity("postgresql", ActivityKind.Client);
        if (activity is { IsAllDataRequested: true })
        {
            activity.SetTag("db.query.text", sql);
        }
        return Activity.Current?.Id ?? "";
    }

    public static void ThroughSqlClient(Command command, Exception? failure)
    {
        Write(s_sqlClient, SqlClient + "Before", new { Command = command });
        Write(s_sqlClient, SqlClient + (failure == null ? "After" : "Error"), new { Command = command, Exception = failure });
    }

    private static void Write(DiagnosticListener listener, string name, object payload)
    {
        if (listener.IsEnabled(name))
        {
            listener.Write(name, payload);
        }
    }
}
