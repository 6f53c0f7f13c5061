using System.Text.Json;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Restoring;

/// <summary>An error or a warning of NuGet. Package is empty if it concerns none in particular.</summary>
internal sealed record RestoreMessage(string Code, bool IsError, string Text, string Package);

/// <summary>What NuGet wrote down about a project's last restore, whoever ran it.</summary>
internal sealed class RestoreRecord
{
    public RestoreRecord(Description project)
    {
        Path = System.IO.Path.Combine(System.IO.Path.GetDirectoryName(project.Assets)!, "project.nuget.cache");
        var record = JsonFile.Read(Path);
        Succeeded = record.Member("success")?.ValueKind == JsonValueKind.True && File.Exists(project.Assets);
        PackageFiles = [.. record.Items("expectedPackageFiles").Select(file => file.ToString())];
        LostFiles = PackageFiles.Count(file => !File.Exists(file));
        Messages =
        [
            .. from log in record.Items("logs")
               where log.Text("level") is "Error" or "Warning"
               let text = string.Join(' ', log.Text("message").Split('\n', StringSplitOptions.TrimEntries))
               select new RestoreMessage(log.Text("code"), log.Text("level") == "Error", text.Trim(), log.Text("libraryId")),
        ];
        Stamp = $"{Stamps.Of(Path)} {Stamps.Of(project.Assets)} {LostFiles}";
    }

    public string Path { get; }

    public bool Succeeded { get; }

    /// <summary>One file of each package, which is there for as long as the package is.</summary>
    public List<string> PackageFiles { get; }

    public int LostFiles { get; }

    public bool IsSound => Succeeded && LostFiles == 0;

    public List<RestoreMessage> Messages { get; }

    public string Stamp { get; }
}
