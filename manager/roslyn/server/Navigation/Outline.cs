namespace Flightdeck.Roslyn.Navigation;

/// <summary>A declaration of a file, and how many others enclose it.</summary>
internal sealed class OutlineItem(Place name, ISymbol symbol, Place whole, int depth) : Declared(name, symbol)
{
    public int Depth => depth;

    public int FirstLine => whole.Line;

    public int LastLine => whole.EndLine;
}

/// <summary>Lists the declarations of a file in source order.</summary>
internal static class Outline
{
    public static async Task<List<OutlineItem>> Of(Snapshot snapshot, string file, CancellationToken cancel)
    {
        var model = (await (await snapshot.CodeOf(file, cancel)).GetSemanticModelAsync(cancel))!;
        var root = await model.SyntaxTree.GetRootAsync(cancel);
        bool IsWritten(Location at) => snapshot.PageOf(at.SourceTree) is null || snapshot.IsWritten(at);
        return
        [
            .. from node in root.DescendantNodes(node =>
                node is CompilationUnitSyntax or MemberDeclarationSyntax or VariableDeclarationSyntax)
               where node is (MemberDeclarationSyntax and not GlobalStatementSyntax) or VariableDeclaratorSyntax
                   or LocalFunctionStatementSyntax
               let symbol = model.GetDeclaredSymbol(node, cancel)
               where symbol is not null
               let name = symbol.Locations.FirstOrDefault(at =>
                   at.SourceTree == node.SyntaxTree && node.Span.Contains(at.SourceSpan)) ?? node.GetLocation()
               where IsWritten(name)
               let depth = node.Ancestors().Count(outer =>
                   outer is BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax && IsWritten(outer.GetLocation()))
               select new OutlineItem(snapshot.PlaceOf(name), symbol, snapshot.PlaceOf(node), depth),
        ];
    }
}
