namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// Loads compiled expressions into the program, in a load context where their references mean the same assemblies as
/// the frame's references.
/// </summary>
internal sealed class ExpressionLoader(ModuleSet modules)
{
    /// <summary>Returns the method to call.</summary>
    public MethodDef Load(Invoker invoker, Scope scope, ExpressionImage image)
    {
        var bytes = invoker.NewBytes(image.Bytes);
        // Any assembly but the program's own may be in a load context of its own, which the expression must join.
        if (scope.Access.Home is { } home && home != modules.Program && !modules.IsFramework(home.Path))
        {
            var contexts = modules.CoreType("System.Runtime.Loader.AssemblyLoadContext");
            var context = invoker.Execute(Members.Method(contexts, "GetLoadContext", "System.Reflection.Assembly"),
                AssemblyOf(invoker, scope.Type!));
            var stream = invoker.Construct(
                Members.Method(modules.CoreType("System.IO.MemoryStream"), ".ctor", "byte[]"), bytes);
            invoker.Execute(Members.Method(contexts, "LoadFromStream", "System.IO.Stream"), context, stream);
        }
        else
        {
            invoker.Execute(Members.Method(modules.CoreType("System.Reflection.Assembly"), "Load", "byte[]"), bytes);
        }
        var module = modules.All.FindLast(loaded => loaded.Name == image.Name + ".dll")
            ?? throw new DebugException("The program did not load the compiled expression.");
        return module.Find(ExpressionSource.TypeName(scope))!.Methods.Find(method =>
            method.Name == ExpressionSource.MethodName)!;
    }

    /// <summary>
    /// Gets the frame's assembly from one of its types, since a name or a path could also mean another copy of the
    /// assembly.
    /// </summary>
    private static Value AssemblyOf(Invoker invoker, RuntimeType place)
    {
        var module = place.Definition!.Module;
        var type = module.Reader.TypeDefinitions.Skip(1).Select(handle => module.Type(handle).Instantiate())
            .Prepend(place.Declared)
            .First(type => !type.IsRefStruct && TypeSpeller.CanSpell(type));
        return invoker.Execute(
            Members.Method(invoker.Modules.CoreType("System.Type"), "get_Assembly"), Reflected.TypeOf(invoker, type));
    }
}
