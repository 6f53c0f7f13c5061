package secret

import (
	"slices"
	"strings"
	"testing"
)

// marked holds texts in which each secret stands between « and ».
var marked = []string{
	"/orders?api_key=«k1»&page=2&apiKey=«k2»&key=«k3»&code=GB&access_token=«a%2Bb»&X-Amz-Signature=«ff»",
	"/cb?code=«0.AXkAq1w2e3r4t5y6u7i8o9p0»&state=x", "/go?to=%2Fin%3Ftoken%3D«t1»%26page%3D2",
	"user=ann&password=«p%40ss»&user%5Bpassword_confirmation%5D=«x»&remember=true", "client_secret=«s»&client_id=shop",
	`{"user":"ann","password":"«a \"b\" c»","nested":{"refreshToken" : "«r»","token_type":"bearer"},"n":1}`,
	`{"tokens":["«a»","«b»"],"credentials":{"user":"ann","x":"«y»"},"session":{"theme":"dark"},"next":"z"}`,
	`{"key":"colour","keyboard":"uk","author":"Ann","max_tokens":5,"passenger":"Bo","monkey":"x","secretary":"Cy"}`,
	`{"hasPassword":true,"password":"","idempotencyKey":"7","passwordExpiresAt":"soon","shipping":"pin code"}`,
	`{"cut":"short","password":"«hunt»`, `{"payload":"{\"password\":\"«p»\",\"user\":\"ann\"}"}`,
	`[{"name":"DB_PASSWORD","value":"«p»"},{"name":"MODE","value":"fast"}]`, "data: {\"api-key\":\"«k»\"}\n\n",
	`{"link":"/a?x=1\u0026token=«t»\u0026y=2","db":"Server=a;Password=«p w»;Port=1"}`,
	"Server=db;User Id=sa;Password=«p&ss w0rd»;Encrypt=true", `Host=db;Pwd="«a;b»";Port=5`, "Password=«a b»;Server=db",
	"DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«ab+c/==»", "Endpoint=sb://a/;SharedAccessKeyName=n;SharedAccessKey=«k=»",
	"cache:6379,password=«p»,ssl=true", "postgres://ann:«p@ss»@db:5432/shop", "redis://:«p»@cache", "http://localhost:5001/a@b",
	"<login><user>ann</user><Password>«p»</Password></login>",
	"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n«p w»\r\n--b--",
	"you sent Bearer «abc.123»", "Bearer tokens expire", "id «eyJhbGciOi.eyJzdWIiOi.c2ln» end", "-Ddb.password=«p» --token «t» --port 1",
	"-----BEGIN PRIVATE KEY-----«\nMII\n»-----END PRIVATE KEY-----", "token=${env:TOKEN}", "plain words, a = b",
}

func versions(text string) (plain, masked string) {
	for i, part := range strings.FieldsFunc(" "+text, func(r rune) bool { return r == '«' || r == '»' }) {
		plain += part
		if i%2 == 1 {
			part = Masked
		}
		masked += part
	}
	return plain[1:], masked[1:]
}

func TestSecretsAreMaskedAndNothingElse(t *testing.T) {
	for _, text := range marked {
		plain, want := versions(text)
		if got := (Veil{}).Text(plain); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := (Veil{}).Text(want); again != want || (Veil{Lifted: true}).Text(plain) != plain {
			t.Errorf("%s is not left as it is, but becomes %s", want, again)
		}
	}
	if got := (Veil{}).Text(`{"pin":1234,"n":5}`); got != `{"pin":"`+Masked+`","n":5}` {
		t.Errorf("a number gives %s", got)
	}
}

func TestNames(t *testing.T) {
	secret := strings.Fields("Authorization proxy-authorization Cookie Set-Cookie X-API-Key apikey X-Auth X-Amz-Security-Token " +
		"X-CSRF-Token Client-Secret Ocp-Apim-Subscription-Key X-Session-Id DB_PASSWORD PGPASSWORD DB_PASS MYSQL_PWD STRIPE_KEY " +
		"Jwt__Key Jwt:SigningKey AWS_SECRET_ACCESS_KEY GITHUB_TOKEN AzureAd__ClientSecret APIKEY")
	plain := strings.Fields("Author Keep-Alive Content-Type Sec-Fetch-Mode Www-Authenticate Idempotency-Key PWD PATH " +
		"Access-Control-Allow-Credentials ASPNETCORE_ENVIRONMENT Jwt__Issuer TOKEN_URL PASSWORD_FILE Auth__ClientId BYPASS_CACHE")
	for _, name := range slices.Concat(secret, plain) {
		if got := (Veil{}).Named(name, "v"); (got == Masked) != slices.Contains(secret, name) {
			t.Errorf("%s shows as %s", name, got)
		}
	}
}

func TestArgumentsAndRepeatedSecrets(t *testing.T) {
	args := (Veil{}).Args([]string{"--password", "a b", "--api-key=c d", "--seed", "two", "--db", "Host=a;Password=p"})
	if got := strings.ReplaceAll(strings.Join(args, "|"), Masked, "*"); got != "--password|*|--api-key=*|--seed|two|--db|Host=a;Password=*" {
		t.Error(got)
	}
	_, secrets := Split("Authorization", "Token abcdef")
	if got := (Veil{}).Knowing(secrets).Text("I got abcdef."); got != "I got "+Masked+"." {
		t.Error(got)
	}
}

func FuzzJoinUndoesSplit(f *testing.F) {
	for _, text := range append(marked, `{"pin":12}`, "a"+Masked) {
		plain, _ := versions(text)
		f.Add(plain)
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked, secrets := Split("", text)
		// A stray bullet beside a mask would make the mask's place ambiguous.
		if got := Join(masked, secrets); got != text && !strings.Contains(masked, "•"+Masked) {
			t.Errorf("%q became %q, and then %q", text, masked, got)
		}
	})
}
