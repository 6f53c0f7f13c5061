using System.Text.Json;

namespace Flightdeck.BuildHost;

/// <summary>Writes the reply to a request. The types in recording.go read it, and describe its fields.</summary>
internal static class Reply
{
    public static void Write(Stream output, int exitCode, Recording? recording, Definition? definition)
    {
        using var json = new Utf8JsonWriter(output);
        json.WriteStartObject();
        json.WriteNumber("ExitCode", exitCode);
        if (recording is not null)
        {
            json.WriteBoolean("LoadedUserCode", recording.LoadedUserCode);
            json.WriteObjects("Projects", recording.Projects, project => Write(json, project));
        }
        if (definition is not null)
        {
            json.WriteStartObject("Definition");
            Write(json, definition);
            json.WriteEndObject();
        }
        json.WriteEndObject();
    }

    private static void Write(Utf8JsonWriter json, ProjectRecord project)
    {
        json.WriteString("File", project.File);
        json.WriteString("Doubt", project.Doubt ?? project.MissingEvents);
        json.WriteString("Unlisted", project.Unlisted);
        json.WriteBoolean("Entangled", project.Entangled || project.Builds.Count != 1);
        json.WriteString("Assembly", project.Assembly);
        json.WriteString("Shape", AssemblyShape.Of(project.Assembly));
        json.WriteStartObject("Properties");
        foreach (var (name, value) in project.Builds.Values.Take(1).SelectMany(properties => properties))
        {
            json.WriteString(name, value);
        }
        json.WriteEndObject();
        json.WriteObjects("Uses", project.Uses, use =>
        {
            json.WriteString("Path", use.Path);
            json.WriteBoolean("Existed", use.Existed);
            json.WriteBoolean("Written", use.Written);
            json.WriteBoolean("Linked", use.Linked);
            json.WriteNumber("LastRead", use.LastRead == default ? 0 : new DateTimeOffset(use.LastRead).ToUnixTimeMilliseconds());
        });
        json.WriteObjects("Copies", project.Copies, copy =>
        {
            json.WriteString("From", copy.From);
            json.WriteString("To", copy.To);
        });
    }

    private static void Write(Utf8JsonWriter json, Definition definition)
    {
        json.WriteString("Doubt", definition.Doubt);
        json.WriteBoolean("ReadsDate", definition.ReadsDate);
        json.WriteStrings("Files", definition.Files);
        json.WriteStrings("Packages", definition.Packages);
        json.WriteStrings("Variables", definition.Variables);
        json.WriteStrings("Generated", definition.Generated);
        json.WriteStrings("Restored", definition.Restored);
        json.WriteStrings("Probes", definition.Disk.Probes);
        json.WriteObjects("Listings", definition.Disk.Listings, wildcard => Write(json, wildcard));
        json.WriteObjects("Wildcards", definition.Wildcards, wildcard => Write(json, wildcard));
        json.WriteObjects("Items", definition.Items, item =>
        {
            json.WriteString("Project", item.Project);
            json.WriteString("Path", item.Path);
            json.WriteBoolean("Idle", item.Idle);
        });
    }

    private static void Write(Utf8JsonWriter json, Wildcard wildcard)
    {
        json.WriteString("Dir", wildcard.Folder);
        json.WriteString("Pattern", wildcard.Pattern);
    }

    private static void WriteStrings(this Utf8JsonWriter json, string name, IEnumerable<string> values)
    {
        json.WriteStartArray(name);
        foreach (var value in values)
        {
            json.WriteStringValue(value);
        }
        json.WriteEndArray();
    }

    private static void WriteObjects<T>(this Utf8JsonWriter json, string name, IEnumerable<T> values, Action<T> writeFields)
    {
        json.WriteStartArray(name);
        foreach (var value in values)
        {
            json.WriteStartObject();
            writeFields(value);
            json.WriteEndObject();
        }
        json.WriteEndArray();
    }
}
