package adapters

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

//go:embed java/PrivateAdapter.java
var privateAdapter []byte

// buildJavaAgent compiles java/PrivateAdapter.java into a jar in the given folder. It tries the language server's own Java
// first, and then the person's JDK.
func buildJavaAgent(ctx context.Context, folder, serverJava string) (jar string, err error) {
	const jarName = "agent.jar"
	files := map[string][]byte{"PrivateAdapter.java": privateAdapter, "manifest": []byte("Premain-Class: PrivateAdapter\n")}
	for name, content := range files {
		if err := store.Write(filepath.Join(folder, name), content); err != nil {
			return "", err
		}
	}
	for _, java := range []string{serverJava, javaTool()} {
		err = runJavaTool(ctx, folder, java, "jdk.compiler/com.sun.tools.javac.Main",
			"-source", "11", "-target", "11", "-d", "classes", "PrivateAdapter.java")
		if err == nil {
			err = runJavaTool(ctx, folder, java, "jdk.jartool/sun.tools.jar.Main", "cfm", jarName, "manifest", "-C", "classes", ".")
		}
		if err == nil {
			return filepath.Join(folder, jarName), nil
		}
	}
	return "", fmt.Errorf("debugging Java needs a JDK of version 11 or later, on PATH or in JAVA_HOME: %w", err)
}

func runJavaTool(ctx context.Context, folder, java, tool string, args ...string) error {
	var output strings.Builder
	cmd := exec.Command(java, append([]string{"-XX:TieredStopAtLevel=1", "-m", tool}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, &output, &output
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %s", java, cmp.Or(strings.TrimSpace(output.String()), err.Error()))
	}
	return nil
}
