using Flightdeck.Roslyn.Razor;

namespace Flightdeck.Roslyn.Changes;

/// <summary>One version of a changed file, with what it declares.</summary>
internal sealed class SourceFile
{
    private readonly Dictionary<int, Member> byPosition = [];

    private SourceFile(Snapshot snapshot, string path, Document document, SemanticModel model)
    {
        (Snapshot, Path, Document, Model) = (snapshot, path, document, model);
        Page = snapshot.PageOf(model.SyntaxTree);
        Conditions = new(Root);
        Collect(model, Root, null);
    }

    public Snapshot Snapshot { get; }

    public string Path { get; }

    public Document Document { get; }

    public SemanticModel Model { get; }

    public Page? Page { get; }

    public Conditions Conditions { get; }

    public SyntaxNode Root => Model.SyntaxTree.GetRoot();

    public List<Member> Members { get; } = [];

    /// <summary>Reads a file in both versions. A version that lacks the file is null.</summary>
    public static async Task<(SourceFile? Before, SourceFile? After)> Read(Versions versions, string path, CancellationToken cancel)
    {
        var (before, after) = (await Read(versions.Before, path, cancel), await Read(versions.After, path, cancel));
        var defined = (after ?? before)?.Model.SyntaxTree.Options.PreprocessorSymbolNames ?? [];
        foreach (var symbols in Conditions.Variants(before?.Conditions, after?.Conditions, defined))
        {
            before?.CollectUnder(symbols, cancel);
            after?.CollectUnder(symbols, cancel);
        }
        return (before, after);
    }

    /// <summary>The member whose name starts at an offset.</summary>
    public Member? At(int position) => byPosition.GetValueOrDefault(position);

    private static async Task<SourceFile?> Read(Snapshot snapshot, string path, CancellationToken cancel)
    {
        if (snapshot.Solution.GetDocumentIdsWithFilePath(path).IsEmpty)
        {
            return null;
        }
        var document = Paths.IsCSharp(path)
            ? snapshot.DocumentOf(path)
            : (await Pages.In(snapshot.RazorFileOf(path).Project, cancel)).Find(page => Paths.Comparer.Equals(Pages.FileOf(page), path));
        return document is null ? null : new(snapshot, path, document, await Binding.Quick(document, cancel));
    }

    /// <summary>Adds the members that the file has only under other symbols, as for another target framework.</summary>
    private void CollectUnder(HashSet<string> symbols, CancellationToken cancel)
    {
        var own = Model.SyntaxTree;
        var options = ((CSharpParseOptions)own.Options).WithPreprocessorSymbols(symbols);
        var tree = CSharpSyntaxTree.ParseText(own.GetText(cancel), options, own.FilePath, cancel);
        Collect(Model.Compilation.ReplaceSyntaxTree(own, tree).GetSemanticModel(tree), tree.GetRoot(cancel), null);
    }

    private void Collect(SemanticModel model, SyntaxNode holder, Member? parent)
    {
        Member? previous = null;
        var hasStatements = holder is CompilationUnitSyntax unit && unit.Members.Any(member => member is GlobalStatementSyntax);
        foreach (var node in holder.ChildNodes().SelectMany(DeclarationsIn).Concat(hasStatements ? [holder] : []))
        {
            if (node is BaseNamespaceDeclarationSyntax)
            {
                Collect(model, node, null);
            }
            else if (model.GetDeclaredSymbol(node) is { } symbol && Add(new(this, model, node, symbol, parent) { Previous = previous }) is { } member)
            {
                previous = member;
                if (node is BaseTypeDeclarationSyntax)
                {
                    Collect(model, node, member);
                }
            }
        }
    }

    private Member? Add(Member member)
    {
        var name = member.Anatomy.Name.Span;
        if (Page is not null && !member.IsPageClass && Page.ToSource(name) is null)
        {
            return null;
        }
        if (byPosition.TryAdd(name.Start, member))
        {
            Members.Add(member);
        }
        return byPosition[name.Start];
    }

    private static IEnumerable<SyntaxNode> DeclarationsIn(SyntaxNode node) => node switch
    {
        BaseFieldDeclarationSyntax field => field.Declaration.Variables,
        MemberDeclarationSyntax and not (GlobalStatementSyntax or IncompleteMemberSyntax) => [node],
        _ => [],
    };
}
