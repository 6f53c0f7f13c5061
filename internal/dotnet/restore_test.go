package dotnet_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func TestABrokenFeedGivesOneClearError(t *testing.T) {
	t.Parallel()
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for name, feed := range map[string]struct {
		serve http.HandlerFunc // nil for a feed that is down
		want  string
	}{
		"down": {nil, "/index.json cannot be reached (Connection refused"},
		"sign-in": {
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }, "/index.json wants a sign-in",
		},
		"silent": {silent, "/index.json gave no answer"},
		"silent after its index": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/index.json" {
				silent(w, r)
			}
			_, _ = fmt.Fprintf(w, `{"version": "3.0.0", "resources": [{"@id": "http://%s/flat/", "@type": "PackageBaseAddress/3.0.0"}]}`, r.Host)
		}, "/flat/acme.absent/index.json gave no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
			if feed.serve != nil {
				server := httptest.NewServer(feed.serve)
				defer server.Close()
				address = server.URL
			}
			s := newSite(t, rig.SDK(t), map[string]string{
				"App/App.csproj": projectOf("", `<ItemGroup><PackageReference Include="Acme.Absent" Version="1.0.0"/></ItemGroup>`),
			})
			s.write("nuget.config", `<configuration><packageSources><clear/>
				<add key="feed" value="`+address+`/index.json" allowInsecureConnections="true"/></packageSources>
				<config><add key="globalPackagesFolder" value="packages"/></config></configuration>`)
			if strings.HasPrefix(name, "silent") {
				s.FeedPatience = 5 * time.Second
			}
			_, err := s.Build(t.Context(), s.request)
			_, failed := errors.AsType[*dotnet.BuildError](err)
			if !failed || !strings.Contains(err.Error(), "the package feed "+address+feed.want) {
				t.Fatalf("got %v\n%s", err, s.output)
			}
		})
	}
}
