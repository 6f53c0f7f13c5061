package tracer

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

const (
	agentJar, hooksJar = "agent.jar", "hooks.jar"
	agentManifest      = "Manifest-Version: 1.0\nPremain-Class: flightdeck.Agent\nCan-Retransform-Classes: " +
		"true\nBoot-Class-Path: " + hooksJar + "\n"
)

func injectJava(ctx context.Context, c launchjson.Config, run Run) (string, error) {
	java, err := exec.LookPath(adapters.Java(c))
	if err != nil {
		return "", err
	}
	source, err := unpack("java", "")
	if err != nil {
		return "", err
	}
	// Each JVM compiles its own agent, so no JVM gets class files that are too new for it.
	dir := source + "-" + store.Key(java)
	if strings.Contains(dir, "=") {
		return "", errors.New("the cache's path has a =, which -javaagent does not allow")
	}
	unlock, err := store.Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if !isJar(filepath.Join(dir, agentJar)) || !isJar(filepath.Join(dir, hooksJar)) {
		run.Progress("Compiling the tracer (once for this JDK)")
		if err := compileAgent(ctx, java, source, dir); err != nil {
			return "", fmt.Errorf("the tracer needs a JDK of version 11 or later to compile it, and %w", err)
		}
	}
	c["vmArgs"] = append(c.List("vmArgs"), "-javaagent:"+filepath.Join(dir, agentJar))
	adapters.SkipClasses(c, "flightdeck.*")
	return "", nil
}

func isJar(file string) bool {
	jar, err := zip.OpenReader(file)
	return err == nil && jar.Close() == nil
}

func compileAgent(ctx context.Context, java, source, dir string) error {
	classes := filepath.Join(dir, "classes")
	defer func() { _ = store.RemoveAll(classes) }()
	// The agent is compiled without line numbers, so that a debugger does not stop in it. Inline string concatenation
	// keeps the agent from loading further classes while it is patching one.
	if _, err := runTool(ctx, nil, source, java, "-XX:TieredStopAtLevel=1", "-m",
		"jdk.compiler/com.sun.tools.javac.Main", "--release", "11", "-g:none", "-nowarn",
		"-XDstringConcat=inline", "-sourcepath", ".", "-cp", ".", "-d", classes, filepath.Join("flightdeck",
			"Agent.java")); err != nil {
		return err
	}
	jars := map[string]map[string][]byte{agentJar: {"META-INF/MANIFEST.MF": []byte(agentManifest)}, hooksJar: {}}
	compiled, err := os.ReadDir(filepath.Join(classes, "flightdeck"))
	for _, class := range compiled {
		jar := agentJar
		if strings.HasPrefix(class.Name(), "Hooks") {
			jar = hooksJar
		}
		content, failure := os.ReadFile(filepath.Join(classes, "flightdeck", class.Name()))
		jars[jar]["flightdeck/"+class.Name()], err = content, errors.Join(err, failure)
	}
	for name, files := range jars {
		if err == nil {
			err = store.Write(filepath.Join(dir, name), zipped(files))
		}
	}
	return err
}

func zipped(files map[string][]byte) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		entry, _ := writer.Create(name) // writing to memory does not fail
		_, _ = entry.Write(content)
	}
	_ = writer.Close()
	return archive.Bytes()
}
