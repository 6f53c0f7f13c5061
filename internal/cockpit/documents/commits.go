package documents

import "flightdeck/internal/store/charset"

// HeadMoved says that the files are to be compared with another commit from now on.
func (d *Documents) HeadMoved() { d.commits.Increment() }

// ChosenCharset is the charset that the person has chosen for a file, or "" if it is detected.
func (d *Documents) ChosenCharset(file string) charset.Name { return d.chosenCharset(d.host.Abs(file)) }
