using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Razor;
using Microsoft.CodeAnalysis.Rename;

namespace Flightdeck.Roslyn.Editing;

/// <summary>A file that is named after a renamed type. A component takes its name from its files, so those must move.</summary>
internal sealed record Move(string From, string To, bool Required);

/// <summary>What a rename does. Unreached lists the lines, as file:line, that may use the name but cannot be changed.</summary>
internal sealed record Renamed(List<Edit> Edits, List<Move> Moves, List<string> Unreached);

/// <summary>Renames a symbol throughout the solution, unless that would break it.</summary>
internal static class Renaming
{
    // Razor's @bind-Value also sets the parameters ValueChanged and ValueExpression.
    private static readonly string[] BoundSuffixes = ["Changed", "Expression"];

    public static async Task<Renamed> Plan(Snapshot real, Position position, string? name, CancellationToken cancel)
    {
        name = name?.Trim() ?? "";
        if (!SyntaxFacts.IsValidIdentifier(name.StartsWith('@') ? name[1..] : name)
            || SyntaxFacts.GetKeywordKind(name) != SyntaxKind.None)
        {
            throw new RefusalException($"\"{name}\" is not a valid C# name");
        }
        real = real with { Solution = (await real.CodeOf(position.File, cancel)).Project.Solution };
        var snapshot = await Pages.Editable(real, real.Solution.Projects, cancel);
        var symbol = await Target(snapshot, await snapshot.CaretAt(position, cancel), cancel);
        var (before, after) = (snapshot.Solution, snapshot.Solution);
        List<Edit> inMarkup = [];
        foreach (var (each, newName) in await WithCompanions(snapshot, symbol, name, cancel))
        {
            var current = after == before ? each : await Again(before, after, each, cancel);
            after = await Renamer.RenameSymbolAsync(after, current, new SymbolRenameOptions(), newName, cancel);
            inMarkup.AddRange((await Markup.UsesOf(snapshot, each, cancel)).SelectMany(use =>
                Edits.Of(snapshot, use.Page.File, use.Page.Text, [new(use.Span, newName)])));
        }
        var edits = Edits.Together(await Edits.Between(snapshot, before, after, cancel), inMarkup);
        var moves = MovesOf(snapshot, symbol, name);
        // What the generator makes of a moved file is not known until the project is read again.
        var (old, result) = moves.Exists(move => move.Required) ? (snapshot, after) : (real, Edits.Apply(real, edits));
        if (await RenameCheck.FirstBreak(old, result, cancel) is { } reason)
        {
            throw new RefusalException($"renaming {symbol.Name} to {name} would break {reason}");
        }
        return new(edits, moves, RenameCheck.Unreached(real, symbol));
    }

    private static async Task<ISymbol> Target(Snapshot snapshot, Caret caret, CancellationToken cancel)
    {
        var found = await Definitions.SymbolAt(caret, cancel)
            ?? throw new RefusalException("there is nothing to rename at the cursor");
        var symbol = found is IAliasSymbol
            ? found
            : Names.Definition(found is IMethodSymbol { MethodKind: MethodKind.Constructor } ? found.ContainingType : found);
        if (snapshot.DeclarationOf(symbol) is null && symbol is not IAliasSymbol)
        {
            throw new RefusalException($"{symbol.Name} is not declared in this solution, so it cannot be renamed");
        }
        foreach (var tree in symbol.Locations.Select(location => location.SourceTree).Where(snapshot.IsWritten))
        {
            Edits.RequireEditable(snapshot, snapshot.PageOf(tree)?.File ?? tree!.FilePath);
        }
        return symbol;
    }

    /// <summary>A symbol with its new name, and the parameters that Razor finds by that name.</summary>
    private static async Task<List<(ISymbol, string)>> WithCompanions(
        Snapshot snapshot, ISymbol symbol, string name, CancellationToken cancel)
    {
        var siblings = Markup.IsParameter(symbol) ? Markup.ParametersOf(symbol.ContainingType).ToList() : [];
        if (symbol.Name == "ChildContent" && siblings.Count > 0)
        {
            throw new RefusalException("Razor gives a component's content to the parameter ChildContent, which must keep that name");
        }
        foreach (var bound in siblings.Where(other => BoundSuffixes.Any(suffix => other.Name + suffix == symbol.Name)))
        {
            if ((await Markup.UsesOf(snapshot, bound, cancel)).Exists(use => use.Page.Text[use.Span.Start - 1] == '-'))
            {
                throw new RefusalException($"@bind-{bound.Name} finds {symbol.Name} by its name: rename {bound.Name}, which renames both");
            }
        }
        return
        [
            (symbol, name),
            .. from suffix in BoundSuffixes
               from other in siblings
               where other.Name == symbol.Name + suffix && snapshot.DeclarationOf(other) is not null
               select ((ISymbol)other, name + suffix),
        ];
    }

    private static async Task<ISymbol> Again(Solution before, Solution after, ISymbol symbol, CancellationToken cancel)
    {
        var project = after.GetProject(before.GetProject(symbol.ContainingAssembly, cancel)!.Id)!;
        var id = symbol.OriginalDefinition.GetDocumentationCommentId()!;
        return DocumentationCommentId.GetFirstSymbolForDeclarationId(id, (await project.GetCompilationAsync(cancel))!)!;
    }

    private static List<Move> MovesOf(Snapshot snapshot, ISymbol symbol, string name)
    {
        List<Move> moves = [];
        var declarations = symbol is INamedTypeSymbol { ContainingType: null } ? symbol.Locations.Where(snapshot.Declares) : [];
        foreach (var tree in declarations.Select(at => at.SourceTree!).OrderBy(tree => snapshot.PageOf(tree) is null))
        {
            var page = snapshot.PageOf(tree);
            var file = page?.File ?? tree.FilePath;
            var (folder, own) = (Path.GetDirectoryName(file)!, Path.GetFileName(file));
            if (page is not null && (own != symbol.Name + ".razor" || !char.IsUpper(name[0])))
            {
                throw new RefusalException(own == symbol.Name + ".razor"
                    ? "the name of a component must start with a capital letter"
                    : $"{symbol.Name} is named after {own}: rename that file");
            }
            string[] files = page is null ? [file] : [file, .. Directory.GetFiles(folder, own + ".*")];
            foreach (var each in files.Where(each => Path.GetFileName(each).StartsWith(symbol.Name + ".", StringComparison.Ordinal)))
            {
                var target = Path.Join(folder, name + Path.GetFileName(each)[symbol.Name.Length..]);
                if (File.Exists(target) && page is not null)
                {
                    throw new RefusalException($"{snapshot.Display(target)} exists already");
                }
                moves.AddRange(File.Exists(target) ? [] : [new(snapshot.Display(each), snapshot.Display(target), page is not null)]);
            }
        }
        return [.. moves.DistinctBy(move => move.From)];
    }
}
