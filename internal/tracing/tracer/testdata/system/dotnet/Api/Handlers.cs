namespace Relay;

internal static class Handlers
{
    private static readonly HttpClient s_client = new();

    public static async Task<string> Handle(HttpRequest request, int id)
    {
        string route = await new StreamReader(request.Body).ReadToEndAsync();
        string told = route == "" ? "" : await Forward(route);
        string name = Signer.Sign(id); // step from here
        return name + told;
    }

    private static async Task<string> Forward(string route)
    {
        string[] lines = route.Split('\n', 2);
        using var response = await s_client.PostAsync(lines[0].Split(' ')[1], new StringContent(lines[1]));
        return await response.Content.ReadAsStringAsync();
    }
}
