// Opens a solution with MSBuildWorkspace, and prints the calls of the method at a line: the least that a flow map needs.
// Arguments: the SDK's folder, the solution, a file and a line.
using System.Runtime.Loader;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.MSBuild;

AssemblyLoadContext.Default.Resolving += (context, name) =>
    new[] { Path.Combine(args[0], "Roslyn", "bincore"), Path.Combine(args[0], "DotnetTools", "dotnet-format"), args[0] }
        .Select(folder => Path.Combine(folder, name.Name + ".dll"))
        .Where(File.Exists).Select(context.LoadFromAssemblyPath).FirstOrDefault();
Console.WriteLine(await Calls(args[1], args[2], int.Parse(args[3])));

static async Task<string> Calls(string solutionFile, string file, int line)
{
    using var workspace = MSBuildWorkspace.Create();
    var solution = await workspace.OpenSolutionAsync(solutionFile);
    var document = solution.GetDocument(solution.GetDocumentIdsWithFilePath(file)[0])!;
    var model = (await document.GetSemanticModelAsync())!;
    var start = (await document.GetTextAsync()).Lines[line - 1].Start;
    var method =
        (await model.SyntaxTree.GetRootAsync()).FindToken(start).Parent!.FirstAncestorOrSelf<MethodDeclarationSyntax>()!;
    var calls = method.DescendantNodes()
        .OfType<InvocationExpressionSyntax>()
        .Select(call => model.GetSymbolInfo(call).Symbol?.Name);
    return $"{method.Identifier}: {string.Join(' ', calls)}";
}
