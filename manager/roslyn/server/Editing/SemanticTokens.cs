using Flightdeck.Roslyn.Razor;
using Microsoft.CodeAnalysis.Classification;
using static Microsoft.CodeAnalysis.Classification.ClassificationTypeNames;

namespace Flightdeck.Roslyn.Editing;

/// <summary>A name on one line, with what it means.</summary>
internal sealed record Token(int Line, int Column, int EndColumn, string Kind);

/// <summary>Classifies what a lexer cannot: names, contextual keywords, and code that an #if leaves out.</summary>
internal static class SemanticTokens
{
    public static async Task<List<Token>> In(Snapshot snapshot, Place lines, CancellationToken cancel)
    {
        var document = await snapshot.CodeOf(lines.File, cancel);
        var page = snapshot.PageOf(await document.GetSyntaxTreeAsync(cancel));
        var text = page?.Text ?? await document.GetTextAsync(cancel);
        var range = Lines.Span(text, lines with { Column = 1, EndColumn = int.MaxValue });
        var all = page is null
            ? (await Classifier.GetClassifiedSpansAsync(document, range, cancel)).Select(each => (each.TextSpan, KindOf(each.ClassificationType)))
            : await InPage(document, page, range, cancel);
        List<Token> tokens = [];
        foreach (var (whole, kind) in all)
        {
            if (kind is not null && whole.Overlap(range) is { } span)
            {
                var at = Lines.PlaceOf("", text, span);
                tokens.AddRange(Enumerable.Range(at.Line, at.EndLine - at.Line + 1).Select(line =>
                    new Token(line, line == at.Line ? at.Column : 1,
                        line == at.EndLine ? at.EndColumn : Lines.Of(text)[line - 1].Span.Length + 1, kind)));
            }
        }
        return [.. tokens.Where(token => token.EndColumn > token.Column)
            .DistinctBy(token => (token.Line, token.Column))
            .OrderBy(token => (token.Line, token.Column))];
    }

    /// <summary>The editor's lexer knows only the markup of a Razor file, so every token of its C# gets a kind.</summary>
    private static async Task<IEnumerable<(TextSpan, string?)>> InPage(Document document, Page page, TextSpan range, CancellationToken cancel)
    {
        var uses = new Markup(page, await Binding.Quick(document, cancel)).Uses();
        List<(TextSpan, string?)> all = [.. uses.Select(use => (use.Span, (string?)Names.Kind(use.Symbol)))];
        foreach (var piece in page.Pieces.Where(piece => piece.Source.OverlapsWith(range)))
        {
            all.AddRange(
                from each in await Classifier.GetClassifiedSpansAsync(document, piece.InGenerated, cancel)
                where !AdditiveTypeNames.Contains(each.ClassificationType) && each.TextSpan.OverlapsWith(piece.InGenerated)
                select (page.ToSource(each.TextSpan.Overlap(piece.InGenerated)!.Value)!.Value, (string?)LexicalKindOf(each.ClassificationType)));
        }
        return all;
    }

    private static string LexicalKindOf(string classification) => KindOf(classification)
        ?? (classification == NumericLiteral ? "number"
            : classification.Contains("comment") ? "comment"
            : classification.Contains("string") ? "string"
            : "plain");

    private static string? KindOf(string classification) => classification switch
    {
        ClassName => "class",
        RecordClassName or RecordStructName => "record",
        StructName => "struct",
        InterfaceName => "interface",
        EnumName => "enum",
        DelegateName => "delegate",
        TypeParameterName => "type_parameter",
        NamespaceName => "namespace",
        MethodName or ExtensionMethodName => "method",
        PropertyName => "property",
        FieldName => "field",
        ConstantName or EnumMemberName => "constant",
        EventName => "event",
        LocalName => "local",
        ParameterName => "parameter",
        Keyword => "keyword",
        ControlKeyword => "control",
        ExcludedCode => "inactive",
        _ => null,
    };
}
