namespace Flightdeck.Roslyn.Changes;

/// <summary>Compares what a file holds outside its members, so that no edit goes unlisted.</summary>
internal static class Remainder
{
    /// <summary>Gives null if only the members differ. A file that has no changed member always has an answer.</summary>
    public static ChangedFile? Of(string file, SourceFile? before, SourceFile? after, bool hasChangedMembers)
    {
        bool Differs(Func<SourceFile, IEnumerable<string>> read) =>
            !(before is null ? [] : read(before)).SequenceEqual(after is null ? [] : read(after));
        var isEdited = before is not null && after is not null;
        (string Note, bool Cosmetic, bool Found)[] parts = Paths.IsRazor(file) ? [("markup", false, Differs(Markup))] :
        [
            (SyntaxError(after) ?? "", false, SyntaxError(after) is not null && SyntaxError(before) is null),
            ("global usings", false, Differs(source => Usings(source, global: true))),
            ("assembly attributes", false, Differs(source => Words(((CompilationUnitSyntax)source.Root).AttributeLists))),
            ("#define", false, Differs(source => Directives(source, each => each is DefineDirectiveTriviaSyntax or UndefDirectiveTriviaSyntax))),
            ("#: directives", false, Differs(source => Directives(source, each => each.ToString().StartsWith("#:", StringComparison.Ordinal)))),
            ("inactive code", false, isEdited && (HasLooseCode(before!, after!) || HasLooseCode(after!, before!))),
            ("usings", true, isEdited && Differs(source => Usings(source, global: false))),
            ("directives", true, isEdited && Differs(source => Directives(source, each => !Conditions.IsConditional(each)))),
            ("comments", true, isEdited && Differs(Comments)),
        ];
        var found = parts.Where(part => part.Found).ToList();
        if (found.Count == 0 && !hasChangedMembers)
        {
            var note = !isEdited ? "" : Differs(source => Directives(source, Conditions.IsConditional)) ? "an #if around no member" : "layout";
            return new(file, isEdited, note);
        }
        return found.Count == 0 ? null : new(file, found.TrueForAll(part => part.Cosmetic), string.Join(", ", found.Select(part => part.Note)));
    }

    private static string? SyntaxError(SourceFile? source) =>
        source?.Root.GetDiagnostics().FirstOrDefault(each => each.Severity == DiagnosticSeverity.Error) is { } error
            ? $"a syntax error in line {source.Snapshot.PlaceOf(error.Location).Line}, so its members may be listed wrongly"
            : null;

    private static IEnumerable<SyntaxNode> Outline(SourceFile source) =>
        source.Root.DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax);

    private static IEnumerable<string> Words(IEnumerable<SyntaxNode> nodes) =>
        nodes.Select(node => string.Join(' ', node.DescendantTokens().Select(token => token.Text)));

    private static IEnumerable<string> Usings(SourceFile source, bool global) => Words(Outline(source).Where(node =>
        node is UsingDirectiveSyntax directive ? directive.GlobalKeyword != default == global : node is ExternAliasDirectiveSyntax && !global));

    private static IEnumerable<string> Directives(SourceFile source, Func<DirectiveTriviaSyntax, bool> wanted)
    {
        for (var each = source.Root.GetFirstDirective(); each is not null; each = each.GetNextDirective())
        {
            if (wanted(each) && !IsInMember(source, each.Span))
            {
                yield return each.ToString().Trim();
            }
        }
    }

    private static IEnumerable<string> Comments(SourceFile source) =>
        from trivia in source.Root.DescendantTrivia(node => !Anatomy.IsBody(node))
        where Anatomy.IsComment(trivia) && !IsInMember(source, trivia.Span)
        select trivia.ToString().ReplaceLineEndings("\n");

    /// <summary>Whether a version has inactive code of its own that holds no member, such as a using or what #if false hides.</summary>
    private static bool HasLooseCode(SourceFile source, SourceFile other) => source.Conditions.InactiveBeyond(other.Conditions)
        .Any(inactive => Wording.Skipped(inactive).Any() && !IsInMember(source, inactive.Span));

    private static bool IsInMember(SourceFile source, TextSpan span) =>
        source.Members.Exists(member => member.Anatomy.Extent.OverlapsWith(span) || member.Anatomy.Spans.Exists(span.OverlapsWith));

    private static IEnumerable<string> Markup(SourceFile source)
    {
        var text = source.Page!.Text.ToString().ToCharArray();
        foreach (var member in source.Members.Where(member => !member.IsPageClass))
        {
            var span = source.Page.Around(member.Anatomy.Extent) ?? default;
            Array.Fill(text, ' ', span.Start, span.Length);
        }
        return new string(text).Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries);
    }
}
