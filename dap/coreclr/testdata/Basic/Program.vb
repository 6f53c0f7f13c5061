Public Class Ferry
    Private ReadOnly _name As String = "Ada"

    Public Async Function Cross(knots As Integer) As Task(Of Integer)
        For leg = 1 To 2
            knots += leg
        Next
        Dim miles = knots * 2
        Dim toll = 5
        Dim fare As Func(Of Integer) = Function() toll + 1
        Await Task.Yield()
        Dim port = "Oslo"
        Return miles + fare() + port.Length ' // @basic-async
    End Function

    Public Function Dock(pier As Integer) As Integer
        Dim fee = 3
        Dim total As Func(Of Integer) = Function() fee + pier
        Return total() ' // @basic-closure
    End Function
End Class

Module Program
    Sub Main()
        Dim ferry As New Ferry
        ferry.Cross(4).Wait()
        ferry.Dock(2)
    End Sub
End Module
