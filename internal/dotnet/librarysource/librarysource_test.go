package librarysource

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func allow(context.Context, string) error { return nil }

// serve starts a loopback server, gives the test an empty cache, and counts the requests.
func serve(t *testing.T, handler http.HandlerFunc) (url string, requests *atomic.Int32) {
	t.Helper()
	t.Setenv(CacheVariable, t.TempDir())
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func give(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, content) }
}

func sourceNeed(content, url string) Need {
	return Need{Kind: Source, ID: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), Name: "A.cs", URL: url}
}

// smallPDB is a metadata root with two streams, and the need that it meets.
func smallPDB() ([]byte, Need) {
	const idAt = 60
	word := func(n uint32) string { return string(binary.LittleEndian.AppendUint32(nil, n)) }
	root := "BSJB" + word(0x10001) + word(0) + word(8) + "PDB v1\x00\x00" + word(2<<16) +
		word(80) + word(4) + "#~\x00\x00" + word(idAt) + word(pdbIDBytes) + "#Pdb\x00\x00\x00\x00" + word(0)
	sum := sha256.Sum256([]byte(root + strings.Repeat("\x00", pdbIDBytes) + "rest"))
	id := "\x03\x02\x01\x00\x05\x04\x07\x06\x08\x09\x0a\x0b\x0c\x0d\x0e\x0ftime"
	need := Need{Kind: Symbols, ID: "000102030405060708090a0b0c0d0e0f", Name: "My Lib.pdb", Checksum: fmt.Sprintf("SHA256:%x", sum)}
	return []byte(root + id + "rest"), need
}

func cached(t *testing.T, need Need) string {
	t.Helper()
	file, err := need.File()
	rig.Must(t, err)
	content, _ := os.ReadFile(file)
	return string(content)
}

func fails(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got the error %v, want one with %q", err, reason)
	}
}

func TestSourceIsSavedAsItWasCompiled(t *testing.T) {
	url, requests := serve(t, give("one\ntwo\n"))
	need := sourceNeed("one\r\ntwo\r\n", url)
	for range 2 {
		rig.Must(t, Fetcher{Allow: allow}.Fetch(t.Context(), need))
	}
	file, _ := need.File()
	info, err := os.Stat(file)
	rig.Must(t, err)
	if got := cached(t, need); got != "one\r\ntwo\r\n" || requests.Load() != 1 || info.Mode().Perm()&0o222 != 0 {
		t.Errorf("cached %q with mode %v after %d requests", got, info.Mode(), requests.Load())
	}

	rig.Must(t, save(file, []byte("damaged")))
	rig.Must(t, Fetcher{Allow: allow}.Fetch(t.Context(), need))
	if got := cached(t, need); got != "one\r\ntwo\r\n" {
		t.Errorf("the damaged copy became %q", got)
	}
	fails(t, Fetcher{Allow: allow}.Fetch(t.Context(), sourceNeed("other", url)),
		"is not the one that the library was compiled from")
}

func TestNothingIsDownloadedWithoutPermission(t *testing.T) {
	url, requests := serve(t, give("text"))
	_, symbols := smallPDB()
	fetcher := Fetcher{Servers: []string{url}, Allow: func(context.Context, string) error { return errors.New("the user said no") }}
	fails(t, fetcher.Fetch(t.Context(), sourceNeed("text", url)), "the user said no")
	fails(t, fetcher.Fetch(t.Context(), symbols), "the user said no")
	if requests.Load() != 0 {
		t.Errorf("the server heard %d requests", requests.Load())
	}
}

