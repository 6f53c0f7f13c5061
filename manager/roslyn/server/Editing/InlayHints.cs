namespace Flightdeck.Roslyn.Editing;

/// <summary>Words that the editor shows before a position, although they are not in the file.</summary>
internal sealed record Inlay(int Line, int Column, string Text);

/// <summary>Names the parameter that a literal is given to, and the type that a var stands for.</summary>
internal static class InlayHints
{
    // A longer type, such as an anonymous one, pushes the code out of sight.
    private const int LongestType = 32;

    public static async Task<List<Inlay>> In(Snapshot snapshot, Place lines, CancellationToken cancel)
    {
        var document = await snapshot.CodeOf(lines.File, cancel);
        var model = await Binding.Quick(document, cancel);
        var page = snapshot.PageOf(model.SyntaxTree);
        var text = await document.GetTextAsync(cancel);
        var range = page is null ? Lines.Span(text, lines with { Column = 1, EndColumn = int.MaxValue }) : new(0, text.Length);
        return
        [
            .. from node in (await model.SyntaxTree.GetRootAsync(cancel)).DescendantNodes(range)
               where node is ArgumentSyntax or IdentifierNameSyntax { IsVar: true }
                   && (page is null || page.ToSource(node is ArgumentSyntax ? node.Parent!.Span : node.Span) is not null)
               let hint = node is ArgumentSyntax argument ? OfArgument(argument, model, cancel) : OfVar(node, model, cancel)
               where hint is not null
               let at = snapshot.PlaceOf(model.SyntaxTree, new(hint.Value.Offset, 0))
               where at.Line >= lines.Line && at.Line <= lines.EndLine
               orderby at.Line, at.Column
               select new Inlay(at.Line, at.Column, hint.Value.Text),
        ];
    }

    private static (int Offset, string Text)? OfArgument(ArgumentSyntax argument, SemanticModel model, CancellationToken cancel)
    {
        var value = argument.Expression is PrefixUnaryExpressionSyntax signed ? signed.Operand : argument.Expression;
        // A call's only argument needs no name, unless it is one that says nothing, such as true or null.
        if (argument is not { NameColon: null, Parent: ArgumentListSyntax { Parent: { } call } list } || value is not LiteralExpressionSyntax literal
            || (list.Arguments.Count == 1 && !SyntaxFacts.IsKeywordKind(literal.Token.Kind())))
        {
            return null;
        }
        var method = model.GetSymbolInfo(call, cancel).Symbol as IMethodSymbol;
        return method?.Parameters.ElementAtOrDefault(list.Arguments.IndexOf(argument)) is { IsParams: false, Name: [_, .., var last] name }
            && !char.IsDigit(last)
            ? (argument.SpanStart, name + ":")
            : null;
    }

    private static (int Offset, string Text)? OfVar(SyntaxNode name, SemanticModel model, CancellationToken cancel)
    {
        var isEvident = name.Parent is VariableDeclarationSyntax
        {
            Variables: [{ Initializer.Value: ObjectCreationExpressionSyntax or LiteralExpressionSyntax or CastExpressionSyntax }],
        };
        return !isEvident && model.GetTypeInfo(name, cancel).Type is { TypeKind: not TypeKind.Error } type
            ? (name.GetLastToken().GetNextToken().SpanStart, Names.Excerpt(Names.Signature(type.WithNullableAnnotation(NullableAnnotation.None)), LongestType))
            : null;
    }
}
