package roslyn_test

import "testing"

func TestOnlySureMistakesOfAProbeAreReported(t *testing.T) {
	w := solution(t)
	const file = "Core/Pricing.cs"
	w.set(file, w.read(file)+`
class Vault { int secret; public int[] Coins = []; }
class Probed {
    int field;
    int Block(Vault vault, dynamic loose, int total) {
        int unassigned;
        return total;
    }
    int Arrow(int total) =>
        total + field;
}`)
	for condition, want := range map[string]string{
		"total < 0 && this.field > field":                   "",
		"vault.secret == unassigned":                        "",
		"vault.Coins.Any(c => c > total) && loose.Anything": "",
		"vault is { Coins.Length: > 0 and var n } && n > 1": "",
		"$exception != null":                                "",
		"nameof(total) == new { A = total }.ToString()":     "",
		"totl < 0":                "totl < 0: there is no totl here",
		"vault.Coinz.Length == 0": "vault.Coinz.Length == 0: there is no Coinz here",
		"total <":                 "total <: Expected expression",
		"total + 1":               "total + 1 is of type int, and not true or false",
	} {
		at := w.at(file, "‸        return total;\n    }\n    int Arrow")
		same(t, []string{must(w.CheckExpressions(t.Context(), at, condition, nil))}, want)
	}
	at := w.at(file, "‸        total + field;")
	problem := must(w.CheckExpressions(t.Context(), at, "", []string{"total,h", "field", "vault"}))
	same(t, []string{problem}, "vault: there is no vault here")
}
