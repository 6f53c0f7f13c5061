using System.Reflection;

namespace Flightdeck.Reload;

/// <summary>
/// Tells the libraries that have asked for it, by a MetadataUpdateHandlerAttribute, which types have changed. That is how
/// reflection, MVC, Blazor and the JSON serializer come to drop what they have cached.
/// </summary>
internal static class UpdateHandlers
{
    private const string AttributeName = "System.Reflection.Metadata.MetadataUpdateHandlerAttribute";
    private const BindingFlags AnyStatic = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static;

    private static readonly List<Type> Handlers = [];
    private static int s_assemblyCount;

    public static void Notify(Type[] changed)
    {
        var loaded = AppDomain.CurrentDomain.GetAssemblies();
        if (loaded.Length != s_assemblyCount)
        {
            s_assemblyCount = loaded.Length;
            Handlers.Clear();
            Find(loaded);
        }
        Handlers.ForEach(handler => Call(handler, "ClearCache", changed));
        Handlers.ForEach(handler => Call(handler, "UpdateApplication", changed));
    }

    /// <summary>A library's handlers come after those of the libraries that it uses.</summary>
    private static void Find(Assembly[] loaded)
    {
        var waiting = new Dictionary<string, List<Assembly>>();
        foreach (var assembly in loaded)
        {
            string name = assembly.GetName().Name ?? "";
            waiting[name] = [.. waiting.GetValueOrDefault(name) ?? [], assembly];
        }
        Array.ForEach(loaded, assembly => Visit(assembly.GetName()));

        void Visit(AssemblyName name)
        {
            if (waiting.Remove(name.Name ?? "", out var assemblies))
            {
                assemblies.ForEach(assembly => Array.ForEach(assembly.GetReferencedAssemblies(), Visit));
                assemblies.ForEach(AddHandlersOf);
            }
        }
    }

    private static void AddHandlersOf(Assembly assembly)
    {
        try
        {
            foreach (var attribute in assembly.GetCustomAttributesData())
            {
                if (attribute.AttributeType.FullName == AttributeName && attribute.ConstructorArguments is [{ Value: Type handler }])
                {
                    Handlers.Add(handler);
                }
            }
        }
        catch (SystemException)
        {
            // One of its attributes comes from a library that the program does not have.
        }
    }

    private static void Call(Type handler, string name, Type[] changed)
    {
        try
        {
            handler.GetMethod(name, AnyStatic, [typeof(Type[])])?.Invoke(null, [changed]);
        }
        catch (Exception failure)
        {
            Console.Error.WriteLine($"The hot reload handler {handler}.{name} failed: {failure.InnerException ?? failure}");
        }
    }
}
