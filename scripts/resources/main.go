// Resources writes the object file that gives the Windows executable its icon, version and manifest.
// Usage: resources VERSION ICON.png OUTPUT.syso
package main

import (
	"bytes"
	"fmt"
	"image/png"
	"os"

	"github.com/tc-hib/winres"
	"github.com/tc-hib/winres/version"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: resources VERSION ICON.png OUTPUT.syso")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, "resources:", err)
		os.Exit(1)
	}
}

func write(release, iconFile, output string) error {
	icon, err := readIcon(iconFile)
	if err != nil {
		return err
	}
	var resources winres.ResourceSet
	if err := resources.SetIcon(winres.Name("GLFW_ICON"), icon); err != nil { // GLFW gives its windows the icon of this name
		return err
	}
	var about version.Info
	about.SetFileVersion(release)
	about.SetProductVersion(release)
	for key, value := range map[string]string{
		version.ProductName: "Flightdeck", version.FileDescription: "Flightdeck", version.OriginalFilename: "flightdeck.exe",
		version.LegalCopyright: "MIT licence", version.CompanyName: "The Flightdeck authors",
	} {
		if err := about.Set(version.LangDefault, key, value); err != nil {
			return err
		}
	}
	resources.SetVersionInfo(about)
	resources.SetManifest(winres.AppManifest{
		Compatibility: winres.Win10AndAbove, DPIAwareness: winres.DPIPerMonitorV2, LongPathAware: true, UseCommonControlsV6: true,
	})
	var object bytes.Buffer
	if err := resources.WriteObject(&object, winres.ArchAMD64); err != nil {
		return err
	}
	return os.WriteFile(output, object.Bytes(), 0o600)
}

func readIcon(file string) (*winres.Icon, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return winres.NewIconFromResizedImage(picture, []int{256, 64, 48, 32, 24, 16})
}