func TestNoCredentialsAreSent(t *testing.T) {
	url, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if sent := r.Header.Get("Authorization") + r.Header.Get("Cookie"); sent != "" {
			t.Errorf("%s was sent %q", r.URL, sent)
		}
		if r.URL.Path == "/first" {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
			http.Redirect(w, r, "http://other:secret@"+r.Host+"/second", http.StatusFound)
			return
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	err := Fetcher{Allow: allow}.Fetch(t.Context(), sourceNeed("text", strings.Replace(url, "//", "//me:secret@", 1)+"/first"))
	fails(t, err, "answers 401, and Flightdeck sends no credentials")
	if requests.Load() != 2 {
		t.Errorf("the server heard %d requests, want 2", requests.Load())
	}
}

func TestWhatALibrarySaysIsNotTrusted(t *testing.T) {
	url, requests := serve(t, give("text"))
	for _, name := range []string{"", ".", "..", "../A.cs", `..\A.cs`, "/A.cs", "A\x00.cs"} {
		need := sourceNeed("text", url)
		need.Name = name
		fails(t, Fetcher{Allow: allow}.Fetch(t.Context(), need), "is no library file")
	}
	fails(t, Fetcher{Allow: allow}.Fetch(t.Context(), Need{Kind: Source, ID: "../..", Name: "A.cs", URL: url}),
		"is no library file")
	local := filepath.Join(rig.Dir(t, map[string]string{"A.cs": "text"}), "A.cs")
	fails(t, Fetcher{Allow: allow}.Fetch(t.Context(), sourceNeed("text", "file://"+local)), "is not a web address")
	if requests.Load() != 0 {
		t.Errorf("the server heard %d requests", requests.Load())
	}
}

func TestSymbolsComeFromTheFirstServerThatHasThem(t *testing.T) {
	pdb, need := smallPDB()
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/changed/"):
			_, _ = w.Write(append(slices.Clone(pdb), '!'))
		case strings.HasPrefix(r.URL.Path, "/page/"):
			_, _ = fmt.Fprint(w, "<html>Sign in</html>")
		case r.URL.Path == "/good/my lib.pdb/"+need.ID+"FFFFFFFF/my lib.pdb" && r.Header.Get("SymbolChecksum") == need.Checksum:
			_, _ = w.Write(pdb)
		default:
			http.NotFound(w, r)
		}
	})
	from := func(need Need, servers ...string) error {
		return Fetcher{Servers: servers, Allow: allow}.Fetch(t.Context(), need)
	}
	fails(t, from(need, url+"/changed"), "does not have the checksum")
	fails(t, from(need, url+"/page"), "not a portable PDB")
	other := need
	other.ID = strings.Repeat("f", 32)
	fails(t, from(other, url+"/changed"), "from another build")

	t.Setenv(ServersVariable, url+"/empty,"+url+"/changed,"+url+"/good/")
	rig.Must(t, from(need, DefaultServers()...))
	if cached(t, need) != string(pdb) {
		t.Error("the cache does not hold the PDB")
	}
	t.Setenv(CacheVariable, t.TempDir())
	rig.Must(t, from(need, t.TempDir(), rig.Dir(t, map[string]string{need.Name: string(pdb)})))
}

func TestAMissIsRememberedForADay(t *testing.T) {
	url, requests := serve(t, http.NotFound)
	_, need := smallPDB()
	ask := func(wantRequests int32, servers ...string) {
		t.Helper()
		fails(t, Fetcher{Servers: servers, Allow: allow}.Fetch(t.Context(), need), "no symbol server has My Lib.pdb")
		if got := requests.Swap(0); got != wantRequests {
			t.Errorf("%v heard %d requests, want %d", servers, got, wantRequests)
		}
	}
	ask(1, url)
	ask(0, url)
	ask(2, url, url+"/new")
	file, _ := need.File()
	rig.Must(t, os.Chtimes(file+".missing", time.Time{}, time.Now().Add(-missLifetime-time.Hour)))
	ask(2, url, url+"/new")
}

func FuzzCheckPDB(f *testing.F) {
	pdb, need := smallPDB()
	for size := range len(pdb) + 1 {
		f.Add(pdb[:size])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		// The checksum does not cover the time stamp, which is the end of the id.
		if checkPDB(content, need) == nil && !slices.Equal(content[:76], pdb[:76]) {
			t.Errorf("%q was accepted", content)
		}
	})
}
