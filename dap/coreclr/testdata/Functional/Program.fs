module Functional.Program

type Boat = { Name: string; Masts: int }

let sails (boat: Boat) =
    let perMast = 3
    let total = boat.Masts * perMast // @fsharp
    total + 1 // @fsharp-next

[<EntryPoint>]
let main _ =
    let fleet = [ { Name = "Ada"; Masts = 2 }; { Name = "Bo"; Masts = 1 } ]
    let bonus = fleet.Length
    let count boat =
        sails boat + bonus // @fsharp-closure
    let counts = fleet |> List.map count
    printfn "%A" counts // @fsharp-end
    0
