package librarysource

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/store"
)

// ServersVariable names the environment variable that replaces the public symbol servers. Its value is a list with commas
// between the entries, and may be empty.
const ServersVariable = "FLIGHTDECK_SYMBOL_SERVERS"

const (
	maxSymbolBytes = 256 << 20
	// missLifetime is how long Flightdeck waits before it asks again for a PDB that no server had.
	missLifetime = 24 * time.Hour
)

// publicServers are the symbol servers that a list of servers may give by name.
var publicServers = map[string]string{
	"microsoft": "https://msdl.microsoft.com/download/symbols",
	"nuget":     "https://symbols.nuget.org/download/symbols",
}

// DefaultServers names the public symbol servers of the framework and of packages.
func DefaultServers() []string { return []string{"microsoft", "nuget"} }

// addresses replaces the names of the public servers with their addresses.
func addresses(servers []string) (list []string) {
	replacement, replaced := os.LookupEnv(ServersVariable)
	for _, server := range servers {
		switch address, public := publicServers[server]; {
		case !public:
			list = append(list, server)
		case !replaced:
			list = append(list, address)
		default:
			list = append(list, strings.FieldsFunc(replacement, func(r rune) bool { return r == ',' })...)
			replacement = ""
		}
	}
	return list
}

func (f Fetcher) fetchSymbols(ctx context.Context, need Need, file string) error {
	if cached, err := os.ReadFile(file); err == nil && checkPDB(cached, need) == nil {
		return nil
	}
	servers := addresses(f.Servers)
	missing := fmt.Errorf("no symbol server has %s", need.Name)
	// The debug adapter reads this marker too, so that a step does not stop in a library for nothing.
	marker, asked := file+".missing", fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(servers, "\n"))))
	if len(servers) == 0 || isRecentMiss(marker, asked) {
		return missing
	}
	var failure error
	for _, server := range servers {
		pdb, err := f.readPDB(ctx, server, need)
		if err == nil {
			err = checkPDB(pdb, need)
		}
		if err == nil {
			_ = os.Remove(marker)
			return save(file, pdb)
		}
		if failure == nil && !errors.Is(err, errNotFound) {
			failure = fmt.Errorf("%s was not downloaded, because %w", need.Name, err)
		}
	}
	if failure != nil {
		return failure
	}
	_ = store.Write(marker, []byte(asked)) // if this fails, the servers are merely asked again
	return missing
}

func isRecentMiss(marker, asked string) bool {
	info, err := os.Stat(marker)
	if err != nil || time.Since(info.ModTime()) > missLifetime {
		return false
	}
	content, err := os.ReadFile(marker)
	return err == nil && string(content) == asked
}

// readPDB asks one server, or looks in one folder.
func (f Fetcher) readPDB(ctx context.Context, server string, need Need) ([]byte, error) {
	name, key := strings.ToLower(need.Name), need.ID+"FFFFFFFF"
	if strings.Contains(server, "://") {
		header := http.Header{}
		if need.Checksum != "" {
			header.Set("SymbolChecksum", need.Checksum) // NuGet's server answers only if this header is set
		}
		path := strings.Join([]string{strings.TrimSuffix(server, "/"), url.PathEscape(name), key, url.PathEscape(name)}, "/")
		return f.download(ctx, path, header, maxSymbolBytes)
	}
	for _, file := range []string{filepath.Join(server, name, key, name), filepath.Join(server, need.Name)} {
		pdb, err := os.ReadFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && checkPDB(pdb, need) == nil {
			return pdb, nil
		}
	}
	return nil, errNotFound
}
