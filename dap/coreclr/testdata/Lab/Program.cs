namespace Lab;

// The first argument picks a scenario. Tests find lines by their "@name" comments.
internal static class Program
{
    private static int Main(string[] args)
    { // @entry
        Action scenario = args[0] switch // @first-line
        {
            "process" => () => Processes.Report(args),
            "idle" => Processes.Idle,
            "ask" => Processes.Ask,
            "break" => Processes.Break,
            "breakpoints" => Places.Run,
            "crowd" => Places.Crowd,
            "latecomer" => () => Latecomer.Run(args[1]),
            "regatta" => Places.Regatta,
            "plugin" => Places.Plugin,
            "spin" => Places.Spin,
            "steps" => Steps.Run,
            "marks" => Marks.Run,
            "retries" => Marks.Retries,
            "bytes" => Marks.FromBytes,
            "tolls" => Tolls.Run,
            "awaits" => Awaits.Run,
            "values" => Shelves.Run,
            "lists" => Shelves.Lists,
            "expressions" => new Harbour<string>("Oslo").Run,
            "throws" => Throws.Run,
            _ => Throws.Crash,
        };
        scenario(); // @scenario
        return Environment.ExitCode;
    }
}
