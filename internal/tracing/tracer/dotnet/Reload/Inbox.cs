namespace Flightdeck.Reload;

/// <summary>
/// Takes the edits that lie beside this assembly, in files that are numbered from 1. Each file is deleted once its edit is
/// in. A failure is first written to a file with the same number. internal/reload/agent.go writes and reads these files.
/// </summary>
internal static class Inbox
{
    private static readonly string Folder = Path.GetDirectoryName(typeof(Inbox).Assembly.Location)!;
    private static int s_next = 1;

    public static void Drain()
    {
        try
        {
            for (; File.Exists(Named("edit")); s_next++)
            {
                Take();
                File.Delete(Named("edit"));
            }
        }
        catch (IOException)
        {
            // Flightdeck has removed the folder, since the program is ending.
        }
    }

    private static string Named(string extension) => Path.Combine(Folder, $"{s_next}.{extension}");

    private static void Take()
    {
        using var reader = new BinaryReader(new MemoryStream(File.ReadAllBytes(Named("edit"))));
        bool isApplied = reader.ReadBoolean();
        var deltas = new Delta[reader.ReadInt32()];
        for (int i = 0; i < deltas.Length; i++)
        {
            deltas[i] = new(reader);
        }
        if (!isApplied && Modules.Refusal(deltas) is { } refusal)
        {
            File.WriteAllText(Named("refusal"), refusal);
            return;
        }
        try
        {
            Modules.Apply(isApplied ? [] : deltas);
        }
        catch (Exception failure)
        {
            File.WriteAllText(Named("damage"), failure.Message);
            return;
        }
        UpdateHandlers.Notify(Modules.ChangedTypes(deltas));
    }
}
