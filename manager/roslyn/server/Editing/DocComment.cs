namespace Flightdeck.Roslyn.Editing;

/// <summary>Says which tags the documentation comment of a declaration needs.</summary>
internal static class DocComment
{
    /// <summary>
    /// For a caret in a comment, the opening tags that follow the summary, such as param name="x". There are none if no
    /// declaration follows.
    /// </summary>
    public static async Task<List<string>> Tags(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var token = caret.Root.FindToken(caret.Offset);
        var member = token.Parent?.AncestorsAndSelf().OfType<MemberDeclarationSyntax>().FirstOrDefault();
        if (member is null or GlobalStatementSyntax or BaseNamespaceDeclarationSyntax or IncompleteMemberSyntax
            || member.GetFirstToken() != token)
        {
            return [];
        }
        var types = member.ChildNodes().OfType<TypeParameterListSyntax>().SelectMany(list => list.Parameters);
        var parameters = member.ChildNodes().OfType<BaseParameterListSyntax>().SelectMany(list => list.Parameters);
        var result = (member as MethodDeclarationSyntax)?.ReturnType ?? (member as DelegateDeclarationSyntax)?.ReturnType
            ?? (member as OperatorDeclarationSyntax)?.ReturnType ?? (member as IndexerDeclarationSyntax)?.Type;
        return
        [
            .. types.Select(type => $"typeparam name=\"{type.Identifier.ValueText}\""),
            .. parameters.Select(parameter => $"param name=\"{parameter.Identifier.ValueText}\""),
            .. result is null || result.ToString() == "void" ? Array.Empty<string>() : ["returns"],
        ];
    }
}
