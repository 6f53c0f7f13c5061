namespace Flightdeck.Adapter.Interop;

/// <summary>Interface ids, named as in cordebug.idl without the ICorDebug prefix.</summary>
internal static class Iid
{
    public static readonly Guid Unknown = new("00000000-0000-0000-C000-000000000046");
    public static readonly Guid Debug = new("3D6F5F61-7538-11D3-8D5B-00104B35E7EF");
    public static readonly Guid ManagedCallback = new("3D6F5F60-7538-11D3-8D5B-00104B35E7EF");
    public static readonly Guid ManagedCallback2 = new("250E5EEA-DB5C-4C76-B6F3-8C46F12E3203");
    public static readonly Guid Process5 = new("21E9D9C0-FCB8-11DF-8CFF-0800200C9A66");
    public static readonly Guid Process8 = new("2E6F28C1-85EB-4141-80AD-0A90944B9639");
    public static readonly Guid AppDomain2 = new("096E81D5-ECDA-4202-83F5-C65980A9EF75");
    public static readonly Guid Module2 = new("7FCC5FB5-49C0-41DE-9938-3B88B5B9ADD7");
    public static readonly Guid Function2 = new("EF0C490B-94C3-4E4D-B629-DDC134C532D8");
    public static readonly Guid Function5 = new("9D4DAB7B-3401-4F37-BD08-CA09F3FDF10F");
    public static readonly Guid Code3 = new("D13D3E88-E1F2-4020-AA1D-3D162DCBE966");
    public static readonly Guid Code4 = new("18221FA4-20CB-40FA-B19D-9F91C4FA8C14");
    public static readonly Guid Class2 = new("B008EA8D-7AB1-43F7-BB20-FBB5A04038AE");
    public static readonly Guid FunctionBreakpoint = new("CC7BCAE9-8A68-11D2-983C-0000F808342D");
    public static readonly Guid Stepper2 = new("C5B6E9C3-E7D1-4A8E-873B-7F047F0706F7");
    public static readonly Guid Thread3 = new("F8544EC3-5E4E-46C7-8D3E-A52B8405B1F5");
    public static readonly Guid ILFrame = new("03E26311-4F76-11D3-88C6-006097945418");
    public static readonly Guid ILFrame2 = new("5D88A994-6C30-479B-890F-BCEF88B129A5");
    public static readonly Guid ILFrame3 = new("9A9E2ED6-04DF-4FE0-BB50-CAB64126AD24");
    public static readonly Guid NativeFrame = new("03E26314-4F76-11D3-88C6-006097945418");
    public static readonly Guid Type2 = new("E6E91D79-693D-48BC-B417-8284B4F10FB5");
    public static readonly Guid MetaDataImport = new("7DAC8207-D3AE-4C75-9B67-92801A497D44");
    public static readonly Guid Eval2 = new("FB0D9CE7-BE66-4683-9D32-A42A04E2FD91");
    public static readonly Guid Value2 = new("5E0B54E7-D88A-4626-9420-A691E0A78B49");
    public static readonly Guid GenericValue = new("CC7BCAF8-8A68-11D2-983C-0000F808342D");
    public static readonly Guid ReferenceValue = new("CC7BCAF9-8A68-11D2-983C-0000F808342D");
    public static readonly Guid HeapValue2 = new("E3AC4D6C-9CB7-43E6-96CC-B21540E5083C");
    public static readonly Guid HandleValue = new("029596E8-276B-46A1-9821-732E96BBB00B");
    public static readonly Guid ObjectValue = new("18AD3D6E-B7D2-11D2-BD04-0000F80849BD");
    public static readonly Guid BoxValue = new("CC7BCAFC-8A68-11D2-983C-0000F808342D");
    public static readonly Guid StringValue = new("CC7BCAFD-8A68-11D2-983C-0000F808342D");
    public static readonly Guid ArrayValue = new("0405B0DF-A660-11D2-BD02-0000F80849BD");
    public static readonly Guid DelegateObjectValue = new("3AF70CC7-6047-47F6-A5C5-090A1A622638");
}
