using Microsoft.Build.Framework;

namespace Flightdeck.BuildHost;

/// <summary>One run of a task, with the values that it was given.</summary>
internal sealed class TaskCall(string fullName)
{
    private const string ScalarPrefix = "Task Parameter:";

    public string Name { get; } = fullName[(fullName.LastIndexOf('.') + 1)..];

    public Dictionary<string, List<string>> Inputs { get; } = new(StringComparer.OrdinalIgnoreCase);

    public List<string> Input(string name) => Inputs.GetValueOrDefault(name) ?? [];

    /// <summary>Reads a parameter that is not a list, which the MSBuild of SDK 8 reports as a plain message.</summary>
    public static (string Name, string Value)? Scalar(BuildMessageEventArgs message)
    {
        if (message.SenderName != "MSBuild" || message.Message is not { } text || !text.StartsWith(ScalarPrefix, StringComparison.Ordinal))
        {
            return null;
        }
        return text[ScalarPrefix.Length..].Split('=', 2) is [var name, var value] ? (name, value) : null;
    }
}
