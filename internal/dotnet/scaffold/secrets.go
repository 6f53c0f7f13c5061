package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// UserSecrets gives the file that a project's program reads its user secrets from. It first gives the project an id, and
// makes the file, where those are missing.
func (t Tool) UserSecrets(ctx context.Context, project string) (file string, err error) {
	id, err := t.secretsID(ctx, project)
	if err == nil && id == "" {
		if err = t.run(ctx, "user-secrets", "init", "--project", project); err == nil {
			id, err = t.secretsID(ctx, project)
		}
	}
	if err != nil {
		return "", err
	}
	if !filepath.IsLocal(id) || strings.ContainsAny(id, "/\\\n") {
		return "", fmt.Errorf("%s: the UserSecretsId %q cannot be the name of a folder", filepath.Base(project), id)
	}
	home, err := os.UserHomeDir()
	folder := filepath.Join(home, ".microsoft", "usersecrets", id)
	if data := os.Getenv("APPDATA"); data != "" || runtime.GOOS == "windows" { // .NET asks for it on every system
		folder, err = filepath.Join(data, "Microsoft", "UserSecrets", id), nil
	}
	if err != nil {
		return "", err
	}
	file = filepath.Join(folder, "secrets.json")
	return file, createPrivate(file, "{\n}\n")
}

func (t Tool) secretsID(ctx context.Context, project string) (string, error) {
	id, err := t.ask(ctx, "msbuild", project, "-getProperty:UserSecretsId")
	return strings.TrimSpace(id), err
}

// createPrivate makes a file that only its owner can read, unless the file is there.
func createPrivate(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
