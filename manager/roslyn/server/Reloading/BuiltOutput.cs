namespace Flightdeck.Roslyn.Reloading;

/// <summary>Tells Roslyn where a project's build has put its assembly and its generated files.</summary>
internal static class BuiltOutput
{
    public static Solution Set(Solution solution, Project project, BuiltModule module)
    {
        var output = project.CompilationOutputInfo.WithAssemblyPath(module.File);
        // Older SDKs have no such method, and their generated files have relative paths in the build too.
        var withFolder = typeof(CompilationOutputInfo).GetMethod("WithGeneratedFilesOutputDirectory");
        return withFolder is not null && GeneratedFolder(project, module) is { } folder
            ? Afresh(solution, project, (CompilationOutputInfo)withFolder.Invoke(output, [folder])!)
            : solution.WithProjectCompilationOutputInfo(project.Id, output);
    }

    /// <summary>A generated file's path goes on from that folder with the name of its generator's assembly.</summary>
    private static string? GeneratedFolder(Project project, BuiltModule module) => (
        from generators in project.AnalyzerReferences
        let name = Path.DirectorySeparatorChar + Path.GetFileNameWithoutExtension(generators.FullPath) + Path.DirectorySeparatorChar
        from file in module.Sources
        let at = file.LastIndexOf(name, StringComparison.Ordinal)
        where at > 0 && Path.IsPathFullyQualified(file) && project.Solution.GetDocumentIdsWithFilePath(file).IsEmpty
        select file[..at]).FirstOrDefault();

    /// <summary>A project keeps the folder that its generators first ran with, so only a new project takes another.</summary>
    private static Solution Afresh(Solution solution, Project project, CompilationOutputInfo output)
    {
        static IEnumerable<DocumentInfo> Infos(IEnumerable<TextDocument> documents) => documents.Select(document =>
            DocumentInfo.Create(document.Id, document.Name, filePath: document.FilePath, loader: TextLoader.From(
                TextAndVersion.Create(Live.DocumentEdits.TextOf(document), VersionStamp.Create(), document.FilePath))));

        var info = ProjectInfo.Create(
                project.Id, VersionStamp.Create(), project.Name, project.AssemblyName, project.Language, project.FilePath,
                compilationOptions: project.CompilationOptions, parseOptions: project.ParseOptions,
                documents: Infos(project.Documents), additionalDocuments: Infos(project.AdditionalDocuments),
                projectReferences: project.AllProjectReferences, metadataReferences: project.MetadataReferences,
                analyzerReferences: project.AnalyzerReferences)
            .WithAnalyzerConfigDocuments(Infos(project.AnalyzerConfigDocuments)).WithCompilationOutputInfo(output);
        return solution.Projects.Where(user => user.ProjectReferences.Any(reference => reference.ProjectId == project.Id))
            .Aggregate(solution.RemoveProject(project.Id).AddProject(info),
                (result, user) => result.WithProjectReferences(user.Id, user.AllProjectReferences));
    }
}
