package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
)

// pipedAnswerWait is how long we wait for an answer before we use an input's default, when standard input is not a terminal.
const pipedAnswerWait = time.Second

func upCommand() *cobra.Command {
	var canvasName string
	var inputs []string
	cmd := &cobra.Command{
		Use:   "up [NAME...]",
		Short: "Start services in order, and print their logs until Ctrl+C",
		Long: "Starts the named services, a canvas's, or else every launch configuration, without their debuggers.\n" +
			"It ends at Ctrl+C or when none is left running, with status 1 if one has failed.",
		RunE: func(cmd *cobra.Command, names []string) error {
			options := services.StartOptions{NoDebug: true, Inputs: map[string]string{}, Ask: (&prompter{cmd: cmd}).ask}
			for _, input := range inputs {
				id, value, found := strings.Cut(input, "=")
				options.Inputs[id] = value
				if !found {
					return usagef("--input %s: write it as ID=VALUE", input)
				}
			}
			c, err := openQuietly(cmd, true)
			if err != nil {
				return err
			}
			defer c.Close()
			chosen, err := chooseServices(c, canvasName, names)
			if err != nil {
				return err
			}
			return up(cmd, c, chosen, options)
		},
	}
	cmd.Flags().StringVar(&canvasName, "canvas", "",
		"a canvas, compound or .slnLaunch entry; with names, it gives only their order")
	cmd.Flags().StringArrayVar(&inputs, "input", nil, "ID=VALUE answers ${input:ID}")
	return cmd
}

func chooseServices(c *cockpit.Cockpit, canvasName string, names []string) (canvas.Canvas, error) {
	if canvasName == "" {
		return c.Services.Gather(names)
	}
	named, err := c.Services.Get().FindCanvas(canvasName)
	if err != nil || len(names) == 0 {
		return named, err
	}
	gathered, err := c.Services.Gather(names)
	return canvas.Canvas{Nodes: gathered.Nodes}.Ordered(named), err
}

func up(cmd *cobra.Command, c *cockpit.Cockpit, chosen canvas.Canvas, options services.StartOptions) error {
	ctx, interrupt := signal.NotifyContext(cmd.Context(), syscall.SIGPIPE)
	defer interrupt()
	c.Services.Printed.SubscribeInline(prefixer(cmd, chosen.Names()))
	failure := c.Services.Run(ctx, chosen, options)
	if ctx.Err() != nil {
		failure = nil
	} else if failure != nil {
		cmd.PrintErrln("flightdeck:", failure)
	}
	list, _ := c.Services.Wait(ctx, func(list services.List) bool {
		return !slices.ContainsFunc(list.Services, func(s system.Service) bool { return s.State.Active() })
	})
	// A second Ctrl+C exits at once, and leaves the remaining processes for the watchdog to end.
	again, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if c.Services.StopAll(again, chosen) != nil {
		os.Exit(exitFailure)
	}
	if failure != nil || slices.ContainsFunc(list.Services, func(s system.Service) bool { return s.State == system.Failed }) {
		return exitStatus(exitFailure)
	}
	return nil
}

// prefixer prints the output of services to standard output, and Flightdeck's messages about them to standard error.
func prefixer(cmd *cobra.Command, names []string) func(services.Output) {
	width := 0
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	var mu sync.Mutex
	return func(output services.Output) {
		to, prefix := cmd.OutOrStdout(), fmt.Sprintf("%-*s | ", width, output.Service)
		if colour {
			hues := []int{36, 35, 32, 33, 34}
			prefix = fmt.Sprintf("\x1b[%dm%s\x1b[0m", hues[(slices.Index(names, output.Service)+1)%len(hues)], prefix)
		}
		if output.Category == host.CategoryRun {
			to, prefix = cmd.ErrOrStderr(), output.Service+": "
		}
		mu.Lock()
		defer mu.Unlock()
		_, _ = fmt.Fprint(to, prefix, strings.Join(output.Lines(), "\n"+prefix), "\n")
	}
}

// prompter asks for the inputs of launch.json on the terminal, and asks for each only once.
type prompter struct {
	cmd *cobra.Command

	mu      sync.Mutex
	answers map[string]string
	input   *bufio.Reader
	typed   chan string // the read that is under way
}

func (p *prompter) ask(ctx context.Context, service string, question launchjson.Question) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answers == nil {
		p.answers, p.input = map[string]string{}, bufio.NewReader(p.cmd.InOrStdin())
	}
	if answer, known := p.answers[question.ID]; known {
		return answer, nil
	}
	prompt := question.Prompt
	if len(question.Options) > 0 {
		prompt += " (" + strings.Join(question.Options, ", ") + ")"
	}
	if question.Default != "" && !question.Secret {
		prompt += " [" + question.Default + "]"
	}
	p.cmd.PrintErrf("%s: %s: ", service, prompt)
	line, err := p.read(ctx, question)
	if line == "" && question.Default == "" {
		err = cmp.Or(err, host.Fail("input_needed", "nothing answers it: give --input %s=VALUE", question.ID))
	}
	if err != nil {
		return "", err
	}
	p.answers[question.ID] = cmp.Or(strings.TrimRight(line, "\r\n"), question.Default)
	return p.answers[question.ID], nil
}

// read returns a line with its line end, or "" if no line comes.
func (p *prompter) read(ctx context.Context, question launchjson.Question) (string, error) {
	fd := int(os.Stdin.Fd())
	terminal := term.IsTerminal(fd)
	if !terminal || question.Secret {
		defer p.cmd.PrintErrln()
	}
	if state, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, state) }() // Ctrl+C may come while the echo is off
	}
	if p.typed == nil {
		typed := make(chan string, 1)
		p.typed = typed
		go func() { // nothing can interrupt the read, so this goroutine may last until the process ends
			if terminal && question.Secret {
				secret, _ := term.ReadPassword(fd)
				typed <- string(secret) + "\n"
			} else {
				line, _ := p.input.ReadString('\n')
				typed <- line
			}
		}()
	}
	var patience <-chan time.Time
	if !terminal && question.Default != "" {
		patience = time.After(pipedAnswerWait)
	}
	select {
	case line := <-p.typed:
		p.typed = nil
		return line, nil
	case <-patience:
		return "", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
