using System.Text.RegularExpressions;

namespace Flightdeck.BuildHost;

/// <summary>
/// What is known about particular tasks and targets. A missing entry can cause a needless build, but never a stale one.
/// </summary>
internal static class KnownSteps
{
    /// <summary>The SDK's steps that only sort, list or copy files, or read no more of an assembly than its AssemblyShape.</summary>
    private static readonly HashSet<string> IgnoreContent =
    [
        "AssignTargetPath", "ConvertToAbsolutePath", "Copy", "Delete", "FindAppConfigFile", "FindInList", "FindUnderPath", "Hash",
        "RemoveDuplicates", "WriteLinesToFile", "Message", "ResolveAssemblyReference", "ResolvePackageFileConflicts",
        "GenerateDepsFile", "CheckForDuplicateItems", "DefineStaticWebAssets", "DiscoverDefaultScopedCssItems",
        "CheckForUnsupportedWinMDReferences", "FindAssembliesWithReferencesTo",
    ];

    /// <summary>Tasks that touch only the files that they are given, and give the same result each time.</summary>
    private static readonly HashSet<string> Transparent = new(StringComparer.OrdinalIgnoreCase)
    {
        "AssignTargetPath", "CallTarget", "CombinePath", "ConvertToAbsolutePath", "CreateProperty", "Error", "FindInList",
        "FindUnderPath", "GetFileHash", "Hash", "MakeDir", "Message", "ReadLinesFromFile", "RemoveDuplicates", "Warning",
        "WriteCodeFragment", "DefineStaticWebAssets", "DefineStaticWebAssetEndpoints",
        // This task reads git's head and tags, which are inputs of every project anyway.
        "MinVerTask",
    };

    /// <summary>
    /// Targets of test packages that look only for their package's own files, or for testconfig.json. That file lies in
    /// the project's folder, where its coming and going is noticed anyway.
    /// </summary>
    private static readonly HashSet<string> LookHarmlessly = new(StringComparer.OrdinalIgnoreCase)
    {
        "GetMSTestV2CultureHierarchy", "_GenerateTestingPlatformConfigurationFileCore",
        "_RemoveStaleTestingPlatformConfigurationFileFromOutput",
    };

    public static bool LooksHarmlessly(string target) => LookHarmlessly.Contains(target);

    public static bool IsBuiltIn(string task) =>
        task is "Exec" or "Copy" or "Move" or "Delete" or "Touch" or "RemoveDir" or "CreateItem" or "WriteLinesToFile" or "MSBuild";

    public static bool IgnoresContent(string step) => IgnoreContent.Contains(step);

    public static bool UsesOnlyItsParameters(TaskCall task, bool inSdk) => task.Name.ToUpperInvariant() switch
    {
        "EXEC" => task.Input("WorkingDirectory") is [] && task.Input("Command") is [var command] && AsksGitForHeadOrTags(command),
        _ when inSdk => true,
        "COPY" => task.Input("SourceFolders") is [],
        // The coverage packages, one of which Microsoft.NET.Test.Sdk brings, ask each referenced project for its source root.
        "MSBUILD" => task.Input("Targets") is ["InitializeSourceRootMappedPaths"],
        "DELETE" => task.Input("Files") is [var file] && file.EndsWith(".testconfig.json", StringComparison.Ordinal),
        "WRITELINESTOFILE" => task.Input("Overwrite") is [var overwrite] && overwrite.Equals("true", StringComparison.OrdinalIgnoreCase),
        _ => Transparent.Contains(task.Name),
    };

    private static bool AsksGitForHeadOrTags(string command) => Regex.IsMatch(
        command.Trim(),
        @"^git (describe|tag|rev-parse|rev-list)( (HEAD|--(tags|always|long|count|list|merged|exact-match|first-parent|abbrev-ref)" +
        @"|--(short|abbrev|sort|match|max-count)(=[\w:.-]+)?))*$");
}
