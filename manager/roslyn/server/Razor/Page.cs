using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Razor;

/// <summary>A stretch of C# that stands both in a Razor file and, at another offset, in the code generated from it.</summary>
internal readonly record struct Piece(TextSpan Source, int Generated)
{
    public TextSpan InGenerated => new(Generated, Source.Length);
}

/// <summary>
/// A Razor file, with the C# that the SDK's generator made of it. The SDK has no language service for Razor, so a
/// question about the file is asked of that C#, and the answer is mapped back along its #line directives.
/// </summary>
internal sealed class Page
{
    private static readonly ConditionalWeakTable<SyntaxTree, Page> Known = [];
    private static readonly Regex Checksum = new("^\uFEFF?#pragma checksum \"(.+?)\" \"");

    private static readonly Regex Directive =
        new(@"^[ \t]*@(?:inject|inherits|implements|model|layout|attribute)[ \t]+(.*[^;\s])", RegexOptions.Multiline);

    private readonly List<Piece> pieces = [];

    private Page(SyntaxTree tree, string file, SourceText text)
    {
        (Tree, File, Text) = (tree, file, text);
        var (source, generated) = (text.ToString(), tree.GetText().ToString());
        foreach (var mapping in tree.GetLineMappings())
        {
            if (!mapping.IsHidden && mapping.MappedSpan.HasMappedPath && Paths.Comparer.Equals(mapping.MappedSpan.Path, file))
            {
                AddMapped(mapping, source, generated);
            }
        }
        foreach (var argument in Directive.Matches(source).Select(match => match.Groups[1]))
        {
            AddUnmapped(argument, generated);
        }
    }

    public SyntaxTree Tree { get; }

    public string File { get; }

    public SourceText Text { get; }

    public IReadOnlyList<Piece> Pieces => pieces;

    public bool IsComponent => File.EndsWith(".razor", StringComparison.OrdinalIgnoreCase);

    /// <summary>The class that the file declares.</summary>
    public ClassDeclarationSyntax? Class =>
        Tree.GetRoot().DescendantNodes().OfType<ClassDeclarationSyntax>().FirstOrDefault();

    public static bool IsGenerated(string? path) =>
        path is not null && (path.EndsWith("razor.g.cs", StringComparison.Ordinal)
            || path.EndsWith("cshtml.g.cs", StringComparison.Ordinal));

    /// <summary>The Razor file that a text was generated from. Its name for the text differs between SDKs.</summary>
    public static string FileOf(SourceText generated) => Checksum.Match(generated.Lines[0].ToString()).Groups[1].Value;

    /// <summary>Gives null for a tree that was not generated from a Razor file.</summary>
    public static Page? Of(Solution solution, SyntaxTree? tree)
    {
        if (!IsGenerated(tree?.FilePath))
        {
            return null;
        }
        if (Known.TryGetValue(tree!, out var page))
        {
            return page;
        }
        var id = solution.GetDocumentIdsWithFilePath(FileOf(tree!.GetText())).FirstOrDefault();
        return solution.GetAdditionalDocument(id) is { } source
            ? Known.GetValue(tree, _ => new(tree, source.FilePath!, DocumentEdits.TextOf(source)))
            : null;
    }

    /// <summary>Gives null for an offset in markup.</summary>
    public int? ToGenerated(int offset) => pieces.Where(piece => piece.Source.IntersectsWith(offset))
        .OrderBy(piece => piece.Source.End == offset)
        .Select(piece => (int?)piece.Generated + offset - piece.Source.Start)
        .FirstOrDefault();

    /// <summary>Gives null unless all of the span was written in one place.</summary>
    public TextSpan? ToSource(TextSpan span) => pieces.Where(piece => piece.InGenerated.Contains(span))
        .Select(piece => (TextSpan?)new TextSpan(piece.Source.Start + span.Start - piece.Generated, span.Length))
        .FirstOrDefault();

    /// <summary>The part of the file that covers whatever was written of a span, or null if all of it is the generator's.</summary>
    public TextSpan? Around(TextSpan span)
    {
        var parts = pieces.Select(piece => piece.InGenerated.Overlap(span)).OfType<TextSpan>()
            .Select(part => ToSource(part)!.Value)
            .ToList();
        return parts.Count == 0
            ? ToSource(span)
            : TextSpan.FromBounds(parts.Min(part => part.Start), parts.Max(part => part.End));
    }

    private void AddMapped(LineMapping mapping, string source, string generated)
    {
        var region = Tree.GetText().Lines.GetTextSpan(mapping.Span);
        // The generator writes the column after the code, where the directive wants that of its last character.
        var end = mapping.MappedSpan.EndLinePosition;
        var (from, to) = (OffsetOf(mapping.MappedSpan.StartLinePosition), OffsetOf(new(end.Line, Math.Max(0, end.Character - 1))));
        var directive = Tree.GetText().Lines[mapping.Span.Start.Line - 1].ToString();
        if (directive.Contains("#line (", StringComparison.Ordinal))
        {
            // SDKs disagree by one about the offset in the first line, so the text is looked for from just before it.
            var start = Math.Min(region.End, region.Start + Math.Max(0, (mapping.CharacterOffset ?? 0) - 1));
            var at = generated.IndexOf(source[from..Math.Max(from, to)], start, region.End - start, StringComparison.Ordinal);
            pieces.AddRange(at < 0 ? [] : [new(TextSpan.FromBounds(from, Math.Max(from, to)), at)]);
            return;
        }
        // The older directive names only a line. The code is then indented to its column, unless it is a using directive.
        var code = generated[region.Start..region.End];
        code = Regex.Replace(code, @"\s*(#line|#nullable)[\s\S]*", "");
        var written = code.Trim();
        var first = region.Start + code.IndexOf(written, StringComparison.Ordinal);
        var column = Math.Min(source.Length, from + code.TakeWhile(letter => letter == ' ').Count());
        foreach (var candidate in new[] { written, written.TrimEnd(';') }.Where(candidate => candidate != ""))
        {
            var at = source.IndexOf(candidate, column, StringComparison.Ordinal);
            if (at >= 0 && (at == column || string.IsNullOrWhiteSpace(source[column..at].Trim('@', '{'))
                || Text.Lines.IndexOf(at) == mapping.MappedSpan.StartLinePosition.Line))
            {
                pieces.Add(new(new(at, candidate.Length), first));
                return;
            }
        }
    }

    /// <summary>Finds the argument of a directive that the generator copies without saying from where.</summary>
    private void AddUnmapped(Group argument, string generated)
    {
        var span = new TextSpan(argument.Index, argument.Length);
        if (pieces.Exists(piece => piece.Source.OverlapsWith(span)))
        {
            return;
        }
        var copy = Regex.Matches(generated, $@"(?<![\w.:]){Regex.Escape(argument.Value)}(?![\w.])").FirstOrDefault(match =>
            Tree.GetRoot().FindToken(match.Index).SpanStart == match.Index && Around(new(match.Index, match.Length)) is null);
        pieces.AddRange(copy is null ? [] : [new(span, copy.Index)]);
    }

    private int OffsetOf(LinePosition position) => position.Line >= Text.Lines.Count
        ? Text.Length
        : Math.Min(Text.Length, Text.Lines[position.Line].Start + position.Character);
}
