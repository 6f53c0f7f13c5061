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
        var document = snapshot.DocumentOf(lines.File);
        var text = await document.GetTextAsync(cancel);
        var range = Lines.Span(text, lines with { Column = 1, EndColumn = int.MaxValue });
        List<Token> tokens = [];
        foreach (var classified in await Classifier.GetClassifiedSpansAsync(document, range, cancel))
        {
            if (KindOf(classified.ClassificationType) is { } kind && classified.TextSpan.Overlap(range) is { } span)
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
