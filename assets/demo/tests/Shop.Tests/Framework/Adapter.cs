using System.Diagnostics;
using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Utilities;

namespace Shop.Tests;

/// <summary>Finds and runs this assembly's tests for VSTest, as a test framework's package would.</summary>
[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address), DebuggerNonUserCode]
public sealed class Adapter : ITestDiscoverer, ITestExecutor
{
    private const string Address = "executor://shop";

    public void DiscoverTests(
        IEnumerable<string> sources, IDiscoveryContext discoveryContext, IMessageLogger logger, ITestCaseDiscoverySink discoverySink)
    {
        foreach (var (test, _, _) in Find(sources.First()))
            discoverySink.SendTestCase(test);
    }

    public void RunTests(IEnumerable<string>? sources, IRunContext? runContext, IFrameworkHandle? frameworkHandle)
    {
        foreach (var (test, method, values) in Find(sources!.First()))
            Run(test, method, values, frameworkHandle!);
    }

    public void RunTests(IEnumerable<TestCase>? tests, IRunContext? runContext, IFrameworkHandle? frameworkHandle)
    {
        foreach (var (test, method, values) in Find(tests!.First().Source))
        {
            if (tests!.Any(chosen => chosen.Id == test.Id))
                Run(test, method, values, frameworkHandle!);
        }
    }

    public void Cancel()
    {
    }

    private static IEnumerable<(TestCase, MethodInfo, object[])> Find(string source) =>
        from type in typeof(Adapter).Assembly.GetExportedTypes()
        from method in type.GetMethods()
        where method.IsDefined(typeof(FactAttribute))
        from values in method.GetCustomAttributes<InlineDataAttribute>().Select(row => row.Values).DefaultIfEmpty([])
        let name = $"{type.FullName}.{method.Name}"
        let shown = values is [] ? name : $"{name}({string.Join(", ", values)})"
        select (new TestCase(name, new(Address), source) { DisplayName = shown, Id = EqtHash.GuidFromString(shown) }, method, values);

    private static void Run(TestCase test, MethodInfo method, object[] values, IFrameworkHandle handle)
    {
        handle.RecordStart(test);
        var result = new TestResult(test) { Outcome = TestOutcome.Passed };
        var clock = Stopwatch.StartNew();
        try
        {
            var instance = Activator.CreateInstance(method.ReflectedType!);
            (method.Invoke(instance, BindingFlags.DoNotWrapExceptions, null, values, null) as Task)?.GetAwaiter().GetResult();
        }
        catch (Exception failure)
        {
            result.Outcome = TestOutcome.Failed;
            result.ErrorMessage = failure is AssertException ? failure.Message : $"{failure.GetType()}: {failure.Message}";
            result.ErrorStackTrace = failure.StackTrace?.Split($"   at {typeof(Adapter)}")[0];
        }
        result.Duration = clock.Elapsed;
        handle.RecordEnd(test, result.Outcome);
        handle.RecordResult(result);
    }
}
