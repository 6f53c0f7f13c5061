package tracer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/system/launchjson"
)

func injectNode(_ context.Context, c launchjson.Config, _ Run) (string, error) {
	if runtime := strings.TrimSuffix(filepath.Base(c.Text("runtimeExecutable")), ".exe"); runtime == "bun" || runtime == "deno" {
		return "", fmt.Errorf("it runs on %s, and the tracer is for Node.js", runtime)
	}
	dir, err := unpack("node", "")
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "tracer.cjs"))
	c.SetEnv("NODE_OPTIONS", joined(" ", variable(c, "NODE_OPTIONS"), `--require "`+quoted+`"`))
	// These make the debugger step over the tracer, and show each file as it is on disk.
	skipped := c.List("skipFiles")
	if c["skipFiles"] == nil {
		skipped = []string{"<node_internals>/**"}
	}
	c["skipFiles"], c["enableContentValidation"] = append(skipped, filepath.ToSlash(dir)+"/**"), false
	return "", err
}

var (
	ignoresPythonPath = regexp.MustCompile(`^-[a-zB-DOP]*[EIS]`)
	pythonVersion     = regexp.MustCompile(`Python 3\.(\d+)`)
)

func injectPython(ctx context.Context, c launchjson.Config, _ Run) (string, error) {
	interpreter := c.List("python")
	if len(interpreter) == 0 {
		return "", errors.New("its Python was not found")
	}
	options := slices.Concat(interpreter[1:], c.List("pythonArgs"))
	if i := slices.IndexFunc(options, ignoresPythonPath.MatchString); i >= 0 {
		return "", fmt.Errorf("with %s, Python ignores the PYTHONPATH that the tracer needs", options[i])
	}
	// The tracer goes in a folder named site-packages, so that debugpy takes it for a library and steps over it.
	dir, err := unpack("python", "site-packages")
	if err != nil {
		return "", err
	}
	output, _ := runTool(ctx, c, c.Text("cwd"), append(interpreter, "-V")...)
	c.SetEnv("PYTHONPATH", joined(pathSeparator, dir, variable(c, "PYTHONPATH")))
	minor := 99
	if found := pythonVersion.FindStringSubmatch(output); found != nil {
		minor, _ = strconv.Atoi(found[1])
	}
	switch {
	case minor < 8:
		return "", fmt.Errorf("the tracer needs Python 3.8 or later, and this is 3.%d", minor)
	case minor < 12:
		return fmt.Sprintf("execution needs Python 3.12 or later, and this is 3.%d", minor), nil
	}
	return "", nil
}

func injectPHP(ctx context.Context, c launchjson.Config, _ Run) (string, error) {
	args := c.List("runtimeArgs")
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-S") || arg == "--server" }) {
		return "", errors.New("only PHP's built-in server is traced: start it with -S in runtimeArgs")
	}
	settings, router := phpArguments(args)
	const probe = `echo "\n", PHP_MAJOR_VERSION, ini_get("auto_prepend_file");`
	output, err := runTool(ctx, c, c.Text("cwd"),
		slices.Concat([]string{cmp.Or(c.Text("runtimeExecutable"), "php")}, settings, []string{"-r", probe})...)
	output = output[strings.LastIndex(output, "\n")+1:]
	switch {
	case err != nil:
		return "", err
	case output < "8":
		return "", errors.New("the tracer needs PHP 8 or later")
	case len(output) > 1:
		return "", fmt.Errorf("it has its own auto_prepend_file, %s, and PHP allows only one", output[1:])
	}
	dir, err := unpack("php", "")
	if standIn := filepath.Join(dir, "router.php"); router >= 0 {
		c.SetEnv("FLIGHTDECK_HOPS_ROUTER", args[router])
		args[router] = standIn
	} else if c.Text("program") != "" {
		c.SetEnv("FLIGHTDECK_HOPS_ROUTER", c.Text("program"))
		c["program"] = standIn
	}
	c["runtimeArgs"] = append([]string{"-d", "auto_prepend_file=" + filepath.Join(dir, "prepend.php")}, args...)
	// These make the debugger step through the tracer, and ignore the exceptions that the tracer catches.
	for _, key := range []string{"skipFiles", "ignore"} {
		c[key] = append([]string{filepath.ToSlash(dir) + "/**"}, c.List(key)...)
	}
	return "PHP reports hops only", err
}

// phpArguments gives the options that change PHP's settings, and the index of the router script, or -1 if there is none.
func phpArguments(args []string) (settings []string, router int) {
	for i := 0; i < len(args); i++ {
		option := args[i : i+1]
		if slices.Contains(strings.Fields("-c -d -S -t -z --php-ini --define --server --docroot"), args[i]) && i+1 < len(args) {
			option, i = args[i:i+2], i+1
		} else if !strings.HasPrefix(args[i], "-") {
			return settings, i
		}
		if phpSetting.MatchString(option[0]) && !strings.Contains(strings.Join(option, ""), "xdebug") {
			settings = append(settings, option...)
		}
	}
	return settings, -1
}

var phpSetting = regexp.MustCompile(`^(-[cdn]|--define|--php-ini|--no-php-ini)`)
