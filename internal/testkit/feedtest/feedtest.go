// Package feedtest gives a test NuGet feeds of its own: a folder, and a server on loopback that speaks version 3 of
// the protocol and knows of vulnerabilities.
package feedtest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// Package is a package with no code.
type Package struct {
	ID, Version string
	// Needs names a package whose version 1.0.0 this one depends on.
	Needs string
	// Framework is the only one that the package suits. By default it suits all.
	Framework string
	// Vulnerable gives the package an advisory of high severity, on a server.
	Vulnerable bool
}

// Advisory is the address of every advisory.
const Advisory = "http://localhost/advisories/1"

func (p Package) archive(t testing.TB) []byte {
	dependencies, framework := "", "netstandard2.0"
	if p.Needs != "" {
		dependencies = `<dependencies><dependency id="` + p.Needs + `" version="1.0.0"/></dependencies>`
	}
	if p.Framework != "" {
		framework = p.Framework
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"lib/" + framework + "/_._": "",
		p.ID + ".nuspec": fmt.Sprintf("<package><metadata><id>%s</id><version>%s</version><authors>Acme</authors>"+
			"<description>All about %[1]s</description>%[3]s</metadata></package>", p.ID, p.Version, dependencies),
	} {
		file, err := archive.Create(name)
		rig.Must(t, err)
		_, err = file.Write([]byte(content))
		rig.Must(t, err)
	}
	rig.Must(t, archive.Close())
	return data.Bytes()
}

// Folder makes a folder feed.
func Folder(t testing.TB, packages ...Package) string {
	dir := t.TempDir()
	for _, p := range packages {
		rig.Write(t, filepath.Join(dir, p.ID+"."+p.Version+".nupkg"), string(p.archive(t)))
	}
	return dir
}

type object = map[string]any

// Server runs a feed until the test ends, and returns its address. Each package's versions must be in rising order.
func Server(t testing.TB, packages ...Package) string {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	serve := func(path string, answer object) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(answer) })
	}
	serve("/index.json", object{"version": "3.0.0", "resources": []object{
		{"@id": server.URL + "/content/", "@type": "PackageBaseAddress/3.0.0"},
		{"@id": server.URL + "/registration/", "@type": "RegistrationsBaseUrl/3.6.0"},
		{"@id": server.URL + "/search", "@type": "SearchQueryService/3.0.0-beta"},
	}})
	versions, leaves, newest := map[string][]string{}, map[string][]object{}, map[string]object{}
	for _, p := range packages {
		id, data := strings.ToLower(p.ID), p.archive(t)
		content := fmt.Sprintf("/content/%s/%s/%[1]s.%[2]s.nupkg", id, p.Version)
		mux.HandleFunc("GET "+content, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
		entry := object{"id": p.ID, "version": p.Version, "listed": true, "description": "All about " + p.ID}
		if p.Vulnerable {
			entry["vulnerabilities"] = []object{{"advisoryUrl": Advisory, "severity": "2"}}
		}
		versions[id], newest[id] = append(versions[id], p.Version), entry
		leaves[id] = append(leaves[id], object{"catalogEntry": entry, "packageContent": server.URL + content})
	}
	for id, all := range versions {
		serve("/content/"+id+"/index.json", object{"versions": all})
		serve("/registration/"+id+"/index.json", object{"count": 1, "items": []object{
			{"count": len(all), "lower": all[0], "upper": all[len(all)-1], "items": leaves[id]},
		}})
	}
	mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		found := []object{}
		for id, entry := range newest {
			if strings.Contains(id, strings.ToLower(r.FormValue("q"))) {
				found = append(found, entry)
			}
		}
		_ = json.NewEncoder(w).Encode(object{"totalHits": len(found), "data": found})
	})
	return server.URL + "/index.json"
}

// Config is a nuget.config with only these feeds, named feed1 and so on, and with a package cache of its own. It also
// gives the process's children a cache of the feeds' answers of their own.
func Config(t testing.TB, feeds ...string) string {
	t.Setenv("NUGET_HTTP_CACHE_PATH", t.TempDir())
	sources := ""
	for i, feed := range feeds {
		sources += fmt.Sprintf(`<add key="feed%d" value="%s" allowInsecureConnections="true"/>`, i+1, feed)
	}
	return `<configuration><packageSources><clear/>` + sources + `</packageSources><auditSources><clear/></auditSources>` +
		`<config><add key="globalPackagesFolder" value="` + t.TempDir() + `"/></config></configuration>`
}
