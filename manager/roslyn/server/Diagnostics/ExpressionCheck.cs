using Microsoft.CodeAnalysis.CSharp;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>Condition must be true or false, and may be empty.</summary>
internal sealed record ExpressionsRequest(string File, int Line, int Column, string Condition, string[] Values)
    : Position(File, Line, Column);

/// <summary>
/// Finds what is surely wrong with expressions that the debugger is to evaluate at a line. The debugger also reads private
/// members, unassigned variables and its own $names, so the compiler's other errors do not count.
/// </summary>
internal sealed record ExpressionCheck(string Problem)
{
    public static async Task<ExpressionCheck> Of(Snapshot snapshot, ExpressionsRequest request, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(request, cancel);
        var model = await caret.Model(cancel);
        // Markup has no place in the code to bind at, and neither has a line outside every body.
        int? position = caret.Page is null ? PositionIn(caret.Root.FindToken(caret.Offset)) : null;
        var problems = (request.Values ?? []).Select(text => ProblemOf(text, isCondition: false, model, position))
            .Prepend(ProblemOf(request.Condition, isCondition: true, model, position));
        return new(problems.FirstOrDefault(problem => problem is not null) ?? "");
    }

    private static int? PositionIn(SyntaxToken first) =>
        first.Parent!.AncestorsAndSelf().Any(node => node is StatementSyntax or ArrowExpressionClauseSyntax) ? first.SpanStart : null;

    private static string? ProblemOf(string text, bool isCondition, SemanticModel model, int? position)
    {
        if (string.IsNullOrWhiteSpace(text) || text.Contains('$') || (!isCondition && HasFormat(text)))
        {
            return null;
        }
        var expression = SyntaxFactory.ParseExpression(text);
        if (expression.GetDiagnostics().FirstOrDefault(found => found.Severity == DiagnosticSeverity.Error) is { } error)
        {
            return $"{text}: {error.GetMessage()}";
        }
        var statement = SyntaxFactory.ExpressionStatement(expression);
        if (position is not { } at || !model.TryGetSpeculativeSemanticModel(at, statement, out var bound))
        {
            return null;
        }
        foreach (var name in statement.DescendantNodes().OfType<SimpleNameSyntax>())
        {
            if (IsUnknown(name, bound))
            {
                return $"{text}: there is no {name.Identifier.Text} here";
            }
        }
        var type = bound.GetTypeInfo(statement.Expression).Type;
        return isCondition && type is { SpecialType: not (SpecialType.None or SpecialType.System_Boolean or SpecialType.System_Object) }
            ? $"{text} is of type {type.ToDisplayString()}, and not true or false"
            : null;
    }

    // A watch may end in a format, as in "count,h".
    private static bool HasFormat(string text) =>
        text.LastIndexOf(',') is > 0 and var comma && text[(comma + 1)..].Trim().All(char.IsAsciiLetterOrDigit);

    private static bool IsUnknown(SimpleNameSyntax name, SemanticModel model)
    {
        var info = model.GetSymbolInfo(name);
        if (info.Symbol is not null || info.CandidateReason != CandidateReason.None || name.Identifier.Text is "nameof" or "var" or "_"
            || name.Parent is NameColonSyntax or NameEqualsSyntax || name.Ancestors().Any(node => node is LambdaExpressionSyntax))
        {
            return false;
        }
        if (name.Parent is not MemberAccessExpressionSyntax access || access.Name != name)
        {
            return name.Parent is not (MemberBindingExpressionSyntax or QualifiedNameSyntax);
        }
        // A call may be of an extension method that the file does not import.
        return access.Parent is not InvocationExpressionSyntax
            && model.GetTypeInfo(access.Expression).Type is { TypeKind: not (TypeKind.Error or TypeKind.Dynamic) };
    }
}
