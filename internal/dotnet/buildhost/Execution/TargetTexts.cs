namespace Flightdeck.BuildHost;

/// <summary>What the XML of a target says that MSBuild's events do not.</summary>
/// <param name="Incremental">It declares inputs and outputs, so MSBuild skips it while those are unchanged.</param>
/// <param name="LooksAround">It uses a wildcard, asks whether a file exists, or calls a function that reads something.</param>
/// <param name="ConditionLooksAround">The same, of its condition alone.</param>
internal sealed record TargetText(bool Incremental, bool LooksAround, bool ConditionLooksAround);

/// <summary>Reads the targets in the user's files and in packages. Each file is read once.</summary>
internal sealed class TargetTexts
{
    private static readonly TargetText Unreadable = new(false, true, true);

    private readonly Dictionary<string, Dictionary<string, TargetText>> _files = [];

    public TargetText Find(string? file, string name)
    {
        file ??= "";
        if (!_files.TryGetValue(file, out var targets))
        {
            _files[file] = targets = Read(file);
        }
        return targets.GetValueOrDefault(name, Unreadable);
    }

    private static Dictionary<string, TargetText> Read(string file)
    {
        var targets = new Dictionary<string, TargetText>(StringComparer.OrdinalIgnoreCase);
        foreach (var target in BuildFile.Load(file)?.Targets ?? [])
        {
            var attribute = (string name) => target.Attribute(name)?.Value ?? "";
            var mayLook = !KnownSteps.LooksHarmlessly(attribute("Name"));
            targets[attribute("Name")] = new TargetText(
                Incremental: attribute("Inputs") != "" && attribute("Outputs") != "",
                LooksAround: mayLook && BuildFile.Expressions(target).Any(LooksAround),
                ConditionLooksAround: mayLook && LooksAround(new Expression("Condition", attribute("Condition"))));
        }
        return targets;
    }

    private static bool LooksAround(Expression expression) =>
        expression.ImpureCall() is not null || expression.SearchesForFiles() || expression.ReadsDate();
}
