Console.WriteLine($"job profile={Environment.GetEnvironmentVariable("PROFILE")} folder={Path.GetFileName(Environment.CurrentDirectory)}");
Console.Error.WriteLine("job failed");
return 3;
