using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>Gives a file that belongs to no project a project of its own, with the installed framework.</summary>
internal sealed class StrayFiles(Lazy<Workspace> workspace, ReferencePacks packs)
{
    private Document? last;

    public static bool IsStray(Document document) => document.Project.FilePath is null;

    public Document Document(string file, SourceText text)
    {
        if (last is { } known && known.FilePath == file && DocumentEdits.TextOf(known).ContentEquals(text))
        {
            return known;
        }
        var project = workspace.Value.CurrentSolution.AddProject("Stray", "Stray", LanguageNames.CSharp)
            .WithCompilationOptions(new CSharpCompilationOptions(OutputKind.ConsoleApplication, allowUnsafe: true))
            .WithParseOptions(CSharpParseOptions.Default.WithFeatures([new("FileBasedProgram", "true")]))
            .WithMetadataReferences(packs.Assemblies(ReferencePacks.Core).Select(assembly => packs.Load(assembly)))
            .AddDocument("Usings.g.cs", string.Concat(Guess.Usings.Select(name => $"global using {name};"))).Project;
        return last = project.AddDocument(Path.GetFileName(file), text, filePath: file);
    }
}
