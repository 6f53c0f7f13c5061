using System.Diagnostics;

namespace Api;

internal static class Orders
{
    public static async Task<string> Load()
    {
        await Database.ThroughEf(new("SELECT o.\"Id\"\nFROM \"Orders\" AS o WHERE o.\"Owner\" = @p0", ("@p0", "hunter2-the-owner")));
        for (int id = 1; id <= 3; id++)
        {
            await LoadLines(id);
        }
        string current = Database.ThroughDriver("UPDATE users SET password = 'swordfish' WHERE id = 7");
        Database.ThroughSqlClient(new("SELECT * FROM Missing"), new InvalidOperationException("Invalid object name."));
        return $"same activity: {current == (Activity.Current?.Id ?? "")}";
    }

    private static async Task LoadLines(int id)
    {
        await Database.ThroughEf(new("SELECT * FROM Lines WHERE OrderId = @id", ("@id", id)));
        Database.ThroughDriver($"SELECT name FROM t1 WHERE id = {id * 50}");
    }
}
