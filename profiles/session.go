package profiles

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// lockTimeout is far longer than any change takes, so reaching it means that the holder of the lock is frozen.
const lockTimeout = time.Minute

// session is one change to the file, made on what is on disk under its lock.
type session struct {
	Store
	*file
	current    followed // the profiles as they are to be
	remembered memory   // what matches the text so far
	all        discovery
}

// edit runs change and writes the result. A file that is not there yet starts
// as what Load would have shown.
func (s Store) edit(change func(*session) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	// One lock covers both the file and what is remembered about it.
	unlock, err := store.Lock(ctx, s.path()+".session")
	if err != nil {
		return err
	}
	defer unlock()
	past, err := s.memory().Load()
	if err != nil {
		return err
	}
	var edit *session
	err = store.Update(s.path(), func(old []byte) ([]byte, error) {
		content, encode, err := decode(old)
		if err != nil {
			return nil, store.AsProblem(s.path(), err)
		}
		edit, err = s.begin(old != nil, content, past)
		if err == nil {
			err = change(edit)
		}
		if err != nil {
			return nil, err
		}
		return encode(edit.doc.Text())
	})
	if err != nil || reflect.DeepEqual(edit.remembered, past) {
		return err
	}
	return s.memory().Save(edit.remembered)
}

// decode gives a file's text, and a function that encodes a changed text in the same way as the file.
func decode(data []byte) (content string, encode func(string) ([]byte, error), err error) {
	content, encoding, err := text.Decode(data)
	lineEnd := "\n"
	if strings.Contains(content, "\r") && !strings.Contains(content, "\n") { // TOML has no such line ends
		lineEnd = "\r"
	}
	return strings.ReplaceAll(content, lineEnd, "\n"), func(changed string) ([]byte, error) {
		return encoding.Encode(text.New(strings.ReplaceAll(changed, "\n", lineEnd)))
	}, err
}

func (s Store) begin(exists bool, content string, past memory) (*session, error) {
	if !exists {
		content = fmt.Sprintf("version = %d\n", fileVersion)
	}
	stored, err := parseFile(s.path(), content)
	if err != nil {
		return nil, err
	}
	edit := &session{Store: s, file: stored, all: discover(s.Solution), remembered: past}
	if exists {
		edit.current = follow(stored, past, edit.all)
		return edit, nil
	}
	active := migratedID
	if migrated, _ := s.startup(); migrated.ID != "" {
		edit.current.profiles = []Profile{migrated}
	} else {
		edit.current, active = follow(stored, memory{Everything: true}, edit.all), edit.all.defaultID(s.Solution)
	}
	if err := edit.setActive(active); err != nil {
		return nil, err
	}
	return edit, edit.write()
}

// write makes the file hold the current profiles.
func (s *session) write() error {
	for _, old := range s.profiles {
		var err error
		if i := s.index(old.ID); i < 0 {
			err = s.doc.Delete(s.pathOf(old.ID))
		} else {
			err = s.change(old, s.current.profiles[i])
		}
		if err != nil {
			return err
		}
	}
	written := takenIDs(s.profiles, nil)
	added := slices.DeleteFunc(slices.Clone(s.current.profiles), func(p Profile) bool { return written[p.ID] })
	s.profiles, s.remembered = slices.Clone(s.current.profiles), s.current.memory
	return s.add(added...)
}

func (s *session) index(id string) int {
	return slices.IndexFunc(s.current.profiles, func(p Profile) bool { return p.ID == id })
}

// find is Catalog.Find on what is on disk now.
func (s *session) find(id string) (Profile, error) {
	catalog := Catalog{Profiles: s.current.profiles, Stored: true, faults: s.faults}
	catalog.report(s.current.sources, Catalog{})
	if id == "" {
		return Profile{}, fail(CodeNotFound, "no launch profile was named; %s", catalog.choices())
	}
	return catalog.Find(id)
}

// relink moves the import record of the profile with the id from to the id to. An empty to marks the profile as deleted.
func (s *session) relink(from, to string) {
	s.current.memory.Imports = slices.Clone(s.current.memory.Imports)
	for i, origin := range s.current.memory.Imports {
		if origin.ID == from {
			s.current.memory.Imports[i].ID = to
		}
	}
}
