using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

namespace Kit;

/// <summary>The VSTest adapter. Like the real ones, it needs its own property of a case sent back, and cannot stop a test.</summary>
[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public sealed class Adapter : ITestDiscoverer, ITestExecutor
{
    private const string Address = "executor://kit";

    private static readonly TestProperty CaseId = TestProperty.Register("Kit.Id", "Id", typeof(string), typeof(TestCase));

    public void DiscoverTests(
        IEnumerable<string> sources, IDiscoveryContext discoveryContext, IMessageLogger logger, ITestCaseDiscoverySink discoverySink)
    {
        foreach (var source in sources)
        {
            var filter = FilterOf(discoveryContext);
            CasesIn(source).Select(each => Describe(each, source)).Where(filter).ToList().ForEach(discoverySink.SendTestCase);
        }
    }

    public void RunTests(IEnumerable<string>? sources, IRunContext? runContext, IFrameworkHandle? frameworkHandle)
    {
        foreach (var source in sources!)
        {
            var filter = FilterOf(runContext!);
            Run(CasesIn(source).Where(each => !each.Fact.Explicit && filter(Describe(each, source))), source, frameworkHandle!);
        }
    }

    public void RunTests(IEnumerable<TestCase>? tests, IRunContext? runContext, IFrameworkHandle? frameworkHandle)
    {
        foreach (var ofSource in tests!.GroupBy(test => test.Source))
        {
            var ids = ofSource.Select(test => (string)test.GetPropertyValue(CaseId)!).ToHashSet();
            Run(CasesIn(ofSource.Key).Where(each => ids.Contains(each.Id)), ofSource.Key, frameworkHandle!);
        }
    }

    public void Cancel()
    {
    }

    private static List<Case> CasesIn(string source) => Case.In(Assembly.LoadFrom(source));

    // A discovery's context has this method too, but not in its interface.
    private static Func<TestCase, bool> FilterOf(IDiscoveryContext context)
    {
        var filter = (ITestCaseFilterExpression?)context.GetType().GetMethod(nameof(IRunContext.GetTestCaseFilter))!
            .Invoke(context, [null, (Func<string, TestProperty?>)(_ => null)]);
        return test => filter?.MatchTestCase(test, name => name == nameof(test.FullyQualifiedName)
            ? test.FullyQualifiedName
            : test.Traits.FirstOrDefault(trait => trait.Name == name)?.Value) != false;
    }

    private static TestCase Describe(Case each, string source)
    {
        var test = new TestCase(each.FullName, new Uri(Address), source) { DisplayName = each.Name };
        test.Id = Microsoft.VisualStudio.TestPlatform.ObjectModel.Utilities.EqtHash.GuidFromString(source + each.Id);
        test.SetPropertyValue(CaseId, each.Id);
        test.Traits.AddRange(each.Traits.Select(trait => new Trait(trait.Name, trait.Value)));
        return test;
    }

    private static void Run(IEnumerable<Case> cases, string source, IFrameworkHandle handle) => Case.RunAll(cases, each =>
    {
        var test = Describe(each, source);
        if (each.Fact.Skip is { } reason)
        {
            handle.RecordResult(new(test) { Outcome = TestOutcome.Skipped, ErrorMessage = reason });
            return;
        }
        foreach (var row in each.Rows)
        {
            handle.RecordStart(test);
            var ended = each.Run(row);
            var result = new TestResult(test)
            {
                DisplayName = ended.Name,
                Outcome = ended.Error is null ? TestOutcome.Passed : TestOutcome.Failed,
                Duration = ended.Duration,
                ErrorMessage = ended.Message,
                ErrorStackTrace = ended.Error?.StackTrace,
            };
            result.Messages.Add(new(TestResultMessage.StandardOutCategory, ended.Output is "" ? null : ended.Output));
            handle.RecordEnd(test, result.Outcome);
            handle.RecordResult(result);
        }
    });
}
