package agent

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
)

// OpenLog makes the default log the one that LOG_LEVEL and LOG_FILE ask for. It goes to
// standard error and that file; without either variable, only errors do.
func OpenLog() (log *slog.Logger, closeLog func()) {
	level, name, path := slog.LevelError, os.Getenv("LOG_LEVEL"), os.Getenv("LOG_FILE")
	if path != "" {
		level = slog.LevelInfo
	}
	// Other programs use LOG_LEVEL too, so a word that we do not know is no fault.
	_ = level.UnmarshalText([]byte(strings.NewReplacer("WARNING", "WARN", "CRITICAL", "ERROR").Replace(strings.ToUpper(name))))
	var out io.Writer = os.Stderr
	closeLog = func() {}
	if path != "" {
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
			out, closeLog = io.MultiWriter(file, os.Stderr), func() { _ = file.Close() }
		} else {
			fmt.Fprintln(os.Stderr, "flightdeck: LOG_FILE:", err)
		}
	}
	log = slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level}))
	slog.SetLogLoggerLevel(slog.LevelError) // Fyne reports faults through the standard logger
	slog.SetDefault(log)
	return log, closeLog
}
