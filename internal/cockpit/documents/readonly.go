package documents

import (
	"os"
	"path/filepath"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/store"
)

// packageMarker is the file that NuGet writes into the folder of each package that it has unpacked.
const packageMarker = ".nupkg.metadata"

// requireEditable fails with the code read_only_file if a file is not the user's to change. The files of a package
// are shared by every solution on the machine, and a listing is made again whenever it is needed.
func (d *Documents) requireEditable(file string) error {
	if store.Within(store.WorkspaceCacheDir(d.host.Root), file) {
		return host.Fail("read_only_file", "%s is a generated listing, so it cannot be edited", filepath.Base(file))
	}
	if store.Within(librarysource.Dir(), file) {
		return host.Fail("read_only_file", "%s is the source of a library, so it cannot be edited", filepath.Base(file))
	}
	name := packageOf(store.Resolve(file))
	if name != "" {
		return host.Fail("read_only_file", "%s belongs to the package %s, so it cannot be edited", filepath.Base(file), name)
	}
	return nil
}

// packageOf names the NuGet package that holds a file, or gives "". A package lies in a folder NAME/VERSION.
func packageOf(file string) string {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		_, err := os.Stat(filepath.Join(folder, packageMarker))
		if err == nil {
			return filepath.Base(filepath.Dir(folder))
		}
	}
	return ""
}
