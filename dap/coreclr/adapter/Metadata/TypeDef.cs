using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A type as it is declared, before any type arguments are given.</summary>
internal sealed class TypeDef
{
    private readonly List<RuntimeType> _instances = [];
    private List<FieldDef>? _fields;
    private List<MethodDef>? _methods;
    private List<PropertyDef>? _properties;
    private CorClass? _cor;

    public TypeDef(Module module, TypeDefinitionHandle handle)
    {
        Module = module;
        Handle = handle;
        Name = module.Reader.GetString(Row.Name);
        Outer = Row.IsNested ? module.Type(Row.GetDeclaringType()) : null;
        Namespace = Outer?.Namespace ?? module.Reader.GetString(Row.Namespace);
        FullName = Outer != null ? Outer.FullName + "+" + Name : module.FullName(Row.Namespace, Row.Name);
        TypeParameters = ParameterNames(module.Reader, Row.GetGenericParameters());
        string inherited = Signatures.NameOf(module, Row.BaseType);
        IsEnum = inherited == "System.Enum";
        IsValueType = IsEnum || (inherited == "System.ValueType" && FullName != "System.Enum");
    }

    public Module Module { get; }

    public TypeDefinitionHandle Handle { get; }

    /// <summary>The metadata name, such as List`1.</summary>
    public string Name { get; }

    public string Namespace { get; }

    /// <summary>The name as reflection spells it, such as System.Collections.Generic.List`1+Enumerator.</summary>
    public string FullName { get; }

    public TypeDef? Outer { get; }

    /// <summary>The names of the type parameters. Those of the outer types come first.</summary>
    public string[] TypeParameters { get; }

    public bool IsEnum { get; }

    public bool IsValueType { get; }

    public bool IsInterface => (Row.Attributes & TypeAttributes.Interface) != 0;

    /// <summary>Whether the compiler made this type to hold captured variables.</summary>
    public bool IsClosure => Name.StartsWith("<>c__DisplayClass", StringComparison.Ordinal)
        || Name.StartsWith("_Closure$__", StringComparison.Ordinal);

    public TypeAttributes Visibility => Row.Attributes & TypeAttributes.VisibilityMask;

    /// <summary>
    /// Whether the type was declared with the file modifier, which gives it a name like &lt;File&gt;F12AB__Name.
    /// </summary>
    public bool IsFileLocal => Outer == null && Name.StartsWith('<') && Name.Contains(">F") && Name.Contains("__");

    public bool IsPublic => Visibility is TypeAttributes.Public or TypeAttributes.NestedPublic;

    public bool IsAnonymous => Name.StartsWith("<>f__AnonymousType", StringComparison.Ordinal);

    /// <summary>
    /// Whether the compiler made this type for a lambda, an iterator or an async method. F# marks its own with @.
    /// </summary>
    public bool IsGenerated => Outer != null && (Name.StartsWith('<') || Name.Contains('@') || IsClosure
        || Name.StartsWith("VB$StateMachine", StringComparison.Ordinal));

    /// <summary>The type that the user wrote, around any generated ones.</summary>
    public TypeDef Written => IsGenerated ? Outer!.Written : this;

    /// <summary>The name without its arity, or the prefix that a file-local type carries.</summary>
    public string SourceName
    {
        get
        {
            string name = Name.IndexOf('`') is > 0 and var arity ? Name[..arity] : Name;
            return Outer == null && !IsAnonymous && name.StartsWith('<')
                && name.IndexOf("__", name.IndexOf('>') + 1, StringComparison.Ordinal) is > 0 and var end
                ? name[(end + 2)..]
                : name;
        }
    }

    public EntityHandle BaseHandle => Row.BaseType;

    public CorClass Cor => _cor ??= ComObject.Keep(Module.Cor.Class(MetadataTokens.GetToken(Handle)));

    public List<FieldDef> Fields => _fields ??= ReadFields();

    public List<MethodDef> Methods => _methods ??= ReadMethods();

    public List<PropertyDef> Properties => _properties ??= ReadProperties();

    private TypeDefinition Row => Module.Reader.GetTypeDefinition(Handle);

    public static string[] ParameterNames(MetadataReader reader, GenericParameterHandleCollection parameters)
    {
        string[] names = new string[parameters.Count];
        for (int i = 0; i < names.Length; i++)
        {
            names[i] = reader.GetString(reader.GetGenericParameter(parameters[i]).Name);
        }
        return names;
    }

    /// <summary>Has the members read again, after an edit.</summary>
    public void ForgetMembers() => (_fields, _methods, _properties) = (null, null, null);

    public IEnumerable<EntityHandle> InterfaceHandles()
    {
        foreach (var handle in Row.GetInterfaceImplementations())
        {
            yield return Module.Reader.GetInterfaceImplementation(handle).Interface;
        }
    }

    /// <summary>
    /// Whether the type says explicitly which of its methods implements or overrides a method of this name.
    /// </summary>
    public bool Reimplements(string name)
    {
        var reader = Module.Reader;
        foreach (var handle in Row.GetMethodImplementations())
        {
            var declaration = reader.GetMethodImplementation(handle).MethodDeclaration;
            var declared = declaration.Kind == HandleKind.MethodDefinition
                ? reader.GetMethodDefinition((MethodDefinitionHandle)declaration).Name
                : reader.GetMemberReference((MemberReferenceHandle)declaration).Name;
            if (reader.StringComparer.Equals(declared, name))
            {
                return true;
            }
        }
        return false;
    }

    public TypeDef? Nested(string name)
    {
        foreach (var handle in Row.GetNestedTypes())
        {
            if (Module.Reader.StringComparer.Equals(Module.Reader.GetTypeDefinition(handle).Name, name))
            {
                return Module.Type(handle);
            }
        }
        return null;
    }

    public AttributeValue? Attribute(string name) => Attributes.Find(Module, Handle, name);

    /// <summary>Equal arguments give the same object, so types compare by reference.</summary>
    public RuntimeType Instantiate(params RuntimeType[] arguments)
    {
        foreach (var instance in _instances)
        {
            if (RuntimeType.Same(instance.Arguments, arguments))
            {
                return instance;
            }
        }
        _instances.Add(new RuntimeType(this, arguments));
        return _instances[^1];
    }

    private List<FieldDef> ReadFields()
    {
        var fields = new List<FieldDef>();
        foreach (var handle in Row.GetFields())
        {
            fields.Add(new FieldDef(this, handle));
        }
        return fields;
    }

    private List<MethodDef> ReadMethods()
    {
        var methods = new List<MethodDef>();
        foreach (var handle in Row.GetMethods())
        {
            methods.Add(Module.Method(handle));
        }
        return methods;
    }

    private List<PropertyDef> ReadProperties()
    {
        var properties = new List<PropertyDef>();
        foreach (var handle in Row.GetProperties())
        {
            var property = Module.Reader.GetPropertyDefinition(handle);
            if (property.GetAccessors() is { Getter.IsNil: false } accessors && !Module.Method(accessors.Getter).IsDeleted)
            {
                properties.Add(new PropertyDef(Module.Reader.GetString(property.Name), handle,
                    Module.Method(accessors.Getter), !accessors.Setter.IsNil));
            }
        }
        return properties;
    }
}

/// <summary>A property that can be read.</summary>
internal sealed record PropertyDef(string Name, PropertyDefinitionHandle Handle, MethodDef Getter, bool CanWrite);
