package profiles

import (
	"slices"
	"strings"
	"unicode"
)

// Use makes a profile the active one. In a file that exists nothing else changes.
func (s Store) Use(id string) error {
	return s.edit(func(edit *session) error {
		profile, err := edit.find(id)
		if err != nil {
			return err
		}
		return edit.setActive(profile.ID)
	})
}

// Add stores a new profile. If its id is taken a number is put after it. It
// returns the id.
func (s Store) Add(profile Profile) (string, error) {
	added := profile.complete()
	if err := added.validate(); err != nil {
		return "", err
	}
	err := s.edit(func(edit *session) error {
		added.ID = freeID(profile.ID, takenIDs(edit.current.profiles, edit.faults))
		edit.relink(added.ID, "")
		edit.current.profiles = append(edit.current.profiles, added)
		return edit.finish()
	})
	return added.ID, err
}

// Save stores the changes that were made from before to after, which may include a new id. Anything else that has changed
// on disk meanwhile is kept.
func (s Store) Save(before, after Profile) error {
	if err := after.validate(); err != nil {
		return err
	}
	return s.edit(func(edit *session) error {
		profile, err := edit.find(before.ID)
		if err != nil {
			return err
		}
		edit.current.profiles[edit.index(profile.ID)] = profile.withChanges(before.complete(), after.complete())
		if err := edit.write(); err != nil || after.ID == before.ID {
			return err
		}
		return edit.rename(profile.ID, after.ID)
	})
}

func (s *session) rename(from, to string) error {
	if takenIDs(s.current.profiles, s.faults)[to] {
		return fail(CodeInvalid, "there is already a launch profile %q; choose another name", to)
	}
	s.relink(to, "")
	s.relink(from, to)
	s.remembered = s.current.memory
	if active, _ := lookUp(s.current.profiles, s.active().Text); active.ID == from {
		if err := s.setActive(to); err != nil {
			return err
		}
	}
	return s.doc.Rename(s.pathOf(from), to)
}

// Delete removes a profile. If it was the active one, the first that remains takes its place.
func (s Store) Delete(id string) error {
	return s.edit(func(edit *session) error {
		profile, err := edit.find(id)
		if err != nil {
			return err
		}
		if active, _ := lookUp(edit.current.profiles, edit.active().Text); active.ID == profile.ID {
			if err := edit.setActive(""); err != nil {
				return err
			}
		}
		edit.relink(profile.ID, "")
		edit.current.profiles = slices.DeleteFunc(edit.current.profiles, func(p Profile) bool { return p.ID == profile.ID })
		return edit.finish()
	})
}

// finish writes the profiles, and makes the first active if none is named.
func (s *session) finish() error {
	if err := s.write(); err != nil || s.active().Text != "" || len(s.current.profiles) == 0 {
		return err
	}
	return s.setActive(s.current.profiles[0].ID)
}

// validate refuses a profile that could be stored, but could not be read again or started.
func (p Profile) validate() error {
	switch {
	case strings.TrimSpace(p.ID) == "" || strings.ContainsFunc(p.ID, unicode.IsControl):
		return fail(CodeInvalid, "a launch profile needs a name, on one line")
	case p.Project == "" && p.Executable == "":
		return fail(CodeInvalid, "profile %q needs a project or an executable", p.ID)
	case strings.ContainsRune(strings.Join(p.texts(), ""), 0):
		return fail(CodeInvalid, "profile %q holds a NUL character, which no program can be given", p.ID)
	}
	for name := range p.Env {
		if !validVariable(name) {
			return fail(CodeInvalid, "profile %q: %q cannot be the name of an environment variable", p.ID, name)
		}
	}
	return nil
}
